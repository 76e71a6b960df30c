import fs from 'node:fs';
import path from 'node:path';
import { run } from './processes.mjs';
import { downloads } from './project.mjs';

const VERSIONS = { '@google/gemini-cli': '0.61.0', '@openai/codex': '0.169.0' };

/** Installs Gemini CLI and Codex once, and returns the folder with their programs. */
export async function ensureTerminalAgents() {
  const folder = path.join(downloads, ['agents', ...Object.values(VERSIONS)].join('-'));
  const programs = path.join(folder, 'node_modules/.bin');
  if (!['gemini', 'codex'].every((name) => fs.existsSync(path.join(programs, name)))) {
    console.log(`Installing Gemini CLI and Codex into ${folder}, from npm.`);
    const quiet = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
    const packages = Object.entries(VERSIONS).map((parts) => parts.join('@'));
    await run('npm', ['install', '--prefix', folder, ...quiet, ...packages]);
  }
  return programs;
}
