// The servers that the adapters are tested and measured against. They are too large for every `npm ci`.
import fs from 'node:fs';
import path from 'node:path';
import { fromCondaForge } from './code-server.mjs';
import { run } from './processes.mjs';
import { downloads } from './project.mjs';

/** DBHub needs `node:sqlite`, which Node 20 lacks. */
const PROGRAMS = ['nodejs=24', 'postgresql=18', 'mongodb=8', 'mysql-server=9'];
const PACKAGES = [
  '@bytebase/dbhub@2.1.0',
  'pg@8.23.1',
  'mysql2@3.27.0',
  'mongodb-mcp-server@3.0.4',
  '@zereight/mcp-gitlab@3.5.3',
];

/** Installs them once. Returns the folder of the programs, and that of the packages. */
export async function ensureRealServers() {
  const folder = path.join(downloads, 'real-servers');
  const complete = path.join(folder, 'complete');
  const wanted = [...PROGRAMS, ...PACKAGES].join(' ');
  if (!fs.existsSync(complete) || fs.readFileSync(complete, 'utf8') !== wanted) {
    console.log(`Installing ${wanted} into ${folder}, from conda-forge and npm.`);
    fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(folder, { recursive: true });
    const quiet = ['--ignore-scripts', '--omit=optional', '--no-audit', '--no-fund', '--loglevel=error'];
    await Promise.all([
      fromCondaForge(path.join(folder, 'runtime'), PROGRAMS, 'Install it.'),
      run('npm', ['install', '--prefix', folder, ...quiet, ...PACKAGES]),
    ]);
    fs.writeFileSync(complete, wanted);
  }
  return { programs: path.join(folder, 'runtime/bin'), packages: path.join(folder, 'node_modules') };
}
