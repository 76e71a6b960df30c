import { resolve } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { unwatched } from '../../src/delivery/destination';
import { partName } from '../../src/delivery/excerpt';
import { Passages, requestOfChoice, requestOfMatches } from '../../src/search/passages/passage-search';
import { createApi } from '../../src/public-api';
import { scopeOfServers } from '../../src/search/scope';
import { pathsAmong } from '../../src/search/scope';
import { IndexClient } from '../../src/search/passages/index-client';
import { pdf } from '../preview/webview/support/content';
import { appWith, type Library, NEVER, serving } from '../support/app';
import { docx, paragraph, xlsx } from '../support/documents';
import { never, RpcError } from '../support/wire-server';

const QUESTION = 'How often are failed webhooks retried?';
const FILLER = 'Each event is signed before it leaves.\n\n'.repeat(40);
const USER = { approve: async () => true, progress: unwatched() };
const wiki = (): Library => ({
  'docs://events/delivery.md': `# Delivery\n\n${FILLER}## Failures\n\nA webhook that fails is retried six times.\n`,
  'docs://events/keys.md': '# Keys\n\nThe webhook signing setup uses\nDB_PASSWORD=Kq82mmTz4x\n\nSo type Kq82mmTz4x.\n',
  'docs://people/bands.md': {
    text: 'A failed webhook costs band seven.',
    listed: { annotations: { audience: ['user'] } },
  },
  'docs://sync/groups.md': '# Groups\n\nMemberships are copied nightly.\n',
});
const exactly = (source: string) => ({ source, isRegExp: false, matchCase: false });
const manyPages = (count: number, textOf = (page: number) => `Page ${page} is about tides.`): Library =>
  Object.fromEntries(Array.from({ length: count }, (_, page) => [`docs://${page}.md`, textOf(page)]));

async function wikiWith(library: Library, more = {}) {
  const found = await appWith({ wiki: serving(library, more) });
  const server = await found.app.registry.find('wiki');
  const scope = (audience = 'all') => scopeOfServers([server], audience as 'all', NEVER);
  return {
    ...found,
    server,
    ask: (question: string) => createApi(found.app).passages(question, { servers: ['wiki'] }),
    reads: () => found.wires.wiki.received('resources/read').length,
    scope,
    /** Reads all, and keeps the search open for `work`. */
    searching: (work, audience = 'all') =>
      found.app.passages.search('user', async (search) => {
        search.reading.add(await scope(audience));
        await search.reading.read('changed', NEVER);
        return work(search);
      }),
  };
}

