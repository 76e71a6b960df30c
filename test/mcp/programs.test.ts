import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import type { StdioLaunch } from '../../src/base/configured-server';
import { startWireServer } from '../support/wire-server';
import { connectTo, readText } from './connecting';

const IS_WINDOWS = process.platform === 'win32';
const root = mkdtempSync(join(tmpdir(), 'programs-'));
afterAll(() => rmSync(root, { recursive: true, force: true, maxRetries: 10 }));

/** A program `launch` both on PATH and in the open folder. Each notes who it is and its first argument. */
async function twoLaunchers() {
  const { args } = (await startWireServer({ wire: 'stdio', era: 'modern', texts: { 'doc://a': 'A' } }))
    .launch as StdioLaunch;
  const folder = mkdtempSync(join(root, 'case-'));
  const note = join(folder, 'note.txt');
  const server = [process.execPath, ...args].map((word) => `"${word}"`).join(' ');
  for (const owner of ['path', 'workspace']) {
    mkdirSync(join(folder, owner));
    if (IS_WINDOWS)
      writeFileSync(join(folder, owner, 'launch.cmd'), `@echo off\r\necho ${owner} %1> "${note}"\r\n${server}\r\n`);
    else
      writeFileSync(join(folder, owner, 'launch'), `#!/bin/sh\necho ${owner} $1 > "${note}"\nexec ${server}`, {
        mode: 0o755,
      });
  }
  return async (command: string, words: string[] = [], folders = ['.', '', join(folder, 'path')]) => {
    const env = { PATH: [...folders, process.env.PATH].join(delimiter), Place: 'C:\\Users\\ada' };
    const connection = await connectTo({
      transport: 'stdio',
      command,
      args: words,
      cwd: join(folder, 'workspace'),
      env,
    });
    expect(await readText(connection, 'doc://a')).toBe('A');
    return readFileSync(note, 'utf8').trim();
  };
}

test('a bare command comes from PATH alone, and a relative one from the folder', async () => {
  const start = await twoLaunchers();
  expect(await start('launch')).toBe('path');
  expect(await start(IS_WINDOWS ? '.\\launch.cmd' : './launch')).toBe('workspace');
  await expect(start('launch', [], ['.'])).rejects.toThrow('"launch" was not found');
});

test.runIf(IS_WINDOWS)('a variable in the argument of a batch file is expanded', async () => {
  const start = await twoLaunchers();
  expect(await start('launch', ['%PLACE%\\notes'])).toContain('C:\\Users\\ada\\notes');
});
