import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { png } from '../preview/webview/support/content';
import { appWith, type Library, NEVER, serving, UNATTENDED } from '../support/app';
import { bodiesIn, TOKEN } from '../support/contents';
import { RpcError } from '../support/wire-server';

const lines = (tag: string, count: number) =>
  Array.from({ length: count }, (_, i) => `${tag} ${i}: the crane lifted another box of tea onto the quay.\n`).join('');
const image = (width: number) => ({ blob: Buffer.from(png(width, 1)).toString('base64'), mimeType: 'image/png' });
const FOR_USER = { annotations: { audience: ['user'] } };
const wiki = (library: Library) => appWith({ wiki: serving(library) });

describe('nothing is lost', () => {
  test('all the text of one action is one chip', async () => {
    const library = { 'd://a': lines('a', 3), 'd://page': lines('page', 50), 'd://logo.png': image(1) };
    const { attach, chat, user } = await wiki(library);
    await attach('wiki d://a', 'wiki d://page', 'wiki d://logo.png');

    expect(chat.chips.map((path) => basename(path))).toEqual(['wiki · 3 resources', 'wiki · logo.png']);
    expect(bodiesIn(chat.text()).slice(0, 2)).toEqual([library['d://a'], library['d://page']]);
    expect(user.asked).toEqual([]);
  });

  test('chips that may have been sent cause no question, and the budget is that of one action', async () => {
    const library = { 'd://a': lines('a', 800), 'd://b': lines('b', 800), 'd://c': lines('c', 800) };
    const { attach, chat, user } = await wiki(library);
    chat.windows = [8000];
    for (const uri of Object.keys(library)) await attach(`wiki ${uri}`);
    expect([chat.chips.length, user.asked]).toEqual([3, []]);
    await expect(attach('wiki d://a', 'wiki d://b')).rejects.toMatchObject({ kind: 'cancelled' });
    expect(user.asked).toEqual(['part']);
  });

  test('the same content is one chip, and other content has another name', async () => {
    const guide = { text: '# Deploy\n## Steps\nGo.\n## Rolling back\nUndo.\n', mimeType: 'text/markdown' };
    const library = {
      'd://api/README.md': 'API',
      'd://web/README.md': 'Web',
      'd://deploy.md': guide,
      'd://$(alert)': '!',
    };
    const { attach, deliver, target, chat } = await wiki(library);
    for (const uri of ['api/README.md', 'api/README.md', 'web/README.md', '$(alert)']) await attach(`wiki d://${uri}`);
    await deliver({
      targets: [await target('wiki d://deploy.md', { selection: { type: 'sections', names: ['rolling back'] } })],
    });
    await deliver({ targets: [await target('wiki d://deploy.md', { selection: { type: 'lines', lines: '2-3' } })] });

    expect(chat.chips.map((path) => basename(path))).toEqual([
      'wiki · README.md',
      'wiki · web › README.md',
      'wiki · $ (alert)',
      'wiki · deploy.md § Rolling back',
      'wiki · deploy.md lines 2-3',
    ]);
  });

  test('every resource that fails is named, and the rest arrive', async () => {
    const { attach, chat } = await wiki({ 'd://a': 'Here.' });
    const missing = Array.from({ length: 7 }, (_, i) => `gone${i}.md`);
    const { leftOut } = await attach('wiki d://a', ...missing.map((name) => `wiki d://x/${name}`));
    expect(leftOut.map(({ title, failure }) => `${title} ${failure.kind}`).sort()).toEqual(
      missing.map((name) => `${name} not-found`),
    );
    expect(bodiesIn(chat.text())).toEqual(['Here.\n']);
    expect(chat.text()).toContain('\nLeft out: "gone6.md" (not-found).\n');
  });

  test('many passages of one large document are one read, and count once towards the limit of bytes', async () => {
    const { app, target, wires } = await wiki({ 'd://book': lines('book', 30_000) });
    const parts = Array.from({ length: 200 }, (_, i) =>
      target('wiki d://book', { selection: { type: 'lines', lines: `${100 * i + 1}` } }),
    );
    const { envelopes } = await app.delivery.deliver({ targets: await Promise.all(parts), refresh: true }, UNATTENDED);
    expect(envelopes[199].body).toMatch(/^book 19900: .*\n$/);
    expect(new Set(envelopes.map(({ excerpt }) => excerpt.item)).size).toBe(1);
    expect(wires.wiki.received('resources/read')).toHaveLength(1);
  });

  test('too many resources are refused before their server is started', async () => {
    const { deliver, target, wires } = await wiki({});
    const targets = Array(501).fill(await target('wiki d://a'));
    await expect(deliver({ targets })).rejects.toThrow('That is 501 resources, and 500 is the most');
    expect(wires.wiki.received()).toEqual([]);
  });

  test('a mere description is never attached without a question', async () => {
    const { attach, user, chat } = await wiki({ 'd://a': 'Text.', 'd://a.bin': { blob: 'AAECAwQ=' } });
    user.answers = { described: 'rest' };
    await attach('wiki d://a', 'wiki d://a.bin');
    expect([user.asked, bodiesIn(chat.text())]).toEqual([['described'], ['Text.\n']]);
  });

  test('a snapshot folder that cannot be written is named, with the next step', async () => {
    const { attach, write } = await wiki({ 'd://a': 'Text.' });
    write('snapshots', 'A file in its place.');
    await expect(attach('wiki d://a')).rejects.toThrow(/cannot be saved in .*snapshots\. Make it a folder/);
  });
});