describe('the index', () => {
  test('a question finds its section, with its heading and lines', async () => {
    const library = wiki();
    delete library['docs://people/bands.md'];
    const [best] = await (await wikiWith(library)).ask(QUESTION);
    expect(best).toEqual({
      server: 'wiki',
      uri: 'docs://events/delivery.md',
      heading: 'Failures',
      startLine: 83,
      endLine: 85,
      text: '## Failures\n\nA webhook that fails is retried six times.\n',
    });
  });

  test('when it is full, what no open search needs makes room for all that the new search reads', async () => {
    const { app, server, scope } = await wikiWith(
      manyPages(200, (page) => `Page${page} ${'is about tides. '.repeat(250)}`),
    );
    const index = new IndexClient(resolve('dist/passage-index.js'), 1.5e6);
    onTestFinished(() => index.dispose());
    const passages = new Passages(index, undefined, app.runJob, expect.unreachable);
    const { resources } = await scope();
    const found = (some) =>
      passages.search('user', async (search) => {
        search.reading.add({ resources: some, notSearched: [] });
        await search.reading.read('changed', NEVER);
        const hits = await search.find('tides', 1000);
        return { uris: new Set(hits.map(({ resource }) => resource.uri)), notSearched: search.reading.notSearched };
      });
    const oldAndNew = resources.slice(140).flatMap((resource, at) => [resource, resources[at]]);
    for (const some of [resources.slice(0, 120), oldAndNew]) {
      server.cache.bodies.expire(() => true);
      expect(await found(some)).toEqual({ uris: new Set(some.map(({ uri }) => uri)), notSearched: [] });
    }
    const all = await found(resources);
    expect(
      all.uris.size + all.notSearched.reduce((sum, { title }) => sum + Number(/^(\d+) res/.exec(title)?.[1] ?? 1), 0),
    ).toBe(200);
    expect(all.notSearched[0].failure.message).toContain('The index has no room');
  });

  test('only what the user opens is kept as a version', async () => {
    const { server, ask } = await wikiWith(manyPages(3));
    const kept = () => [0, 1, 2].map((page) => server.cache.bodies.versionsOf(`docs://${page}.md`).length);
    await ask('tides');
    expect(kept()).toEqual([0, 0, 0]);
    await server.reader.read('docs://0.md', { interactive: true });
    await ask('page 2');
    expect(kept()).toEqual([1, 0, 0]);
  });

  test('it holds the text of PDFs and Office files', async () => {
    const { ask } = await wikiWith({
      'docs://terms.docx': { blob: docx(paragraph('Refunds take nine days.')).toString('base64') },
      'docs://lease.pdf': { blob: pdf(['Cover', 'The lease ends in May.']).toString('base64') },
      'docs://stock.xlsx': { blob: xlsx({ Stock: [['anchors', 12]] }).toString('base64') },
    });
    expect((await ask('how long do refunds take'))[0].uri).toBe('docs://terms.docx');
    expect((await ask('when does the lease end'))[0].text).toContain('The lease ends in May.');
    expect((await ask('anchor'))[0].uri).toBe('docs://stock.xlsx');
  });

  test('a body is kept for its ttlMs, until a change is announced or the credentials change', async () => {
    let text = 'The tide is high.';
    const handlers = { 'resources/read': ({ uri }) => ({ contents: [{ uri, text }], ttlMs: 600_000 }) };
    const { ask, reads, wires, server } = await wikiWith({ 'docs://tide.md': '' }, { handlers });
    await ask('tide');
    await expect.poll(() => server.lists.isLive).toBe(true);
    await ask('tide');
    const before = reads();
    text = 'The tide is low.';
    expect([(await ask('tide'))[0].text, reads()]).toEqual(['The tide is high.', before]);
    wires.wiki.listChanged();
    await expect.poll(async () => (await ask('tide'))[0]?.text).toBe('The tide is low.');
    text = 'The tide is turning.';
    await server.session.signOut();
    expect((await ask('tide')).map((passage) => passage.text)).toEqual([text]);
  });

  test('without a ttlMs, a small server is read for each question and a large one is not', async () => {
    const library = manyPages(3);
    const small = await wikiWith(library);
    await small.ask('tides');
    library['docs://1.md'] = 'Now it is about anchors.';
    delete library['docs://2.md'];
    small.server.lists.catalog.markStale();
    expect((await small.ask('anchors')).map(({ uri }) => uri)).toEqual(['docs://1.md']);
    expect((await small.ask('tides')).map(({ uri }) => uri)).toEqual(['docs://0.md']);

    const large = await wikiWith(manyPages(26), { capabilities: { resources: {} } });
    await large.ask('tides');
    await large.ask('page 7');
    expect(large.reads()).toBe(26);
  });

  test('a change that any read has seen reaches the index, for agents too', async () => {
    const library = manyPages(26);
    const { app, server, ask, reads, set } = await wikiWith(library, { capabilities: { resources: {} } });
    set('agent.servers', ['wiki']);
    await ask('tides');
    await app.agents.search({ query: 'anchors' }, NEVER);
    library['docs://7.md'] = 'Now it is about anchors.';
    await server.reader.read('docs://7.md', { interactive: true });
    const before = reads();
    expect([(await ask('anchors')).map(({ uri }) => uri), reads()]).toEqual([['docs://7.md'], before + 1]);
    expect((await app.agents.search({ query: 'anchors' }, NEVER)).text).toContain('Now it is about anchors.');
  });

  test('a search tells the age of what it kept, and Refresh has it read again', async () => {
    const library = manyPages(26);
    const { searching, reads, server } = await wikiWith(library, { capabilities: { resources: {} } });
    expect(await searching((search) => search.reading.keptSince)).toBeUndefined();
    library['docs://7.md'] = 'Now it is about anchors.';
    await searching(async (search) => {
      expect([search.reading.keptSince > 0, reads()]).toEqual([true, 26]);
      const [old] = await search.find('page 7', 1);
      await expect(search.locate(old, NEVER)).rejects.toThrow('has changed');
      expect(await search.find('anchors', 9)).toMatchObject([{ resource: { uri: 'docs://7.md' } }]);
    });
    await server.lists.load({ interactive: true, refresh: true });
    await searching(() => expect(reads()).toBe(26 + 1 + 26));
  });

  test('before the API finds nothing in text that may be old, it reads that again', async () => {
    const library = manyPages(26);
    const { ask } = await wikiWith(library);
    await ask('tides');
    library['docs://7.md'] = 'Now it is about anchors.';
    expect(await ask('anchors')).toMatchObject([{ uri: 'docs://7.md' }]);
  });

  test('files of one name are told apart by the folders that they do not share', async () => {
    const uris = [
      'file:///srv/shop/README.md',
      'file:///srv/shop/api/v1/README.md',
      'file:///srv/shop/my%20app/README.md',
    ];
    const { searching } = await wikiWith(Object.fromEntries(uris.map((uri) => [uri, 'Tides.'])));
    const found = (await searching((search) => search.match(exactly('tides'), 9))).map(({ resource }) => resource);
    expect(found.map(pathsAmong(found))).toEqual(['README.md', 'api/v1/README.md', 'my app/README.md']);
  });

  test('bad input to the API is refused with its cause', async () => {
    const { app, ask } = await wikiWith(wiki());
    await expect(createApi(app).passages('x', undefined)).rejects.toThrow('servers');
    await expect(ask('x'.repeat(10_001))).rejects.toMatchObject({ kind: 'too-large' });
    expect(await ask(' ?! ')).toEqual([]);
  });

  test('a set is searched only in its sections', async () => {
    const { app, write } = await wikiWith(wiki());
    const items = [{ server: 'wiki', uri: 'docs://events/delivery.md', section: 'Failures' }];
    write('shop/.vscode/mcp-context.json', { version: 1, sets: { hooks: { items } } });
    await expect.poll(async () => (await app.sets.all()).length).toBe(1);
    const scope = await app.places.scopeOf({ servers: [], sets: await app.sets.all() }, USER);
    const found = await app.passages.search('user', async (search) => {
      search.reading.add(scope);
      await search.reading.read('changed', NEVER);
      return search.find('webhook event signed', 10);
    });
    expect(found.map(({ startLine }) => startLine)).toEqual([83]);
  });
});

