import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import spawn from 'cross-spawn';

/** Runs a program to its end, on this terminal, and fails if it does. */
export async function run(command, args, options) {
  const [code, signal] = await once(spawn(command, args, { stdio: 'inherit', ...options }), 'exit');
  if (code !== 0) throw new Error(`\`${[path.basename(command), ...args].join(' ')}\` ended with ${signal ?? code}.`);
}

export const succeeds = (command, args) => spawn.sync(command, args, { stdio: 'ignore' }).status === 0;

/** The full path of the first of `names` that is on PATH. */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter(Boolean);
  const suffixes = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  return names
    .flatMap((name) => folders.flatMap((folder) => suffixes.map((suffix) => path.join(folder, name + suffix))))
    .find((file) => fs.existsSync(file));
}

/** Runs a script's body. A failure is reported by its message, which says what to do, without a stack. */
export async function main(body) {
  try {
    await body();
  } catch (error) {
    console.error(`\n${error.message}`);
    process.exitCode = 1;
  }
}
