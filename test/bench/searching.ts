// The jobs that need the whole application: passages, and a remembered list.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createApp } from '../../src/app';
import type { Platform } from '../../src/servers/platform';
import { createApi } from '../../src/public-api';
import { Emitter } from '../../src/base/emitter';
import { PassageIndex } from '../../src/search/passages/passage-index';
import { ServerSearch } from '../../src/search/names/server-search';
import { MemoryStore } from '../support/memory-store';
import { bareClient } from './bare-client';
import { heldBytes, measure } from './measure';
import { plainBm25 } from './plain-bm25';
import { chinesePageText, pageText, QUESTIONS } from './prose.mjs';

const pagesOf = (count: number) => Array.from({ length: count }, (_, page) => pageText(page));

/** With more than one server, the others are copies of `wiki`. */
export function platformFor(args: string[], serverCount = 1) {
  const root = mkdtempSync(join(tmpdir(), 'bench-'));
  process.on('exit', () => rmSync(root, { recursive: true, force: true }));
  mkdirSync(join(root, 'User'));
  const servers = Array.from({ length: serverCount }, (_, copy) => [
    `wiki${copy || ''}`,
    { command: process.execPath, args, env: { COPY: String(copy) } },
  ]);
  writeFileSync(join(root, 'User/mcp.json'), JSON.stringify({ servers: Object.fromEntries(servers) }));
  const [editor, snapshots, lists] = ['User', 'snapshots', 'lists'].map((name) => join(root, name));
  return {
    machine: { platform: process.platform, home: root, env: {} },
    workspace: () => ({ trusted: true, folders: [{ name: 'bench', path: root }] }),
    settings: { get: () => undefined, getOwn: () => undefined, getByScope: () => [] },
    onDidChange: new Emitter().event,
    paths: { bundles: resolve('dist'), editor, snapshots, lists, allSnapshots: async () => [] },
    store: new MemoryStore(),
    prompts: { askFor: () => undefined },
    log: { server: () => undefined, trace: () => undefined, error: console.error },
  } as unknown as Platform;
}

/** Reads every page, and ranks as plainly as can be. From cold, starting the server counts too. */
export async function barePassages(args: string[], size: number, isCold: boolean) {
  let connection = isCold ? undefined : await bareClient(args);
  const main = await measure(async () => {
    connection ??= await bareClient(args);
    for (const { uri } of await connection.list()) await connection.read(uri);
  });
  connection.close();
  if (isCold) return { main };
  const rank = plainBm25(pagesOf(size).flatMap((page) => page.split('\n\n')));
  return { main, later: await measure(async () => QUESTIONS.forEach(rank)) };
}

export async function ourPassages(args: string[], _size: number, isCold: boolean) {
  const app = createApp(platformFor(args));
  const ask = (question: string) => createApi(app).passages(question, { servers: ['wiki'] });
  if (!isCold) await (await app.registry.find('wiki')).session.connect({ interactive: true });
  const main = await measure(() => ask(QUESTIONS[0]));
  const later = await measure(async () => {
    for (const question of QUESTIONS) await ask(question);
  });
  await app.dispose();
  return { main, later };
}

/** What the index holds once garbage is collected, with its copy of the text. */
export function indexSize(size: number) {
  const before = heldBytes();
  const index = new PassageIndex(Infinity);
  let textBytes = 0;
  for (let page = 0; page < size; page++) {
    const text = structuredClone(pageText(page));
    textBytes += text.length;
    index.put(page, { name: `page ${page}`, texts: [{ item: 0, text, syntax: 'markdown' }] });
  }
  index.search(QUESTIONS[0], [0], 1);
  return { main: { heldMb: (heldBytes() - before) / 1e6, countedMb: index.bytes / 1e6, textMb: textBytes / 1e6 } };
}

export async function indexTime(size: number, isChinese: boolean) {
  const pages = Array.from({ length: size }, (_, page) =>
    structuredClone((isChinese ? chinesePageText : pageText)(page)),
  );
  const index = new PassageIndex(Infinity);
  const main = await measure(async () => {
    pages.forEach((text, page) => index.put(page, { name: '', texts: [{ item: 0, text, syntax: 'markdown' }] }));
    index.search(QUESTIONS[0], [0], 1);
  });
  return { main };
}

/** Finds the last name twice, as the search does: by starting the server, and in a new window from what was remembered. */
export async function lastName(args: string[], size: number) {
  const platform = platformFor(args);
  const name = `invoice-${(((size - 1) * 7919) % size) + 1}.json`;
  const inNewWindow = async (starts: boolean) => {
    const app = createApp(platform);
    const server = await app.registry.find('wiki');
    const found = await measure(async () => {
      const search = new ServerSearch(app.registry, { limit: 30 });
      void (starts ? server.session.start() : app.rememberedLists.recall());
      search.listAfresh();
      search.ask(name);
      await new Promise((done) => search.onDidAnswer(({ hits }) => hits[0]?.entry.name === name && done(hits)));
      search.dispose();
    });
    if (starts) await server.lists.current({ interactive: true });
    const written = await measure(() => app.rememberedLists.flush());
    await app.dispose();
    return { found, written };
  };
  const cold = await inNewWindow(true);
  return { cold: cold.found, written: cold.written, main: (await inNewWindow(false)).found };
}
