// What an agent is told when its sources are slow, stuck, down or changing.
import { expect, test } from 'vitest';
import { AgentAccess } from '../../src/agents/agent-access';
import { appWith, type Library, NEVER, serving } from '../support/app';
import { never, RpcError } from '../support/wire-server';

/** Leaves three seconds for reading. */
const SHORT_MS = 5000;
const pages = (count: number, more: Library = {}): Library => ({
  ...Object.fromEntries(Array.from({ length: count }, (_, page) => [`docs://${page}.md`, 'An ordinary page.'])),
  ...more,
});
const HERON = { 'docs://gate.md': 'The heron gate opens at dawn.' };

async function agentOn(scripts: Parameters<typeof appWith>[0], patienceMs = 60_000, members = undefined) {
  const found = await appWith(scripts);
  const { settings, delivery, passages, registry } = found.app;
  const openings = async () => (await registry.all()).map((server) => ({ server, members }));
  const access = new AgentAccess({ settings, delivery, passages, patienceMs }, openings);
  const search = async (query: string, alternatives?: string[]) =>
    (await access.search({ query, alternatives }, NEVER)).text;
  return { ...found, search };
}

test('a server that hangs on reads is named first, and does not hold up another', async () => {
  const stuck = serving(pages(40), { handlers: { 'resources/read': never } });
  const { search, wires } = await agentOn({ stuck, sound: serving(pages(40, HERON)) }, SHORT_MS);
  await expect
    .poll(() => search('heron gate'))
    .toMatch(/^Not searched:\n- 40 resources of "stuck"\. Still being read[^]*opens at dawn/);
  expect(await search('koalas')).toMatch(/The 41 resources that could be searched gave no passage/);
  expect(wires.stuck.received('resources/read')).toHaveLength(4);
});

test('the limit covers a list that does not come, which is asked for once', async () => {
  const stuck = serving({}, { handlers: { 'resources/list': never } });
  const { search, wires } = await agentOn({ stuck, sound: serving(HERON) }, SHORT_MS);
  await search('heron gate');
  await expect
    .poll(() => search('heron gate'))
    .toMatch(/^Not searched:\n- All of "stuck": it is still listing[^]*at dawn/);
  expect(wires.stuck.received('resources/list')).toHaveLength(1);
});

test('a read that outlasts a search goes on, and the next search quotes it without a new one', async () => {
  let release;
  const released = new Promise((done) => (release = done));
  let reads = 0;
  const read = async ({ uri }) => (
    await (++reads === 1 ? released : never()),
    { contents: [{ uri, text: HERON[uri] }] }
  );
  const { search, app } = await agentOn({ slow: serving(HERON, { handlers: { 'resources/read': read } }) }, SHORT_MS);
  expect(await search('heron')).toMatch(/Still being read[^]*No text could be searched/);
  const arrived = new Promise((done) => app.registry.onResourceEvent(done));
  release();
  await arrived;
  await expect
    .poll(() => search('heron'))
    .toMatch(/Any change in 1 resource of "slow", last read \d+ s ago[^]*at dawn/);
});

test.each(['resources/list', 'resources/read'])(
  'a failure of %s gives its cause, and no advice to try other words',
  async (method) => {
    let isDown = true;
    const library = pages(30, HERON);
    const handler = (...args) => {
      if (isDown) throw new RpcError(-32603, 'The warehouse is unreachable');
      return serving(library).handlers[method](...args);
    };
    const { search } = await agentOn({ db: serving(library, { handlers: { [method]: handler } }) });
    const answer = await search('heron');
    expect(answer).toMatch(
      /^Not searched:\n- [^\n]*warehouse is unreachable[^\n]*Asking again may help\.\n\nNo text could/,
    );
    expect(answer).not.toMatch(/other words|Nothing matches/);
    isDown = false;
    await expect.poll(() => search('heron')).toMatch(/^The passages[^]*at dawn/);
  },
);