describe('nothing is leaked', () => {
  test('a secret is redacted whole, wherever it stands in the action', async () => {
    const { attach, user, chat } = await wiki({
      'd://env': 'DB_PASSWORD=Tr0ub4dor&3horse\n',
      'd://notes': { text: 'Try Tr0ub4dor&3horse first.', listed: { name: 'Notes on Tr0ub4dor&3horse' } },
    });
    user.answers = { secrets: 'redact' };
    const { sent } = await attach('wiki d://env', 'wiki d://notes');
    expect(bodiesIn(chat.text())).toEqual([
      expect.stringMatching(/^DB_PASSWORD=\[REDACTED [\w ]+\]\n$/),
      expect.stringMatching(/^Try \[REDACTED [\w ]+\] first\.\n$/),
    ]);
    expect(chat.text() + JSON.stringify(sent)).not.toMatch(/Tr0ub4dor|3horse/);
  });

  test('what a server was started with reaches no model in a body, a name or a URI', async () => {
    const key = 'Hd83kLm2Qw9z';
    const library = { [`d://for/${key}`]: { text: `Signed in with ${key}.`, listed: { name: `Report ${key}` } } };
    const { attach, app, user, chat, set, store } = await appWith({
      wiki: { ...serving(library), entry: { headers: { 'X-Api-Key': key } } },
    });
    user.answers = { secrets: 'redact' };
    set('agent.servers', ['wiki']);
    await attach(`wiki d://for/${key}`);
    const found = await app.agents.search({ query: 'report' }, NEVER);
    const read = await app.agents.read({ server: 'wiki', uri: /uri="(.*?)"/.exec(found.text)![1] }, NEVER);

    expect(read.text).toContain('Signed in with [REDACTED');
    expect([chat.chips, chat.text(), found.text, read.text, JSON.stringify(store.held.workspace)].join()).not.toContain(
      key,
    );
  });

  test('where nobody can be asked, secrets are redacted and the doubtful is withheld', async () => {
    const { app, target } = await wiki({ 'd://env': `key=${TOKEN}`, 'd://pay': { text: 'Bands', listed: FOR_USER } });
    const targets = [await target('wiki d://env'), await target('wiki d://pay')];
    const { envelopes, leftOut } = await app.delivery.deliver({ targets }, UNATTENDED);
    expect(envelopes.map(({ body }) => body)).toEqual(['key=[REDACTED GitHub token]']);
    expect(leftOut).toMatchObject([{ title: 'pay', failure: { kind: 'denied' } }]);
  });

  test('a template can mark what it makes as being for the user alone', async () => {
    const templates = () => ({ resourceTemplates: [{ uriTemplate: 'pay://{who}', name: 'pay', ...FOR_USER }] });
    const handlers = { 'resources/list': () => ({ resources: [] }), 'resources/templates/list': templates };
    const { attach, user } = await appWith({ wiki: serving({ 'pay://ada': 'Bands' }, { handlers }) });
    await expect(attach('wiki pay://ada')).rejects.toMatchObject({ kind: 'cancelled' });
    expect(user.asked).toEqual(['user-only']);
  });

  test.each([
    'docs://people/%62ands.md',
    'docs://people/%2562ands.md',
    'docs://people/bands.md#x',
    'docs://people/bands.md?v=1',
    'DOCS://People/Bands.md/',
    'docs://people//./x/../bands.md',
    'docs://other/..\\people\\bands.md ',
    'pay://%61da/Rate#x',
  ])('%s is the entry that is for the user alone', async (uri) => {
    const handlers = {
      'resources/read': (asked) => ({ contents: [{ uri: asked.uri, text: 'Bands' }] }),
      'resources/templates/list': () => ({
        resourceTemplates: [{ uriTemplate: 'pay://{who}/rate', name: 'p', ...FOR_USER }],
      }),
    };
    const { app, set } = await appWith({
      wiki: serving({ 'docs://people/bands.md': { listed: FOR_USER } }, { handlers }),
    });
    set('agent.servers', ['wiki']);
    await expect(app.agents.read({ server: 'wiki', uri }, NEVER)).rejects.toThrow('for the user alone');
    expect((await app.agents.read({ server: 'wiki', uri: 'docs://people/desks.md' }, NEVER)).text).toContain('Bands');
  });

  test('a blocked server is not even started', async () => {
    const { attach, set, wires, chat } = await wiki({ 'd://a': 'Text.' });
    set('attach.blockedServers', ['WIKI']);
    expect(await attach('wiki d://a')).toMatchObject({
      sent: undefined,
      leftOut: [{ failure: { needs: 'unblocking' } }],
    });
    expect([wires.wiki.received(), chat.chips]).toEqual([[], []]);
  });

  test('while the list fails, the audience is unknown: the user is asked, and an agent gets nothing', async () => {
    const fail = () => Promise.reject(new RpcError(-32603, 'The index is being rebuilt'));
    const script = serving({ 'd://pay': 'Bands' });
    const list = script.handlers!['resources/list'];
    script.handlers!['resources/list'] = fail;
    const { app, attach, set, user } = await appWith({ wiki: script });
    set('agent.servers', ['wiki']);
    const read = () => app.agents.read({ server: 'wiki', uri: 'd://pay' }, NEVER);

    await expect(read()).rejects.toMatchObject({ kind: 'denied' });
    await expect(attach('wiki d://pay')).rejects.toMatchObject({ kind: 'cancelled' });
    expect(user.asked).toEqual(['unknown-audience']);
    script.handlers!['resources/list'] = list;
    expect((await read()).text).toContain('Bands');
  });

  test('a name and a description are masked as they are listed, so a search confirms no guess at them', async () => {
    const listed = { name: 'Vault password=Zebra4471', description: `${'Long. '.repeat(1000)}password=Zebra4471` };
    const { app, set, target } = await wiki({ 'd://a': 'Text.', 'd://vault': { text: 'A page.', listed } });
    set('agent.servers', ['wiki']);
    const answer = async (query: string) => (await app.agents.search({ query }, NEVER)).text;
    expect(await answer('vault')).toContain('name="Vault password=***"');
    expect(await answer('Zebra4471')).toBe(await answer('Zebra4472'));
    expect(JSON.stringify((await target('wiki d://a')).server.lists.catalog.resources.entries)).not.toContain('Zebra');
  });

  test('an agent can tell apart URIs that differ only in a masked value', async () => {
    const { app, set } = await wiki({ 'd://r?token=Aa11bb22': 'First', 'd://r?token=Cc33dd44': 'Second' });
    set('agent.servers', ['wiki']);
    const { text } = await app.agents.search({ query: '' }, NEVER);
    const read = async (uri: string) => bodiesIn((await app.agents.read({ server: 'wiki', uri }, NEVER)).text)[0];
    const uris = Array.from(text.matchAll(/uri="(.*?)"/g), ([, uri]) => uri);

    expect(text).not.toMatch(/Aa11|Cc33/);
    expect(await Promise.all(uris.map(read))).toEqual(['First\n', 'Second\n']);
    await expect(read('d://r?token=***')).rejects.toThrow(/Several resources/);
  });

  test('an agent reads only the servers that are open to it', async () => {
    const { app, wires } = await wiki({ 'd://a': 'Text.' });
    await expect(app.agents.read({ server: 'wiki', uri: 'd://a' }, NEVER)).rejects.toMatchObject({ kind: 'denied' });
    expect(wires.wiki.received()).toEqual([]);
  });
});

