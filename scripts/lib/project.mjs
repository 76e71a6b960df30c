import fs from 'node:fs';
import path from 'node:path';
import { run } from './processes.mjs';

export const root = path.resolve(import.meta.dirname, '../..');
export const manifest = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));
/** Where the editors that the scripts install are kept. */
export const downloads = path.join(root, '.vscode-test');

/** Runs `esbuild.mjs` in `folder`, which is the project or a copy of it. */
export const build = (folder, ...flags) => run(process.execPath, ['esbuild.mjs', ...flags], { cwd: folder });

/** Packages the extension without printing its file list. */
export function packageQuietly(vsix) {
  console.log('Packaging the extension.');
  const script = path.join(root, 'scripts/package.mjs');
  return run(process.execPath, [script, '--out', vsix], { stdio: ['ignore', 'ignore', 'inherit'] });
}