test('a word that the kept text lacks has it read again, and other questions tell its age', async () => {
  const library = pages(30);
  const { search, wires } = await agentOn({ docs: serving(library) });
  expect(await search('ordinary page')).not.toContain('s ago');
  const before = wires.docs.received('resources/read').length;
  expect(await search('ordinary page')).toMatch(/searched as it was read up to \d+ s ago\.$/);
  expect(wires.docs.received('resources/read').length - before).toBe(6);
  library['docs://7.md'] = 'Koalas now.';
  expect(await search('koalas')).toContain('Koalas now.');
  library['docs://8.md'] = 'A page on wombats.';
  await expect.poll(() => search('wombat page')).toContain('A page on wombats.');
  expect(await search('quokkas')).toBe('Nothing matches on "docs". Try other words, or none.');
});

test('a picture leaves a search whole, and text that cannot be read does not', async () => {
  const library: Library = { ...HERON, 'docs://logo.png': { blob: 'AAECAwAAAAD/' } };
  const { search, app } = await agentOn({ docs: serving(library) });
  expect(await search('quokkas')).toMatch(
    /^Nothing matches on "docs"\. Pictures and the like have no text to search \(1\)/,
  );
  library['docs://old.csv'] = { blob: Buffer.from('caf\xe9,quokkas', 'latin1').toString('base64') };
  (await app.registry.find('docs')).lists.expire();
  expect(await search('quokkas')).toMatch(/^Not searched:\n- "old.csv" of "docs".*another encoding.*will not help/);
});

test('other wordings are merged by rank', async () => {
  const library = { 'docs://a.md': 'Egrets.', 'docs://b.md': 'Herons.', 'docs://c.md': 'Egrets and herons.' };
  const { search } = await agentOn({ docs: serving(library) });
  const uris = (await search('egrets', ['herons', 'storks'])).match(/(?<=^\[MCP.* uri=")[^"]+/gm);
  expect(uris).toEqual(['docs://c.md', 'docs://a.md', 'docs://b.md']);
});

const FILLER = 'Each account has limits of its own. '.repeat(12);
const LIMITS = [
  ['Uploads', 30],
  ['Downloads', 90],
  ['Webhooks', 5],
] as const;
const manual = (top: string, section: (title: string, last: string) => string) =>
  top + LIMITS.map(([title, seconds]) => section(title, `The timeout is ${seconds} seconds.`)).join('');

test.each([
  ['a.mdx', 'Limits › Downloads', manual('# Limits\n\n', (title, last) => `## ${title}\n\n${FILLER}\n\n${last}\n\n`)],
  ['a.adoc', 'Limits › Downloads', manual('= Limits\n\n', (title, last) => `== ${title}\n\n${FILLER}\n\n${last}\n\n`)],
  [
    'a.rst',
    'Limits › Downloads',
    manual('Limits\n======\n\n', (title, last) => `${title}\n---------\n\n${FILLER}\n\n${last}\n\n`),
  ],
  [
    'a.html',
    'Limits › Downloads',
    manual(
      '<!doctype html><h1>Limits</h1>',
      (title, last) => `<h2 id="x">${title}</h2><p>${FILLER}<script>let timeout</script><p><b>${last}</b>`,
    ),
  ],
  [
    'a.yaml',
    'paths › /Downloads › GET /Downloads',
    manual('openapi: 3.1.0\npaths:\n', (title, last) => `  /${title}:\n    get:\n      description: ${last}\n`),
  ],
])('a passage of %s comes under its own headings', async (name, headings, text) => {
  const { search } = await agentOn({ docs: serving({ [`docs://${name}`]: text }) });
  const [, label, body] = /best first:\n(.*)\n([^]*?)\[end of/.exec(await search('timeout of downloads'));
  expect(label).toContain(`under="${headings}"`);
  expect(body).toContain('The timeout is 90 seconds.');
  expect(body).not.toMatch(/30 sec| 5 sec|Webhooks|<|let timeout/);
});

test('a served section is searched whole, and names no heading outside it', async () => {
  const text = '# Secret plans\n\n## Tides\n## Winds\n\nCalm.\n';
  const members = [{ server: 'docs', uri: 'docs://a.md', section: 'Tides' }];
  const { search } = await agentOn({ docs: serving({ 'docs://a.md': text }) }, undefined, members);
  expect(await search('tides')).toMatch(/under="Tides"\n## Tides\n\[end/);
  expect(await search('secret winds')).toContain('Nothing matches');
});