describe('the history', () => {
  test('follows every resource of a chip, and attaches them all again', async () => {
    const library: Library = { 'd://a': 'A', 'd://b': 'B', 'd://c': 'C', 'd://d': 'D' };
    const { attach, app, target, deliver, chat } = await wiki(library);
    const { sent } = await attach('wiki d://a', 'wiki d://b', 'wiki d://c', 'wiki d://d');
    const sources = () => app.history.list.items.find(({ id }) => id === sent!.id)!.items.map(({ source }) => source);
    const { server } = await target('wiki d://a');

    library['d://b'] = 'B2';
    delete library['d://c'];
    delete library['d://d'];
    await Promise.allSettled(['d://a', 'd://b', 'd://c'].map((uri) => server.reader.read(uri, { interactive: true })));
    await expect.poll(sources).toEqual(['same', 'changed', 'deleted', 'same']);
    await server.lists.load({ interactive: true, refresh: true });
    await expect.poll(sources).toEqual(['same', 'changed', 'deleted', 'deleted']);

    const { leftOut } = await deliver(await app.history.requestFor(sent!));
    expect([bodiesIn(chat.text()), leftOut.length]).toEqual([['A\n', 'B2\n'], 2]);
  });

  test('the news of many reads is written together', async () => {
    const library: Library = Object.fromEntries(Array.from({ length: 50 }, (_, i) => [`d://${i}`, 'Old']));
    const { attach, app, target } = await wiki(library);
    await attach(...Object.keys(library).map((uri) => `wiki ${uri}`));
    const { server } = await target('wiki d://0');
    let writes = 0;
    app.history.list.onDidChange(() => writes++);
    for (const uri of Object.keys(library)) library[uri] = 'New';
    const start = Date.now();
    await Promise.all(Object.keys(library).map((uri) => server.reader.read(uri, { interactive: true })));
    await expect.poll(() => app.history.list.items[0].items.every(({ source }) => source === 'changed')).toBe(true);
    // Each write waits 200 ms for more news. So there is one, and a busy machine may add one for each such wait.
    expect(writes).toBeLessThanOrEqual((Date.now() - start) / 190);
  });

  test.each([
    [1, 500],
    [10, 500],
    [50, 100],
  ])('of attachments with %i items it keeps the last %i', async (count, kept) => {
    const library: Library = Object.fromEntries(Array.from({ length: count }, (_, i) => [`d://${i}`, 'Text']));
    const { attach, app } = await wiki(library);
    const attachAll = () => attach(...Object.keys(library).map((uri) => `wiki ${uri}`));
    await attachAll();
    const earlier = Array.from({ length: 500 }, (_, id) => String(id));
    await app.history.list.update(([record]) => earlier.map((id) => ({ ...record, id, isUnsent: false })));
    const { sent } = await attachAll();
    expect(app.history.list.items.map(({ id }) => id)).toEqual([sent!.id, ...earlier.slice(0, kept - 1)]);
  });

  test('clearing it deletes the credentials of its URIs', async () => {
    const { attach, app, store } = await wiki({ 'd://r?token=Aa11bb22': 'Text.' });
    const holdsUri = async () => (await app.uriSecrets.settled(), JSON.stringify(store.held).includes('Aa11bb22'));
    await attach('wiki d://r?token=Aa11bb22');
    expect(await holdsUri()).toBe(true);
    await app.history.clear();
    expect(await holdsUri()).toBe(false);
  });
});