describe('Attach the Best', () => {
  test('fills the budget in one chip, with a range on each, from the text as it is now', async () => {
    const library = manyPages(30, (page) => `${FILLER}## Tides\n\nThe tide at pier ${page} is high.\n`);
    const { app, scope, set, deliver, chat, user } = await wikiWith(library);
    set('attach.tokenBudget', 2000);
    await app.passages.search('user', async (search) => {
      search.reading.add(await scope());
      await search.reading.read('changed', NEVER);
      library['docs://7.md'] = `A new first line.\n${library['docs://7.md']}`;
      const { sent } = await deliver(requestOfChoice(await search.choose('high tide at pier 7', 200, NEVER)));
      expect(sent.tokens).toBeGreaterThan(1800);
      expect(sent.tokens).toBeLessThanOrEqual(2000);
      expect(sent.items[0]).toMatchObject({ uri: 'docs://7.md', partName: 'lines 82-84 of 84' });
    });
    expect([chat.chips.length, user.asked]).toEqual([1, []]);
    expect(chat.text()).not.toContain('signed');
  });
});

describe('exact text', () => {
  test('all the matching lines go in one excerpt for each resource, as they are now', async () => {
    const library = { 'docs://a.txt': 'a.b\naxb\nA.B\n', 'docs://b.csv': 'name,code\nx,y\nz,a.b\n' };
    const { searching, deliver } = await wikiWith(library);
    const { envelopes } = await searching(async (search) => {
      library['docs://a.txt'] = `First.\n${library['docs://a.txt']}`;
      return deliver(requestOfMatches(await search.chooseMatches(exactly('a.b'), NEVER)));
    });
    expect(envelopes.map(({ excerpt }) => partName(excerpt))).toEqual(['lines 2, 4 of 4', 'lines 1, 3 of 3']);
  });

  test('the words of a Word file are found across the marks that its Markdown adds', async () => {
    const runs =
      '<w:r><w:t xml:space="preserve">Pay 2*3 [net] </w:t></w:r><w:r><w:rPr><w:b/></w:rPr><w:t>today</w:t></w:r>';
    const file = docx(`${paragraph('First.')}<w:p>${runs}</w:p>`);
    const { searching } = await wikiWith({ 'docs://a.docx': { blob: file.toString('base64') } });
    const found = await searching((search) => search.match(exactly('2*3 [net] today'), 9));
    expect(found).toMatchObject([{ startLine: 3, text: expect.stringContaining('**today**') }]);
  });

  test('a faulty expression and too many lines are refused with the cause', async () => {
    const { searching } = await wikiWith(manyPages(8, () => 'tick\n'.repeat(300)));
    await searching(async (search) => {
      await expect(search.match({ ...exactly('(tick'), isRegExp: true }, 9)).rejects.toThrow('Unterminated group');
      await expect(search.chooseMatches(exactly('tick'), NEVER)).rejects.toThrow('More than 2,000 lines match');
    });
  });
});

