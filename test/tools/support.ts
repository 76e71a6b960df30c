import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { Launch } from '../../src/base/configured-server';
import type { ReadOptions } from '../../src/servers/reading/reader';
import { coreFor } from '../support/core';

const USER = { interactive: true, mayRunLookup: true };

export function folderWith(files: Record<string, string | Buffer> = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'tools-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [name, body] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), body);
  }
  return root;
}

export function program(command: string, args: string[], env: Record<string, string> = {}): Launch {
  return { transport: 'stdio', command, args, cwd: tmpdir(), env };
}

export async function open(launch: Launch) {
  const { registry } = coreFor(launch);
  onTestFinished(() => registry.dispose());
  const server = await registry.find('wiki');
  server.session.messages.open(() => undefined);
  const list = () => server.lists.load({ interactive: true, refresh: true });
  const read = (uri: string, more?: Partial<ReadOptions>) => server.reader.read(uri, { ...USER, ...more });
  return {
    registry,
    server,
    list,
    read,
    uris: async () => (await list()).resources.entries.map(({ uri }) => uri).sort(),
    text: async (uri: string, more?: Partial<ReadOptions>) => (await read(uri, more)).items[0].text as string,
    /** The tools of the latest calls. */
    called: () => [
      ...new Set(
        server.session.messages.exchanges.flatMap((each) => (each.method === 'tools/call' ? each.subject : [])),
      ),
    ],
  };
}
