import fs from 'node:fs';
import path from 'node:path';
import { run } from './processes.mjs';

export const root = path.resolve(import.meta.dirname, '../..');
export const manifest = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));

/** Runs `esbuild.mjs` in `folder`, which is the project or a copy of it. */
export const build = (folder, ...flags) => run(process.execPath, ['esbuild.mjs', ...flags], { cwd: folder });
