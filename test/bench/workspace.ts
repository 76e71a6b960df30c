// The jobs on a workspace's files. BENCH_FILES names the folder that holds one workspace for each.
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createApp } from '../../src/app';
import { ServerSearch } from '../../src/search/names/server-search';
import { bareClient } from './bare-client';
import { measure } from './measure';
import { plainBm25 } from './plain-bm25';
import { QUESTIONS } from './prose.mjs';
import { platformFor } from './searching';

const folderOf = (name: string) => join(process.env.BENCH_FILES, name);
const peakMb = (pid: number) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 976.6;

async function timed(work: () => unknown) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function firstAndLater(first: () => unknown, ask: (question: string) => unknown, pid: number) {
  const firstMs = await timed(first);
  const later: number[] = [];
  for (const question of QUESTIONS) later.push(await timed(() => ask(question)));
  return { main: { firstMs, laterMs: later.sort((a, b) => a - b)[later.length >> 1], peakMb: peakMb(pid) } };
}

async function serve(name: string) {
  const client = await bareClient([
    resolve('dist/cli.js'),
    'serve',
    '--server',
    '@workspace',
    '--workspace',
    folderOf(name),
  ]);
  const call = async (tool: string, values: object) => {
    const { text } = (await client.call(tool, values)).content[0];
    if (!text.includes('[MCP resource') || text.startsWith('Not searched')) throw new Error(text);
  };
  return { ...client, call };
}

export const workspaceJobs = {
  async 'ours box'(_args: string[], size: number) {
    const folders = [{ name: 'files', path: folderOf(`files-${size}`) }];
    const platform = { ...platformFor([], 0), workspace: () => ({ trusted: true, folders }) };
    let app: ReturnType<typeof createApp>;
    const activation = await measure(() => (app = createApp(platform)).registry.all());
    let search: ServerSearch;
    const answered = (isDone) => new Promise((done) => search.onDidAnswer((answer) => isDone(answer) && done(answer)));
    const main = await measure(() => {
      search = new ServerSearch(app.registry, { limit: 30 });
      return answered(({ hits }) => hits.length > 0);
    });
    const all = await measure(() => {
      search.ask(`page-${size - 1}.md`);
      return answered(({ total, hits }) => total === size && hits.length > 0);
    });
    search.dispose();
    await app.dispose();
    return { activation, main, all };
  },
  /** Reads every page, and ranks as plainly as can be. It looks for no secrets. */
  'bare served'(_args: string[], size: number) {
    const folder = folderOf(`pages-${size}`);
    let rank: (question: string) => unknown;
    const first = () => {
      const pages = (readdirSync(folder, { recursive: true }) as string[]).filter((name) => name.endsWith('.md'));
      rank = plainBm25(pages.flatMap((name) => readFileSync(join(folder, name), 'utf8').split('\n\n')));
      rank(QUESTIONS[0]);
    };
    return firstAndLater(first, (question) => rank(question), process.pid);
  },
  async 'ours served'(_args: string[], size: number) {
    const { call, close, pid } = await serve(`pages-${size}`);
    const ask = (query: string) => call('search', { query });
    return firstAndLater(() => ask(QUESTIONS[0]), ask, pid).finally(close);
  },
  async 'ours log'() {
    const { call, close, pid } = await serve('log');
    const read = () => call('read', { server: '@workspace', uri: 'app.log', lines: '200000-200002' });
    const [firstMs, laterMs] = [await timed(read), await timed(read)];
    const searchMs = await timed(() => call('search', { query: 'mailer status 500' }));
    const main = { firstMs, laterMs, searchMs, peakMb: peakMb(pid) };
    close();
    return { main };
  },
};
