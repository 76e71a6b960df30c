// What a long day piles up: a full history, a large set, many servers and long descriptions.
import { createApp } from '../../src/app';
import { ChatDestinations } from '../../src/delivery/chat-destination';
import { type Reviewer, unwatched } from '../../src/delivery/destination';
import { measure } from './measure';
import { platformFor } from './searching';

const USER = { interactive: true };
const SET_USER = { isForModel: true, progress: unwatched(), approve: async () => true };
/** More than the history keeps. */
const ATTACHED_ITEMS = 25_000;

/** These jobs parse nothing large that a server sent, so all parsing counts towards a stall. */
const measureWhole = (work: () => Promise<unknown>) => measure(work, { excusesParsing: false });

async function withSet(args: string[]) {
  const app = createApp(platformFor(args));
  const server = await app.registry.find('wiki');
  await server.lists.load(USER);
  const members = server.lists.catalog.resources.entries.map(({ uri }) => ({ server, uri }));
  return { app, server, add: (added) => app.sets.add(app.sets.places[0], 'invoices', added), members };
}

/** Every earlier attachment is of the same set, and every item has changed since. */
async function attachChangedSet(args: string[], size: number) {
  const { app, server, add } = await withSet(args);
  await add([{ server, prefix: 'ledger://' }]);
  const [set] = await app.sets.named('invoices');
  const chat = new ChatDestinations(async () => undefined, app.history);
  const attach = async () => {
    const request = await app.setReader.requestFor(set, SET_USER);
    await app.delivery.deliver(
      request,
      chat.open({
        reviewer: {} as Reviewer,
        progress: unwatched(),
        budget: () => ({ tokens: 1e6 }),
        group: request.group,
      }),
    );
  };
  await attach();
  const { list } = app.history;
  const length = ATTACHED_ITEMS / size;
  await list.update(([record]) => Array.from({ length }, (_, id) => ({ ...record, id: String(id) })));
  await attach();
  const isMarked = () => list.items.slice(1).every(({ items }) => items.every(({ source }) => source === 'changed'));
  const main = await measureWhole(async () => {
    await attach();
    while (!isMarked()) await new Promise((changed) => list.onDidChange(changed));
  });
  await app.dispose();
  return { main };
}

async function addToSet(args: string[]) {
  const { app, add, members } = await withSet(args);
  const main = await measureWhole(() => add(members));
  const [set] = await app.sets.named('invoices');
  const removed = await measureWhole(() => app.sets.removeItems(set, set.items));
  await app.dispose();
  return { main, removed };
}

async function stopServers(args: string[], count: number) {
  const app = createApp(platformFor([args[0], '1', '0'], count));
  for (const { session } of await app.registry.all()) await session.connect(USER);
  // While so many processes end, this one mostly waits for a core.
  return { main: await measure(() => app.dispose(), { excusesParsing: false, excusesWaiting: true }) };
}

async function rememberDescriptions(args: string[]) {
  const platform = platformFor(args);
  const app = createApp(platform);
  const { lists } = await app.registry.find('wiki');
  const listed = await measure(() => lists.load(USER));
  const main = await measureWhole(() => app.rememberedLists.flush());
  await app.dispose();
  const next = createApp(platform);
  const recalled = await measureWhole(() => next.rememberedLists.recall());
  await next.dispose();
  return { listed, main, recalled };
}

export const choreJobs = {
  'ours changed-set': attachChangedSet,
  'ours add-to-set': addToSet,
  'ours stop': stopServers,
  'ours descriptions': rememberDescriptions,
};
