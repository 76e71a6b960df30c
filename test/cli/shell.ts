import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { appDataOf } from '../../src/config/sources';
import { machineWith } from '../support/app';
import type { Script } from '../support/wire-server';

export const CLI = resolve('dist/cli.js');

export async function shellWith(scripts: Record<string, Script> = {}) {
  const machine = await machineWith(scripts);
  const { root, write, servers, wires } = machine;
  const editor = join(appDataOf({ platform: process.platform, home: '.', env: {} }), 'Code/User');
  write(join(editor, 'mcp.json'), { servers });
  const options = (env = {}) => ({
    cwd: join(root, 'shop'),
    env: { PATH: process.env.PATH, HOME: root, USERPROFILE: root, ...env },
  });
  const start = (args: string[], env?: object) => spawn(process.execPath, [CLI, ...args], options(env));
  const run = async (args: string[], env?: object) => {
    const child = start(args, env);
    const [bytes, err, [status]] = await Promise.all([buffer(child.stdout), text(child.stderr), once(child, 'close')]);
    return { status, bytes, out: bytes.toString(), err };
  };
  const words = (name: string) => ['--', wires[name].launch.command, ...wires[name].launch.args];
  return { ...machine, editor, options, start, run, words };
}