describe('by the kind of file', () => {
  test('a credential is withheld where nobody can be asked, and is a secret as a whole for the user', async () => {
    const { app, attach, target, chat, user } = await wiki({ 'd://home/.pgpass': 'db:5432:shop:ada:marmalade\n' });
    const sending = app.delivery.deliver({ targets: [await target('wiki d://home/.pgpass')] }, UNATTENDED);
    expect(await sending).toMatchObject({ envelopes: [], leftOut: [{ failure: { kind: 'denied' } }] });
    user.answers.secrets = 'redact';
    await attach('wiki d://home/.pgpass');
    expect([user.asked, bodiesIn(chat.text())]).toEqual([['secrets'], ['[REDACTED credential file]\n']]);
  });

  test('a label has the same hash whatever the secret is, in a part without it too', async () => {
    const env = (password: string) => `REGION=north\nDB_PASSWORD=${password}\n`;
    const { deliver, target, chat } = await wiki({ 'd://a.env': env('Wq81kLm3'), 'd://b.env': env('Zr52nPo7x') });
    await deliver({
      targets: [
        await target('wiki d://a.env', { selection: { type: 'lines', lines: '1' } }),
        await target('wiki d://b.env', { selection: { type: 'lines', lines: '1' } }),
      ],
    });
    const hash = createHash('sha256').update(env('[REDACTED password]')).digest('hex');
    expect(chat.text().match(/(?<=sha256=)\w+/g)).toEqual([hash, hash]);
  });
});