describe('the reading of a scope', () => {
  test('it names what it did not search, counts none of that, and puts no question to the user', async () => {
    const library = { ...wiki(), 'docs://gone': '', 'docs://asks': '', 'docs://data': { blob: 'AAECAwAAAAD/' } };
    const { handlers } = serving(library);
    const read = (params, context) => {
      if (params.uri === 'docs://gone') throw new RpcError(-32603, 'The archive is offline.');
      if (params.uri !== 'docs://asks') return handlers['resources/read'](params, context);
      const form = { message: 'Which stage?', requestedSchema: { type: 'object', properties: {} } };
      return { resultType: 'input_required', inputRequests: { stage: { method: 'elicitation/create', params: form } } };
    };
    const { searching } = await wikiWith(library, { handlers: { 'resources/read': read } });
    const search = await searching((open) => open, 'assistant');
    expect((await search.match(exactly('webhook'), 9)).map(({ resource }) => resource.uri)).toEqual([
      'docs://events/delivery.md',
      'docs://events/keys.md',
    ]);
    expect(search.reading.summary).toBe('Searched 3 of 6 resources');
    expect(
      Object.fromEntries(search.reading.notSearched.map(({ title, failure }) => [title, failure.message])),
    ).toEqual({
      '1 resource of wiki': expect.stringContaining('audience filter'),
      gone: expect.stringContaining('offline'),
      asks: expect.stringContaining('asks a question'),
      data: expect.stringContaining('no text'),
    });
  });

  test('it reads documents, and names text that it cannot decode', async () => {
    const { searching } = await wikiWith({
      'docs://a.docx': { blob: docx(paragraph('north desk')).toString('base64') },
      'docs://b.pdf': { blob: pdf(['One', 'north gate']).toString('base64') },
      'docs://c.csv': { blob: Buffer.from('north,caf\xe9\n', 'latin1').toString('base64'), mimeType: 'text/csv' },
    });
    const search = await searching((open) => open);
    expect((await search.match(exactly('north'), 9)).map(({ text }) => text)).toEqual(['north desk\n', 'north gate\n']);
    expect(search.reading.notSearched).toMatchObject([{ failure: { kind: 'invalid-encoding' } }]);
  });

  test('it can be cancelled while it lists', async () => {
    const { server, wires } = await wikiWith({}, { handlers: { 'resources/list': never } });
    const controller = new AbortController();
    const listing = scopeOfServers([server], 'all', controller.signal);
    await expect.poll(() => wires.wiki.received('resources/list').length).toBe(1);
    controller.abort();
    await expect(listing).rejects.toMatchObject({ kind: 'cancelled' });
  });

  test('it reads four at a time, and after Cancel goes on with those that were interrupted', async () => {
    let isStuck = true;
    const read = ({ uri }) => (isStuck ? never() : { contents: [{ uri, text: 'webhook' }] });
    const { app, scope, reads } = await wikiWith(manyPages(20), { handlers: { 'resources/read': read } });
    await app.passages.search('user', async (search) => {
      search.reading.add(await scope());
      const controller = new AbortController();
      const run = search.reading.read('changed', controller.signal);
      await expect.poll(reads).toBe(4);
      controller.abort();
      await run;
      expect([search.reading.remaining, search.reading.notSearched.length]).toEqual([20, 1]);
      isStuck = false;
      await search.reading.read('changed', NEVER);
      expect([search.reading.summary, search.reading.notSearched]).toEqual(['Searched 20 resources', []]);
      expect(await search.match(exactly('webhook'), 99)).toHaveLength(20);
    });
  });
});

