import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createApi } from '../../src/public-api';
import { checkServer } from '../../src/authors/check/check-server';
import { verdictOf } from '../../src/authors/check/problems';
import { reportMarkdown } from '../../src/authors/check/problems';
import { type Rule, RULES } from '../../src/authors/check/rules';
import { renderMarkdown } from '../../src/preview/markdown';
import { appWith, NEVER } from '../support/app';
import { entryOf, HINTS, servingSkills, skillText } from '../support/skills';
import { EVERY_WIRE, never, RpcError, type Script } from '../support/wire-server';

const URI = 'app://a';
const CAPABILITIES = { resources: { subscribe: true, listChanged: true }, completions: {} };
const refuse = (code: number) => () => Promise.reject(new RpcError(code, 'No'));

interface Faults extends Partial<Script> {
  entry?: object;
  item?: object;
  template?: object;
  revision?: string;
}

/** A sound server with one resource and one template, but for what is given. */
function server({ entry, item, template, revision, capabilities = CAPABILITIES, ...script }: Faults = {}): Script {
  const era = revision ? 'legacy' : (script.era ?? 'modern');
  const serverInfo = { name: 's', version: '1' };
  const handlers: Script['handlers'] = {
    ...(era === 'modern'
      ? { 'server/discover': () => ({ supportedVersions: ['2026-07-28'], capabilities, ...HINTS }) }
      : { initialize: () => ({ protocolVersion: revision ?? '2025-11-25', capabilities, serverInfo }) }),
    'resources/list': () => ({ resources: [{ uri: URI, name: 'a', ...entry }], ...HINTS }),
    'resources/templates/list': () => ({
      resourceTemplates: [{ uriTemplate: 'app://users/{id}', name: 'users', ...template }],
      ...HINTS,
    }),
    'resources/read': ({ uri }) =>
      uri.includes('no-such')
        ? refuse(era === 'modern' ? -32602 : -32002)()
        : { contents: [{ uri, text: 'Words', ...item }], ...HINTS },
    'completion/complete': () => ({ completion: { values: ['7'] } }),
  };
  return { wire: 'stdio', ...script, era, handlers: { ...handlers, ...script.handlers } };
}

async function problemsOf(script: Script) {
  const { app } = await appWith({ s: script });
  return (await createApi(app).check('s')).problems;
}

const rulesOf = async (script: Script) => [
  ...new Set((await problemsOf(script)).map(({ severity, rule }) => `${severity} ${rule}`)),
];

test.each(EVERY_WIRE.filter(({ wire }) => wire !== 'sse'))(
  'finds nothing on a sound $era server over $wire',
  async (wire) => {
    const { app, wires } = await appWith({ s: server(wire) });
    expect(await createApi(app).check('s')).toEqual({ problems: [] });
    const asked = wires.s.received().map(({ method }) => method);
    const harmless = /^(server\/discover|initialize|notifications\/|resources\/|completion\/|subscriptions\/)/;
    expect(asked.filter((method) => !harmless.test(method!))).toEqual([]);
  },
);

test('finds nothing on the sample server', async () => {
  const { app } = await appWith({});
  await app.configuration.showSample(true);
  expect(await createApi(app).check('sample')).toEqual({ problems: [] });
});

const paged = (next: (cursor?: string) => object): Faults => ({
  handlers: {
    'resources/list': ({ cursor }) =>
      cursor === 'no-such-cursor' ? refuse(-32602)() : { resources: [], ...HINTS, ...next(cursor) },
  },
});
const blob = (bytes: string | Buffer, mimeType: string) => ({
  text: undefined,
  blob: Buffer.from(bytes).toString('base64'),
  mimeType,
});
const HUGE_PNG = Buffer.from(
  '89504e470d0a1a0a0000000d4948445200010000000100000806000000000000000000000049454e44ae426082',
  'hex',
);

