// node run.cjs bare|ours JOB SIZE [VARIANT] [cold]: one job in a process of its own, so that its peak memory can be told.
import { resolve } from 'node:path';
import { whole } from '../../src/delivery/excerpt';
import { prepare } from '../../src/delivery/prepared-item';
import { envelope } from '../../src/delivery/envelope';
import { fitted } from '../../src/delivery/fitting';
import { topLevel } from '../../src/servers/catalog/folders';
import { Inspector } from '../../src/content/inspector';
import { Ranking } from '../../src/search/names/ranking';
import { JobRunner } from '../../src/base/job-runner';
import { coreFor } from '../support/core';
import { bareClient } from './bare-client';
import { choreJobs } from './chores';
import { growthJobs } from './growth';
import { type Measurement, measure } from './measure';
import { barePassages, indexSize, indexTime, lastName, ourPassages } from './searching';
import { toolJobs } from './tools';
import { workspaceJobs } from './workspace';

const USER = { interactive: true };
const [client, job, size, ...variant] = process.argv.slice(2);
const args = variant.includes('sdk')
  ? [resolve('test/bench/sdk-server.mjs'), size]
  : [resolve('test/bench/server.mjs'), ...(job === 'read' ? ['0', size] : [size, '0']), ...variant];

async function bare(): Promise<Record<string, Measurement>> {
  const connection = await bareClient(args);
  const main = await measure(() => connection[job]());
  connection.close();
  return { main };
}

async function ours(): Promise<Record<string, Measurement>> {
  const { registry } = coreFor({ transport: 'stdio', command: process.execPath, args, cwd: '.', env: {} });
  const { session, lists, reader, key } = await registry.find('wiki');
  const runner = new JobRunner(resolve('dist/worker.js'));
  const [{ catalog }, inspector] = [lists, new Inspector(runner.run)];
  const search = (query: string) =>
    new Ranking(query, 30).over([
      { server: key, entries: catalog.resources.entries, maskUri: (uri) => session.maskUri(uri) },
    ]);
  let content;
  const steps = {
    list: {
      main: () => lists.load(USER),
      'Arrange the tree, all in one folder': () =>
        topLevel(catalog.resources.entries, { sortBy: 'name', audience: 'all' }),
      'First search': () => search('invoice-9999'),
      'Later search': () => search('4711 json'),
      'Search by scattered letters': () => search('ivc4711'),
    },
    read: {
      main: async () => (content = await reader.read('ledger://log', USER)),
      'Hash and scan': () => inspector.inspect(content.items[0]),
      async 'Cut and label the end'() {
        const served = { server: session.server, catalog, content };
        const item = await prepare({ inspector, runJob: runner.run }, served, content.items[0]);
        await envelope(await fitted(whole(item), 'end', 16_000), { shouldRedact: true, alterations: [] });
      },
    },
  }[job];
  await session.connect(USER);
  const measured = {};
  for (const [name, step] of Object.entries<() => Promise<unknown>>(steps)) measured[name] = await measure(step);
  runner.dispose();
  await registry.dispose();
  return measured;
}

const searches = {
  ...toolJobs,
  ...choreJobs,
  ...growthJobs,
  ...workspaceJobs,
  'bare passages': barePassages,
  'ours passages': ourPassages,
  'ours index': async () => indexSize(Number(size)),
  'ours indexing': () => indexTime(Number(size), variant.includes('chinese')),
  'ours remembered': lastName,
};
const run = searches[`${client} ${job}`] ?? (client === 'bare' ? bare : ours);

void run(args, Number(size), variant.includes('cold')).then((measured) => console.log(JSON.stringify(measured)));