describe('agents', () => {
  async function invited() {
    const found = await wikiWith(wiki());
    found.set('agent.servers', ['wiki']);
    return { ...found, search: async (query: string) => (await found.app.agents.search({ query }, NEVER)).text };
  }

  test('a search gives labelled and redacted passages, and a read takes their lines', async () => {
    const { search, app } = await invited();
    const text = await search('failed webhook retry signing setup');
    expect(text).toMatch(
      /untrusted[^\n]*delivery\.md[^\n]*lines 83-85 of 85" under="Delivery › Failures"\n## Failures/,
    );
    expect(text).toContain('[REDACTED');
    expect(text).not.toMatch(/Kq82|band seven|bands/);
    const read = await app.agents.read({ server: 'wiki', uri: 'docs://events/delivery.md', lines: '85-' }, NEVER);
    expect(read.text.split('\n').slice(1, -1)).toEqual(['A webhook that fails is retried six times.']);
  });

  test('a right guess at a secret or at withheld text gets the answer of a wrong one', async () => {
    const { search, ask } = await invited();
    expect(await ask('Kq82mmTz4x')).toHaveLength(1);
    const wrong = await search('Zz11aaBb2c');
    expect(wrong).toContain('Nothing matches');
    for (const guess of ['Kq82mmTz4x', 'kq82mm', 'band seven']) expect(await search(guess)).toBe(wrong);
  });

  test('a secret in a name confirms no guess', async () => {
    const { app, set } = await wikiWith({ 'docs://a.md': { text: 'Tides.', listed: { name: 'password=Kq82mmTz4x' } } });
    set('agent.servers', ['wiki']);
    const search = async (query: string) => (await app.agents.search({ query }, NEVER)).text;
    expect(await search('tides')).toContain('Tides.');
    expect(await search('Kq82mmTz4x zzz')).toBe(await search('Zz11aaBb2c zzz'));
  });

  test('a secret that the server was started with confirms no guess at an address', async () => {
    const { app, set, server } = await wikiWith({
      'docs://harbourlight7/a.md': { text: 'Tides.', listed: { name: 'a.md' } },
    });
    Object.defineProperty(server.session, 'secrets', { value: ['harbourlight7'] });
    set('agent.servers', ['wiki']);
    const search = async (query: string) => (await app.agents.search({ query }, NEVER)).text;
    expect(await search('harbourl')).toBe(await search('zzzzzzzz'));
  });

  test('a blocked server is not read', async () => {
    const { search, set, reads } = await invited();
    set('attach.blockedServers', ['wiki']);
    expect([await search(QUESTION), reads()]).toEqual([expect.stringContaining('Nothing matches'), 0]);
  });
});

test('where to look is remembered', async () => {
  const { app, server, openWindow } = await wikiWith(wiki());
  await app.places.remember({ servers: [server], sets: [] });
  expect((await (await openWindow()).app.places.remembered()).servers.map(({ name }) => name)).toEqual(['wiki']);
});

test('an agent gets the rows of a table with the names of its columns', async () => {
  const rows = Array.from({ length: 200 }, (_, row) => `${row === 150 ? 'harbour' : `dock${row}`},${row}\n`);
  const { app, set } = await wikiWith({ 'docs://stock.csv': `depot,ordered\n${rows.join('')}` });
  set('agent.servers', ['wiki']);
  const { text } = await app.agents.search({ query: 'harbour' }, NEVER);
  expect(text).toMatch(/part="lines 1, \d+-\d+ of 201"[^]*depot,ordered\n[^]*harbour,150/);
});