const FAULTS: [string, Faults][] = [
  ['error missing-field', { entry: { name: undefined } }],
  ['error missing-field', { item: { uri: undefined } }],
  ['error missing-field', { item: { text: undefined } }],
  ['error wrong-type', { entry: { description: null } }],
  ['error wrong-type', paged(() => ({ nextCursor: null }))],
  ['warning wrong-type', { entry: { title: 7 }, revision: '2024-11-05' }],
  ['warning misspelled-field', { entry: { mime_type: 'text/plain' } }],
  ['warning misspelled-field', { entry: { annotations: { last_modified: 'x' } } }],
  ['warning invalid-mime-type', { template: { mimeType: 'json' } }],
  ['error invalid-uri', { entry: { uri: 'docs/a.md' } }],
  ['error invalid-uri', { entry: { uri: 'app://a b' } }],
  ['warning credentials-in-uri', { entry: { uri: 'pg://ada:Wq81kLm3zz@db/a' } }],
  [
    'warning duplicate-uri',
    paged((cursor) => ({ resources: [{ uri: URI, name: 'a' }], nextCursor: cursor ? undefined : '2' })),
  ],
  ['error invalid-annotation', { entry: { annotations: { priority: 5 } } }],
  ['warning invalid-timestamp', { entry: { annotations: { lastModified: '2026-01-12T15:00:58' } } }],
  ['error invalid-icon', { entry: { icons: [{ src: 'https://a.example/i.png', sizes: '48x48' }] } }],
  ['warning unsafe-icon', { entry: { icons: [{ src: 'file:///i.png' }] } }],
  ['error invalid-template', { template: { uriTemplate: 'app://users/{id' } }],
  ['error invalid-template', { template: { uriTemplate: 'app://users/{user-id}' } }],
  ['warning template-without-variable', { template: { uriTemplate: 'app://users/:id' } }],
  ['warning cursor-loop', paged(() => ({ nextCursor: '' }))],
  [
    'warning invalid-cursor-code',
    {
      handlers: {
        'resources/list': ({ cursor }) => ({ resources: [], nextCursor: cursor ? undefined : '2', ...HINTS }),
      },
    },
  ],
  ['error cache-hints', paged(() => ({ ttlMs: -1 }))],
  ['error cache-hints', paged((cursor) => (cursor ? { cacheScope: 'public' } : { nextCursor: '2' }))],
  ['error result-type', paged(() => ({ resultType: undefined }))],
  ['error list-failed', { handlers: { 'resources/list': refuse(-32601) } }],
  ['warning request-failed', { handlers: { 'completion/complete': refuse(-32603) } }],
  ['warning unserved-capability', { handlers: { 'completion/complete': refuse(-32601) } }],
  ['error undeclared-capability', { capabilities: { resources: CAPABILITIES.resources } }],
  ['warning subscription', { era: 'legacy', handlers: { 'resources/subscribe': refuse(-32601) } }],
  ['warning subscription', { capabilities: { ...CAPABILITIES, resources: {} } }],
  [
    'error invalid-completion',
    { handlers: { 'completion/complete': () => ({ completion: { values: Array(101).fill('a') } }) } },
  ],
  ['warning read-failed', { handlers: { 'resources/read': refuse(-32602) } }],
  [
    'error missing-resource-code',
    { handlers: { 'resources/read': ({ uri }) => ({ contents: [{ uri, text: '' }], ...HINTS }) } },
  ],
  [
    'warning missing-resource-code',
    { era: 'legacy', handlers: { 'resources/read': ({ uri }) => ({ contents: [{ uri, text: '' }] }) } },
  ],
  [
    'warning empty-contents',
    { handlers: { 'resources/read': ({ uri }) => (uri === URI ? { contents: [], ...HINTS } : refuse(-32602)()) } },
  ],
  ['error invalid-base64', { item: { text: undefined, blob: 'data:text/plain;base64,QQ==' } }],
  ['warning text-and-blob', { item: { blob: 'QQ==' } }],
  ['warning mime-mismatch', { item: blob('<html>404</html>', 'image/png') }],
  ['warning mime-mismatch', { item: { text: '{"a": 1', mimeType: 'application/json' } }],
  ['warning size-mismatch', { entry: { size: 6 } }],
  ['warning invalid-encoding', { item: blob(Buffer.from('Z\xfcrich', 'latin1'), 'text/plain') }],
  [
    'warning base64-in-text',
    { item: { text: Buffer.concat([HUGE_PNG, HUGE_PNG]).toString('base64'), mimeType: 'image/png' } },
  ],
  ['warning image-too-large', { item: blob(HUGE_PNG, 'image/png') }],
  ['warning uri-mismatch', { item: { uri: 'other://b' } }],
  ['warning hidden-characters', { item: { text: 'a\u202eb' } }],
  ['warning secret', { item: { text: 'DB_PASSWORD=Wq81kLm3zz' } }],
  ['error no-reply', { handlers: { 'resources/read': (_, { hangUp }) => (hangUp(), never()) } }],
  [
    'error invalid-message',
    {
      handlers: {
        'completion/complete': (_, { id, write }) => (
          write(JSON.stringify({ id: `${id}`, result: { resultType: 'complete', completion: { values: [] } } })),
          never()
        ),
      },
    },
  ],
  [
    'error stray-output',
    { handlers: { 'resources/list': (_, { write }) => (write('Listing…'), { resources: [], ...HINTS }) } },
  ],
  [
    'error stray-output',
    { handlers: { 'resources/list': (_, { write }) => (write('{"method":"GET"}'), { resources: [], ...HINTS }) } },
  ],
];

test.each(FAULTS)('finds %s, and nothing else (%#)', async (expected, faults) => {
  expect(await rulesOf(server(faults))).toEqual([expected]);
});

