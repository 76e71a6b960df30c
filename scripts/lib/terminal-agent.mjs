import fs from 'node:fs';
import path from 'node:path';
import { run } from './processes.mjs';
import { downloads } from './project.mjs';

const VERSION = '0.61.0';

/** Installs Gemini CLI once, and returns the folder with its program. Of the agents, it reads the most into an `@`. */
export async function ensureTerminalAgent() {
  const folder = path.join(downloads, `gemini-cli-${VERSION}`);
  const programs = path.join(folder, 'node_modules/.bin');
  if (!fs.existsSync(path.join(programs, 'gemini'))) {
    console.log(`Installing Gemini CLI into ${folder}, from npm.`);
    const quiet = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
    await run('npm', ['install', '--prefix', folder, ...quiet, `@google/gemini-cli@${VERSION}`]);
  }
  return programs;
}
