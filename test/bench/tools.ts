// The jobs on real servers that keep their content behind tools. scripts/lib/tool-benchmarks.mjs makes their data.
import { spawn } from 'node:child_process';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { createApp } from '../../src/app';
import { createApi } from '../../src/public-api';
import { topLevel } from '../../src/servers/catalog/folders';
import { sqlite } from '../../src/tools/adapters/dbhub/sqlite';
import { coreFor } from '../support/core';
import { measure } from './measure';
import { QUESTIONS } from './prose.mjs';
import { platformFor } from './searching';

const USER = { interactive: true };
const { data, programs, packages } = JSON.parse(process.env.BENCH_TOOLS ?? '{}');

function folderServer(name: string) {
  const entry = resolve('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');
  return { command: process.execPath, args: [entry, join(data, name)] };
}

function databaseServer(size: number) {
  const entry = join(packages, '@bytebase/dbhub/dist/index.js');
  const args = [entry, '--transport', 'stdio', '--config', join(data, `tables-${size}.toml`)];
  return { command: join(programs, 'node'), args };
}

/** The least that a client must do to have several calls under way. */
async function bareCaller({ command, args }) {
  const child = spawn(command, args, { stdio: ['pipe', 'pipe', 'ignore'] });
  const waiting = [];
  createInterface({ input: child.stdout }).on('line', (line) => {
    const { id, result } = JSON.parse(line);
    waiting[id]?.(result);
    waiting[id] = undefined;
  });
  const request = (method: string, params = {}) =>
    new Promise<{ content: { text: string }[] }>((settle) => {
      child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: waiting.push(settle) - 1, method, params })}\n`);
    });
  const clientInfo = { name: 'bare', version: '1' };
  await request('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo });
  const call = async (name: string, values = {}) =>
    (await request('tools/call', { name, arguments: values })).content[0].text;
  const lists = () =>
    Promise.all(['resources/list', 'resources/templates/list', 'tools/list'].map((each) => request(each)));
  async function files() {
    await lists();
    const folders = (await call('list_allowed_directories')).split('\n').slice(1);
    const found: string[] = [];
    while (folders.length > 0) {
      const list = async (path: string) => {
        for (const line of (await call('list_directory', { path })).split('\n')) {
          (line.startsWith('[DIR]') ? folders : found).push(`${path}/${line.slice(line.indexOf(' ') + 1)}`);
        }
      };
      await Promise.all(folders.splice(0, 32).map(list));
    }
    return found;
  }
  async function tables() {
    await lists();
    const answer = JSON.parse(await call('execute_sql', { sql: sqlite.tables }));
    return JSON.parse(answer.data.statements[0].rows[0].answer);
  }
  return { call, files, tables, close: () => child.kill() };
}

/** From cold, starting the server counts too. */
async function bareList(server, what: 'files' | 'tables', isCold = false) {
  let caller = isCold ? undefined : await bareCaller(server);
  const main = await measure(async () => (caller ??= await bareCaller(server))[what]());
  caller.close();
  return { main };
}

/** `first` ends when the first rows are arranged for the tree. */
async function ourList(server, size: number, isCold = false) {
  const { registry } = coreFor({ transport: 'stdio', ...server, cwd: '.', env: {} });
  const { session, lists } = await registry.find('wiki');
  const { catalog } = lists;
  if (!isCold) await session.connect(USER);
  const first = { ms: 0 };
  const main = await measure(() => {
    const start = performance.now();
    const listener = catalog.onDidChange(async () => {
      if (catalog.resources.entries.length === 0) return;
      listener.dispose();
      await topLevel(catalog.resources.entries, { sortBy: 'name', audience: 'all' });
      first.ms = performance.now() - start;
    });
    return lists.load(USER);
  });
  const { length } = catalog.resources.entries;
  await registry.dispose();
  if (length !== size) throw new Error(`Listed ${length} of ${size}.`);
  return { main, first };
}

async function bareQuestion(size: number) {
  const caller = await bareCaller(folderServer(`pages-${size}`));
  const main = await measure(async () => {
    for (const path of await caller.files()) await caller.call('read_media_file', { path });
  });
  caller.close();
  return { main };
}

async function ourQuestion(size: number) {
  const app = createApp(platformFor(folderServer(`pages-${size}`).args));
  await (await app.registry.find('wiki')).session.connect(USER);
  let found = [];
  const main = await measure(async () => (found = await createApi(app).passages(QUESTIONS[0], { servers: ['wiki'] })));
  await app.dispose();
  if (found.length === 0) throw new Error('The question found nothing.');
  return { main };
}

export const toolJobs = {
  'bare files': (_, size: number, isCold: boolean) => bareList(folderServer(`files-${size}`), 'files', isCold),
  'ours files': (_, size: number, isCold: boolean) => ourList(folderServer(`files-${size}`), size, isCold),
  'bare tables': (_, size: number, isCold: boolean) => bareList(databaseServer(size), 'tables', isCold),
  'ours tables': (_, size: number, isCold: boolean) => ourList(databaseServer(size), size, isCold),
  'bare folder-question': (_, size: number) => bareQuestion(size),
  'ours folder-question': (_, size: number) => ourQuestion(size),
};