describe('skills', () => {
  const ROOT = 'skill://refunds';
  const files = { [`${ROOT}/SKILL.md`]: skillText('refunds'), [`${ROOT}/a.md`]: 'A' };
  const sound = entryOf(ROOT, files);
  const [main, other] = sound.resources;
  const withFiles = (...resources: object[]) => servingSkills(files, [{ ...sound, resources } as typeof sound]);

  test.each([
    [[], withFiles(main, other)],
    [['error skill-manifest'], withFiles(other)],
    [['error skill-manifest'], withFiles(main, other, other)],
    [['error skill-manifest'], withFiles(main, { ...other, uri: 'skill://other/a.md' })],
    [['error skill-manifest'], withFiles(main, { ...other, digest: 'md5:00' })],
    [['error digest-mismatch', 'warning skill-too-large'], withFiles(main, { ...other, size: 2 ** 25 })],
    [['error skill-method'], servingSkills(files, [sound], { 'skills/get': refuse(-32601) })],
    [['error skill-method'], servingSkills(files, [sound], { 'resources/directory/read': refuse(-32601) })],
  ])('finds %j (%#)', async (expected, script) => {
    expect(await rulesOf(script)).toEqual(expected);
  });
});

test('every rule is tried here, and is in the manual as the table has it', () => {
  const tried = readFileSync(import.meta.filename, 'utf8');
  expect(Object.keys(RULES).filter((rule) => !tried.includes(` ${rule}'`))).toEqual([]);
  const severity = ({ errorFrom }: Rule) =>
    errorFrom
      ?.replace('2024-11-05', '')
      .replace(/^/, 'Error from ')
      .replace(/ from $/, '') ?? 'Warning';
  const rows = readFileSync('docs/authors.md', 'utf8').matchAll(/^\| ((?:Error|Warning).*?) +\| (`.*`)/gm);
  const listed = [...rows].flatMap(([, level, ids]) => ids.split(', ').map((id) => `${id} ${level}`));
  expect(listed.sort()).toEqual(
    Object.entries(RULES)
      .map(([id, rule]) => `\`${id}\` ${severity(rule)}`)
      .sort(),
  );
});

test('does not pass a server whose list it was denied', async () => {
  const intercept: Script['intercept'] = (_, response, message) =>
    message?.method === 'resources/list' && response.writeHead(403).end();
  await expect(problemsOf(server({ wire: 'http', intercept }))).rejects.toMatchObject({ kind: 'denied' });
});

test('reads a stated number, from all over the list', async () => {
  const resources = Array.from({ length: 30 }, (_, index) => ({ uri: `app://r${index}` }));
  const { app, wires } = await appWith({ s: server(paged(() => ({ resources }))) });
  const { session } = await app.registry.find('s');
  const report = await checkServer(session, app.inspector, { reads: 2, signal: NEVER });
  expect(
    wires.s
      .received('resources/read')
      .slice(0, 2)
      .map(({ params }) => params!.uri),
  ).toEqual(['app://r0', 'app://r29']);
  expect(report.coverage).toContain('Read 2 of 30 resources.');
  expect(report.groups).toMatchObject([{ rule: 'missing-field', count: 30 }]);
});

test('shows a server’s words as text, without its secrets', async () => {
  const uri = 'pg://ada:Wq81kLm3zz@db/`[x](command:a)';
  const { app } = await appWith({
    s: server({ entry: { uri, size: '<img src=x> [y](command:b) token=Zq81kLm3zzA9' } }),
  });
  const { session } = await app.registry.find('s');
  const report = await checkServer(session, app.inspector, { signal: NEVER });
  const links = {
    maskUri: (each: string) => session.maskUri(each),
    toResource: () => 'resource:0',
    toWeb: (url: string) => url,
  };
  const { html } = renderMarkdown(reportMarkdown(report, links));
  expect(html).toContain('&lt;img src=x&gt; [y](command:b)');
  expect(html).not.toMatch(/href="command|<img|q81kLm3zz/);
});

test.each([
  ['type', { uri: 'app://docs/page-7.md', mimeType: 'image/png' }],
  ['folder', { uri: 'app://people/7.md' }],
  ['ending', { uri: 'app://docs/page-7.md/history' }],
  ['escape', { uri: 'app://docs/page%207.md' }],
])('reads the one resource of another %s among many, and the verdict says how many it did not read', async (_, odd) => {
  const resources = Array.from({ length: 419 }, (_, i) => ({ uri: `app://docs/page-${i + 100}.md`, name: 'a' }));
  resources[2] = { name: 'odd', ...odd };
  const handlers = {
    'resources/list': () => ({ resources, ...HINTS }),
    'resources/read': ({ uri }) =>
      uri === odd.uri || uri.includes('no-such') ? refuse(-32602)() : { contents: [{ uri, text: 'Words' }], ...HINTS },
  };
  const { app } = await appWith({ s: server({ wire: 'http', handlers }) });
  const report = await checkServer((await app.registry.find('s')).session, app.inspector, { signal: NEVER, reads: 10 });
  expect(report.groups).toMatchObject([{ rule: 'read-failed', problems: [{ uri: odd.uri }] }]);
  expect(verdictOf(report)).toBe('0 errors, 1 warning, with 409 resources not read');
});

test('fails as a whole when every read times out', async () => {
  const intercept = (_, response, message) => message?.method === 'resources/read' && response.writeHead(504).end();
  await expect(problemsOf(server({ wire: 'http', intercept }))).rejects.toMatchObject({ kind: 'timeout' });
});
