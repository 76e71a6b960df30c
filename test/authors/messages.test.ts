import fc from 'fast-check';
import { expect, test } from 'vitest';
import { watchPattern } from '../../src/config/dev-watch';
import { markdownBlock, markdownCode, markdownText, terminalText } from '../../src/base/escape';
import { renderMarkdown } from '../../src/preview/markdown';
import { LiveResource } from '../../src/servers/reading/live-resource';
import { metaOf, serverDetails } from '../../src/servers/details';
import { KEPT_EXCHANGES, MessageLog } from '../../src/servers/trace/message-log';
import { messagesMarkdown } from '../../src/authors/messages-markdown';
import { appWith, type Library, serving } from '../support/app';
import { never, RpcError } from '../support/wire-server';

const KEY = 'Zq81kLm3zzA9xT4v';
const intent = { interactive: true };
const WIRES = ['stdio', 'http', 'http-stream'] as const;

test.each(WIRES)('records over %s only while it is open, paired, masked and shortened', async (wire) => {
  const entry = wire === 'stdio' ? { env: { API_KEY: KEY } } : { headers: { 'X-Api-Key': KEY } };
  const { app } = await appWith({
    s: { ...serving({ 'd://a': `${KEY} ${'x'.repeat(900_000)}`, 'd://b': `Hi ${KEY}` }, { wire }), entry },
  });
  const { session, reader } = await app.registry.find('s');
  await reader.read('d://b', intent);
  expect(session.messages.exchanges).toEqual([]);
  const view = session.messages.open(() => undefined);
  for (const uri of ['d://a', 'd://b', 'd://gone']) await Promise.allSettled([reader.read(uri, intent)]);
  expect(session.messages.exchanges).toMatchObject([
    { method: 'resources/read', subject: 'd://a', reply: { direction: 'received' } },
    { subject: 'd://b', reply: { text: expect.stringContaining('"text": "Hi ***"') } },
    { subject: 'd://gone', errorCode: '-32602' },
  ]);
  const page = messagesMarkdown(session.messages.exchanges, '');
  expect(page).not.toContain(KEY);
  expect(page.length).toBeLessThan(6000);
  expect(messagesMarkdown(session.messages.exchanges, 'GONE read').match(/^###.*/gm)).toEqual([
    expect.stringMatching(/^### 3\. → resources\/read · `d:\/\/gone` · error -32602 after [\d,]+ ms$/),
  ]);
  view.dispose();
  expect(session.messages.exchanges).toEqual([]);
});

test('the exchange of a lookup that failed is there when the page opens, and that of one that worked is not', async () => {
  const tools = [{ name: 'find', annotations: { readOnlyHint: true }, inputSchema: { properties: { id: {} } } }];
  const handlers = {
    'tools/list': () => ({ tools }),
    'tools/call': ({ arguments: { id } }) => ({
      isError: id === 'bad',
      content: [{ type: 'text', text: `A ${id} id` }],
    }),
  };
  const { app, wires } = await appWith({ s: serving({}, { capabilities: { tools: {} }, handlers }) });
  const { session, reader } = await app.registry.find('s');
  const find = (id: string) => reader.read(`mcp-tool:find?id=${id}`, { ...intent, mayRunLookup: true });
  await find('good');
  expect(session.messages.exchanges).toEqual([]);
  await expect(find('bad')).rejects.toThrow('A bad id');
  await find('good');
  const view = session.messages.open(() => undefined);
  expect(session.messages.exchanges.filter(({ method }) => method === 'tools/call')).toMatchObject([
    { subject: 'find', reply: { text: expect.stringContaining('A bad id') } },
  ]);
  expect(wires.s.received('tools/call')).toHaveLength(3);
  view.dispose();
  expect(session.messages.exchanges).toEqual([]);
});

test.each([
  [{ code: 'E_GONE', message: 'Gone' }, 'E_GONE'],
  [{ message: 'Gone' }, 'without a code'],
])('the error %j is shown with the code that the server wrote', async (error, errorCode) => {
  const read = (_, { id, write }) => (write(JSON.stringify({ jsonrpc: '2.0', id, error })), never());
  const { app } = await appWith({ s: serving({}, { wire: 'stdio', handlers: { 'resources/read': read } }) });
  const { session, reader } = await app.registry.find('s');
  session.messages.open(() => undefined);
  await expect(reader.read('d://a', intent)).rejects.toThrow('Gone');
  expect(session.messages.exchanges.find(({ subject }) => subject === 'd://a')).toMatchObject({ errorCode });
});

test('an HTTP error stands with its request, body and all', async () => {
  const intercept = (_, response, message) =>
    message?.method === 'resources/read' && response.writeHead(500).end('Disk full');
  const { app } = await appWith({ s: serving({ 'd://a': 'A' }, { intercept }) });
  const { session, reader } = await app.registry.find('s');
  session.messages.open(() => undefined);
  await Promise.allSettled([reader.read('d://a', intent)]);
  expect(messagesMarkdown(session.messages.exchanges, 'd://a')).toMatch(
    /`d:\/\/a` · The server answered HTTP 500[^]*Disk full/,
  );
});

test('keeps only the latest exchanges, whatever a server writes', () => {
  const log = new MessageLog(() => []);
  log.open(() => undefined);
  const texts = fc.oneof(
    fc.json(),
    fc.string({ minLength: 1 }).map((text) => `x${text}`),
  );
  fc.assert(
    fc.property(texts, (text) => log.record('received', text)),
    { seed: 1, numRuns: 300 },
  );
  log.record('received', `${'['.repeat(50_000)}${']'.repeat(50_000)}`);
  expect(log.exchanges).toHaveLength(KEPT_EXCHANGES);
  expect(log.exchanges.at(-1)?.number).toBe(301);
});

test.each([-32002, -32602, -32603])('a read that fails with %i has its data, and a line in the log', async (code) => {
  const handlers = {
    'resources/read': () => Promise.reject(new RpcError(code, 'No', { uri: 'd://a', password: KEY })),
  };
  const { app, logged } = await appWith({ s: serving({}, { handlers }) });
  const failure = await (await app.registry.find('s')).reader.read('d://a', intent).catch((error) => error);
  expect([failure.code, JSON.parse(failure.data)]).toEqual([code, { uri: 'd://a', password: '***' }]);
  expect(logged).toContain(`Could not read d://a. The server says: No (${code})`);
});

test.each(['modern', 'legacy'] as const)('a %s server’s log notifications go to its log', async (era) => {
  const script = serving({}, { wire: 'stdio', era, capabilities: { resources: {}, logging: {} } });
  script.handlers!['resources/list'] = ({ _meta }, { write }) => {
    const params = { level: 'warning', logger: 'db', data: { rows: 0 } };
    const isWanted = era === 'legacy' || _meta['io.modelcontextprotocol/logLevel'];
    if (isWanted) write(JSON.stringify({ jsonrpc: '2.0', method: 'notifications/message', params }));
    return { resources: [] };
  };
  const { app, logged } = await appWith({ s: script });
  await (await app.registry.find('s')).lists.load(intent);
  expect(logged).toContain('[warning] db: { "rows": 0 }');
});

test('gives the details of a server, and the _meta of a resource', async () => {
  const script = serving(
    { 'd://a': { text: 'A', listed: { _meta: { owner: 'ops' } }, _meta: { etag: 7 } } as Library[string] },
    { era: 'legacy' },
  );
  script.handlers!.initialize = () => ({
    protocolVersion: '2025-06-18',
    capabilities: { resources: {}, experimental: { x: {} } },
    serverInfo: { name: 'wiki', version: '2.1' },
    instructions: `Use token=${KEY}.\n\`\`\`\n# Hi`,
  });
  const { app } = await appWith({ s: script });
  const { session, lists, reader } = await app.registry.find('s');
  await lists.load(intent);
  const { html } = renderMarkdown(serverDetails(session, session.connection!));
  expect(html).toMatch(/wiki[^]*2\.1[^]*MCP 2025-06-18[^]*experimental[^]*token=\*\*\*[^<]*# Hi/);
  const content = await reader.read('d://a', intent);
  expect(metaOf(content.origin.entry, content)).toEqual({
    'in the list': { owner: 'ops' },
    'in the read': { etag: 7 },
  });
});

test('a restart after an edit marks what the list gained and lost, and mends a failed preview', async () => {
  const library: Library = { 'd://kept': 'Old', 'd://lost': '' };
  const script = serving(library, { wire: 'stdio', capabilities: { resources: {} } });
  const { app, wires } = await appWith({ s: { ...script, entry: { dev: { watch: 'src/**' } } } });
  const server = await app.registry.find('s');
  expect(server.session.server.devWatch?.patterns).toEqual(['src/**']);
  await server.lists.load(intent);
  const shown = ['d://kept', 'd://new'].map((uri) => new LiveResource(server, uri));
  for (const resource of shown) await resource.load(false);
  delete library['d://lost'];
  Object.assign(library, { 'd://kept': 'Edited', 'd://new': 'Added' });
  await server.restartAfterEdit();
  expect(wires.s.starts()).toBe(2);
  expect(server.cache.listChanges).toMatchObject({ gained: new Set(['d://new']), lost: [{ uri: 'd://lost' }] });
  await expect
    .poll(() => shown.map(({ content }) => content?.items[0]))
    .toMatchObject([{ text: 'Edited' }, { text: 'Added' }]);
  await server.session.disconnect();
  expect(server.cache.listChanges).toBeUndefined();
});

test.each([
  ['src/**/*.ts', { base: '/w', glob: 'src/**/*.ts', excludes: false }],
  ['./server.js', { base: '/w', glob: 'server.js' }],
  ['!${workspaceFolder}/dist/*.map', { base: '/w', glob: 'dist/*.map', excludes: true }],
  ['../lib/{a,b}/**', { base: '/lib', glob: '{a,b}/**' }],
  ['/opt/s/*.py', { base: '/opt/s', glob: '*.py' }],
])('dev.watch takes %s', (written, expected) => {
  expect(watchPattern(written, '/w')).toMatchObject(expected);
});

test('no text becomes Markdown or drives a terminal', () => {
  const pieces = fc.constantFrom(
    '`',
    '```',
    '[a]',
    '(b)',
    '<i>',
    '</i>',
    '*',
    '\n',
    '\r',
    '\\',
    ' ',
    '\x1b[2J',
    '\x9b',
    'a',
    '![',
  );
  const texts = fc.array(pieces).map((parts) => parts.join(''));
  const tagsIn = (markdown: string) => renderMarkdown(markdown).html.match(/(?<=<)\w+/g);
  const property = fc.property(texts, (text) => {
    expect(tagsIn(`x ${markdownText(text)}`)).toEqual(['p']);
    expect(tagsIn(`x ${markdownCode(text)}`)).toEqual(['p', 'code']);
    expect(tagsIn(markdownBlock(text))).toEqual(['pre', 'code']);
    expect(terminalText(text).replaceAll('\r\n', '')).not.toMatch(/[^\P{Cc}\n]/u);
  });
  fc.assert(property, { seed: 1 });
});
