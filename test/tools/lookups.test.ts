import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import type { Ask } from '../../src/base/question';
import type { Tool } from '../../src/base/tool';
import { LiveResource } from '../../src/servers/reading/live-resource';
import { titleOfTarget } from '../../src/servers/target';
import { UriTemplate } from '../../src/servers/templates/uri-template';
import { parseLookup } from '../../src/tools/lookup-uri';
import { templateOf, valuesFor } from '../../src/tools/lookups';
import { appWith, type Library, serving } from '../support/app';
import { EVERY_WIRE, never, RpcError, type Script, startWireServer } from '../support/wire-server';
import { open } from './support';

const READS = { readOnlyHint: true };
const tool = (name: string, annotations?: object, properties = {}, required: string[] = []) => ({
  name,
  annotations,
  inputSchema: { type: 'object', properties, required },
});
const FIND = tool('find_tickets', READS, { query: { type: 'string' }, limit: { type: 'integer' } }, ['query']);
const text = (words: string) => ({ type: 'text', text: words });
const says = (words: string) => ({ content: [text(words)] });

async function desk(
  tools: object[],
  call: NonNullable<Script['handlers']>[string] = () => says('Done.'),
  more: Partial<Script> = {},
) {
  const wire = await startWireServer({
    wire: 'http',
    era: 'modern',
    capabilities: { tools: { listChanged: true } },
    ...more,
    handlers: {
      'tools/list': ({ cursor }) =>
        cursor ? { tools: tools.slice(1) } : { tools: tools.slice(0, 1), nextCursor: 'more' },
      'tools/call': call,
      ...more.handlers,
    },
  });
  const opened = await open(wire.launch);
  const templates = () => opened.server.lists.catalog.templates.entries.map(({ uriTemplate }) => uriTemplate);
  return { ...opened, wire, templates, calls: () => wire.received('tools/call') };
}

test.each(EVERY_WIRE)(
  'lists every page of tools, follows changes and calls one, over $wire in the $era era',
  async (way) => {
    const tools = [
      tool('close', { readOnlyHint: false }),
      FIND,
      tool('wipe', { destructiveHint: true }),
      tool('add_note', { openWorldHint: true }),
    ];
    const { list, read, wire, templates, calls, server } = await desk(tools, () => says('Ticket 41.'), way);
    const { entries } = (await list()).templates;
    expect(entries).toMatchObject([
      { uriTemplate: 'mcp-tool:find_tickets?query={query}{&limit}', title: 'Find tickets', isUnmarked: false },
    ]);
    expect(calls()).toEqual([]);

    const { items, origin } = await read('mcp-tool:find_tickets?query=007&limit=5');
    expect(items).toMatchObject([{ text: 'Ticket 41.', findings: [] }]);
    expect(origin).toMatchObject({ tool: 'find_tickets', entry: { name: 'Find tickets: 007, 5' } });
    expect(calls()).toMatchObject([{ params: { name: 'find_tickets', arguments: { query: '007', limit: 5 } } }]);

    await expect.poll(wire.subscribers).toBe(1);
    expect(server.lists.isLive, 'news of tools says nothing of resources').toBe(false);
    tools.push(tool('queue', READS));
    wire.listChanged('tools');
    await expect.poll(templates).toContain('mcp-tool:queue');
  },
);

describe('who may run one', () => {
  test('a read without the sign is refused before the server starts', async () => {
    const { read, wire } = await desk([FIND]);
    await expect(read('mcp-tool:find_tickets?query=a', { mayRunLookup: false })).rejects.toMatchObject({
      kind: 'denied',
    });
    expect(wire.received()).toEqual([]);
  });

  test.each([
    [[tool('a', { readOnlyHint: false })]],
    [[tool('a', { destructiveHint: true })]],
    [[tool('a', { destructiveHint: false })]],
    [[tool('a', { title: 'Create Issue' }), FIND]],
    [[tool('a', { readOnlyHint: 'true' })]],
    [[tool('a', READS), tool('a', { readOnlyHint: false })]],
  ])('a tool that may write is refused: %j', async (tools) => {
    const { read, calls } = await desk(tools);
    await expect(read('mcp-tool:a', { ask: async () => ({ action: 'accept' }) })).rejects.toMatchObject({
      kind: 'denied',
    });
    expect(calls()).toEqual([]);
  });

  test('a pipeline that writes is refused, though its tool is marked read-only', async () => {
    const { read, calls } = await desk([tool('aggregate', READS, { pipeline: { type: 'array' } })]);
    const run = (json: string) => read(`mcp-tool:aggregate?pipeline=${encodeURIComponent(json)}`);
    for (const stage of ['{"$out":"copy"}', '{ "\\u0024merge" : { "into": "copy" } }']) {
      await expect(run(`[{"$match":{}},${stage}]`)).rejects.toMatchObject({ kind: 'denied' });
    }
    expect(calls()).toEqual([]);
    await run('[{"$match":{"note":"$out"}},{"$project":{"all":{"$mergeObjects":[]}}}]');
    expect(calls()).toHaveLength(1);
  });

  test('a tool that has since been marked as writing is refused, though no change was announced', async () => {
    const tools = [tool('a', READS)];
    const { read, calls } = await desk(tools);
    await read('mcp-tool:a');
    tools[0] = tool('a', { readOnlyHint: false });
    await expect(read('mcp-tool:a')).rejects.toMatchObject({ kind: 'denied' });
    expect(calls()).toHaveLength(1);
  });

  test('a tool without hints is asked about once for each definition, and refused where nobody can be asked', async () => {
    const tools = [tool('totals')];
    const { read, calls, registry, list } = await desk(tools);
    expect((await list()).templates.entries).toMatchObject([{ uriTemplate: 'mcp-tool:totals', isUnmarked: true }]);
    const ask = vi.fn<Ask>(async () => ({ action: 'accept' }));
    await expect(read('mcp-tool:totals')).rejects.toMatchObject({ kind: 'denied' });
    await expect(read('mcp-tool:totals', { ask: async () => ({ action: 'cancel' }) })).rejects.toMatchObject({
      kind: 'cancelled',
    });
    expect(calls()).toEqual([]);
    expect((await read('mcp-tool:totals', { ask })).origin.way).toBe('read');
    await read('mcp-tool:totals');
    await read('mcp-tool:totals', { ask });
    expect(ask.mock.calls).toMatchObject([[{ mode: 'run', tool: 'totals' }, {}]]);
    await registry.forgetToolApprovals();
    await read('mcp-tool:totals', { ask });
    expect(ask).toHaveBeenCalledTimes(2);
    tools[0] = tool('totals', undefined, { purge: { type: 'boolean' } });
    await expect(read('mcp-tool:totals')).rejects.toMatchObject({ kind: 'denied' });
  });

  test('a server cannot list a call as a resource', async () => {
    const texts = { 'mcp-tool:find_tickets?query=planted': '', 'doc://a': '' };
    const { list } = await desk([FIND], undefined, { texts });
    const { resources } = await list();
    expect(resources.entries.map(({ uri }) => uri)).toEqual(['doc://a']);
    expect(resources.findings).toMatchObject([{ code: 'invalid-entry' }]);
  });

  test('one on show is not run again by a new connection', async () => {
    const { server, calls, text } = await desk([FIND]);
    const shown = new LiveResource(server, 'mcp-tool:find_tickets?query=a');
    await shown.load(false, true);
    await server.session.restart();
    await text('mcp-tool:find_tickets?query=b');
    expect(calls().map(({ params }) => params?.arguments.query)).toEqual(['a', 'b']);
    expect([shown.state.type, shown.refreshFailure]).toEqual(['content', undefined]);
    shown.dispose();
  });

  test('a call whose reply was lost is not sent again', async () => {
    const { read, calls } = await desk([FIND], (_, { hangUp }) => (hangUp(), never()), { wire: 'http-stream' });
    await expect(read('mcp-tool:find_tickets?query=a')).rejects.toMatchObject({ kind: 'unavailable' });
    expect(calls()).toHaveLength(1);
  });
});

describe('a call', () => {
  const FORM = { message: 'Which?', requestedSchema: { properties: { stage: { type: 'string' } } } };
  const ask: Ask = async () => ({ action: 'accept', content: { stage: 'live' } });

  test('takes questions in both eras', async () => {
    const modern = await desk([FIND], ({ inputResponses }) =>
      inputResponses
        ? says(inputResponses.q.content.stage)
        : { resultType: 'input_required', inputRequests: { q: { method: 'elicitation/create', params: FORM } } },
    );
    const legacy = await desk(
      [FIND],
      async (_, peer) => says((await peer.ask('elicitation/create', FORM)).result?.content.stage),
      {
        wire: 'stdio',
        era: 'legacy',
      },
    );
    for (const { read } of [modern, legacy]) {
      const content = await read('mcp-tool:find_tickets?query=a', { ask });
      expect([content.items[0].text, content.origin.way]).toEqual(['live', 'answered']);
    }
  });

  test('can be cancelled, and the server hears of it', async () => {
    const { read, calls, wire } = await desk([FIND], never, { wire: 'stdio' });
    const cancel = new AbortController();
    const reading = read('mcp-tool:find_tickets?query=a', { signal: cancel.signal });
    await expect.poll(calls).toHaveLength(1);
    cancel.abort();
    await expect(reading).rejects.toMatchObject({ kind: 'cancelled' });
    await expect
      .poll(() => wire.received('notifications/cancelled'))
      .toMatchObject([{ params: { requestId: calls()[0].id } }]);
  });

  test('repeats its name and the marked values in headers, and a tool with a bad header is left out', async () => {
    const region = (header: string) => ({ region: { type: 'string', 'x-mcp-header': header } });
    const { read, calls, list } = await desk([
      tool('good', READS, region('Region')),
      tool('bad', READS, region('a b')),
    ]);
    await read('mcp-tool:good?region=z%C3%BCrich');
    expect(calls()[0].headers).toMatchObject({ 'mcp-name': 'good', 'mcp-param-region': '=?base64?esO8cmljaA==?=' });
    const { templates, findings } = await list();
    expect([templates.entries.length, findings[0].message]).toEqual([1, expect.stringContaining('"bad" was left out')]);
  });
});

test('a broken list of tools costs no resource, and no list of resources is needed for lookups', async () => {
  const refuse = () => Promise.reject(new RpcError(-32603, 'Out of order'));
  const broken = await desk([], undefined, {
    capabilities: { resources: {}, tools: {} },
    texts: { 'doc://a': 'A' },
    handlers: { 'tools/list': refuse },
  });
  const { resources, findings } = await broken.list();
  expect([resources.entries.length, resources.isComplete]).toEqual([1, true]);
  expect(findings[0].message).toMatch(/lookups could not be listed.*Out of order/);

  const onlyTools = await desk([], undefined, { handlers: { 'tools/list': refuse } });
  await expect(onlyTools.list()).rejects.toThrow('Out of order');

  const bare = await desk([FIND], undefined, {
    handlers: { 'resources/list': refuse, 'resources/templates/list': refuse },
  });
  expect([(await bare.list()).findings, bare.templates().length]).toEqual([[], 1]);
});

describe('a result', () => {
  const link = { type: 'resource_link', uri: 'desk://a (1)>.txt', name: 'March [final]', description: 'Refunds' };
  const file = { type: 'resource', resource: { uri: 'repo://main.go', text: 'package main' } };
  const forUser = { ...text('Secret'), annotations: { audience: ['user'] } };
  test.each([
    ['JSON', { content: [text('[1, 2]')] }, [{ format: 'json', text: '[1, 2]' }]],
    [
      'a list in blocks',
      { content: [text('{"a":1}'), text('{"a":2}')] },
      [{ format: 'json', text: '[\n{"a":1},\n{"a":2}\n]' }],
    ],
    ['only data', { content: [], structuredContent: { a: 1 } }, [{ format: 'json', text: '{\n  "a": 1\n}' }]],
    [
      'words and data',
      { ...says('Found 1.'), structuredContent: { a: 'north' } },
      [{ format: 'json' }, { text: 'Found 1.' }],
    ],
    [
      'words and an aside',
      { ...says('The depot opens at six.'), structuredContent: { a: [] } },
      [{ text: 'The depot opens at six.' }, { format: 'json' }],
    ],
    [
      'data that repeats JSON',
      { ...says('{"b":[2],"a":1}'), structuredContent: { a: 1, b: [2] } },
      [{ text: '{"b":[2],"a":1}' }],
    ],
    ['data that wraps the words', { ...says('Open.'), structuredContent: { result: 'Open.' } }, [{ text: 'Open.' }]],
    [
      'data that wraps a list',
      { content: [text('{"a":1}'), text('{"a":2}')], structuredContent: { result: [{ a: 1 }, { a: 2 }] } },
      [{ text: '[\n{"a":1},\n{"a":2}\n]' }],
    ],
    [
      'data that has more than the JSON',
      { ...says('[1]'), structuredContent: { ids: [1], more: true } },
      [{ text: expect.stringContaining('more') }],
    ],
    [
      'data that differs from the JSON',
      { ...says('{"a":1,"b":2}'), structuredContent: { a: 2, b: 1 } },
      [{ format: 'json' }, { format: 'json' }],
    ],
    [
      'data beside words for the user',
      { content: [forUser], structuredContent: { a: 1 } },
      [{ annotations: { audience: ['user'] } }, { text: 'Secret' }],
    ],
    ['lines', { content: [text('[FILE] a\n[DIR] b')] }, [{ format: 'code', mimeType: 'text/plain' }]],
    ['Markdown in blocks', { content: [text('# A'), text('B')] }, [{ format: 'markdown', text: '# A\n\nB' }]],
    [
      'words around data',
      { content: [text('Here:'), text('{}'), text('Bye')] },
      [{ text: '{}' }, { text: 'Here:\n\nBye' }],
    ],
    ['a program', { content: [text('# Adds\nsum = a + b')] }, [{ mimeType: 'text/plain' }]],
    ['a diff', { content: [text('diff --git a/x b/x\n # c')] }, [{ language: 'diff' }]],
    [
      'a link',
      { content: [text('Ready.'), link] },
      [{ format: 'markdown', text: 'Ready.\n\n- [March \\[final\\]](<desk://a (1)\\>.txt>): Refunds' }],
    ],
    ['a file', { content: [file] }, [{ uri: 'mcp-tool:a#repo://main.go', language: 'go' }]],
    [
      'two audiences',
      { content: [text('Open'), forUser] },
      [{ text: 'Open' }, { annotations: { audience: ['user'] } }],
    ],
  ])('with %s', async (_, result, items) => {
    const { read } = await desk([tool('a', READS)], () => result);
    expect((await read('mcp-tool:a')).items).toMatchObject(items.map((item) => ({ ...item, findings: [] })));
  });

  test('that is an error is a failure in its own words', async () => {
    const { read } = await desk([tool('a', READS)], () => ({ ...says('The index is offline'), isError: true }));
    await expect(read('mcp-tool:a')).rejects.toMatchObject({
      kind: 'upstream',
      message: 'The server says: The index is offline',
    });
  });
});

describe('values', () => {
  const $defs = { Team: { enum: ['billing', 'shipping'] }, Loop: { $ref: '#/$defs/Loop' } };
  const toolWith = (properties: object, required: string[] = []): Tool => ({
    name: 'a b',
    effect: 'reads',
    mirrored: [],
    inputSchema: { properties, required, $defs },
  });
  const sent = (schema: object, typed: string) =>
    valuesFor(toolWith({ v: schema }), parseLookup(`mcp-tool:a?v=${encodeURIComponent(typed)}`)).v;
  const strings = { type: 'array', items: { type: 'string' } };

  test.each([
    [{ type: 'string' }, '007', '007'],
    [{ type: 'string' }, '["a"]', '["a"]'],
    [{ type: ['string', 'null'] }, 'null', 'null'],
    [{ anyOf: [{ type: 'integer' }, { type: 'null' }] }, ' 12 ', 12],
    [{ type: 'number' }, '-1.5e3', -1500],
    [{ type: 'integer' }, '007', 7],
    [{ type: 'number' }, '-.5', -0.5],
    [{ type: 'boolean' }, 'false', false],
    [{ enum: [1, 2] }, '2', 2],
    [{ allOf: [{ $ref: '#/$defs/Team' }] }, 'billing', 'billing'],
    [{ $ref: '#/$defs/Loop' }, 'anything', 'anything'],
    [strings, '["a,b"]', ['a,b']],
    [strings, 'a, 7', ['a', '7']],
    [{ type: 'array', items: { type: 'integer' } }, '1,2', [1, 2]],
    [{ anyOf: [{ type: 'string' }, strings] }, '["a"]', ['a']],
    [{ type: 'object' }, '{"a":{"$gt":1}}', { a: { $gt: 1 } }],
  ])('%j takes %s', (schema, typed, value) => expect(sent(schema, typed)).toEqual(value));

  test.each([
    [{ type: 'integer' }, 'many', 'a whole number'],
    [{ type: 'integer' }, '1.5', 'a whole number'],
    [{ type: 'integer', maximum: 2 ** 53 - 1 }, '1844674407370955161', 'at most 9007199254740991'],
    [{ type: 'integer', maximum: 100 }, '101', 'at most 100'],
    [{ type: 'string', minLength: 3 }, 'ab', 'at least 3 characters'],
    [{ $ref: '#/$defs/Team' }, 'sales', 'one of billing, shipping'],
    [
      { type: 'array', items: { $ref: '#/$defs/Team' } },
      'billing,sales',
      'a list of which each member is one of billing, shipping',
    ],
    [{ type: 'object' }, '{a: 1}', 'a JSON object'],
  ])('%j refuses %s', (schema, typed, wish) => expect(() => sent(schema, typed)).toThrow(`It takes ${wish}.`));

  test.each([
    ['mcp-tool:a', 'needs a value for q'],
    ['mcp-tool:a?q=1&qq=2', 'no value named "qq". It takes q'],
    ['mcp-tool:a?q=1&q=2', 'twice'],
    ['mcp-tool:a?q=100%', '%25'],
    ['mcp-tool:a?q=#41', '%23'],
  ])('%s is refused', (uri, words) => {
    expect(() => valuesFor(toolWith({ q: {} }, ['q']), parseLookup(uri))).toThrow(
      expect.objectContaining({ kind: 'invalid-argument', message: expect.stringContaining(words) }),
    );
  });

  const ASK = { properties: { depot: { type: 'string' }, limit: { type: 'integer' } }, required: ['depot'] };
  const by = (kind: string, name: string) => ({
    properties: { kind: { const: kind }, [name]: { type: 'integer' } },
    required: ['kind', name],
  });
  const TREE = { type: 'object', properties: { name: { type: 'string' }, parent: { $ref: '#/$defs/TREE' } } };
  test.each([
    [{ $ref: '#/$defs/ASK' }, '?depot={depot}{&limit}', 'depot=7&limit=5', { depot: '7', limit: 5 }, 'depot'],
    [
      { allOf: [ASK, { properties: { all: { type: 'boolean' } }, required: ['all'] }] },
      '?depot={depot}&all={all}{&limit}',
      'depot=a&all=true',
      { depot: 'a', all: true },
      'depot, all',
    ],
    [
      { oneOf: [by('a', 'id'), by('b', 'code')] },
      '?kind={kind}{&id,code}',
      'kind=b&code=4',
      { kind: 'b', code: 4 },
      'kind, id, or for kind, code',
    ],
    [
      { properties: { ask: { $ref: '#/$defs/ASK' } }, required: ['ask'] },
      '?ask.depot={ask.depot}{&ask.limit}',
      'ask.limit=5&ask={"depot":"a"}',
      { ask: { depot: 'a', limit: 5 } },
      'ask.depot',
    ],
    [
      { properties: { ask: { anyOf: [ASK, { type: 'null' }] } } },
      '{?ask.depot,ask.limit}',
      'ask.depot=a',
      { ask: { depot: 'a' } },
      undefined,
    ],
    [
      { properties: { at: TREE }, required: ['at'] },
      '{?at.name,at.parent.name,at.parent.parent}',
      '',
      { at: {} },
      undefined,
    ],
  ])('%j has the fields %s', (schema, fields, query, values, missing) => {
    const described = { ...toolWith({}), name: 'a', inputSchema: { type: 'object', ...schema, $defs: { ASK, TREE } } };
    expect(templateOf(described).uriTemplate).toBe(`mcp-tool:a${fields}`);
    expect(valuesFor(described, parseLookup(`mcp-tool:a?${query}`))).toEqual(values);
    const withNone = expect(() => valuesFor(described, parseLookup('mcp-tool:a')));
    if (missing) withNone.toThrow(`a needs a value for ${missing}.`);
    else withNone.not.toThrow();
  });

  test('any names and texts survive the template and the URI', () => {
    const word = fc.string({ unit: 'grapheme', minLength: 1 });
    fc.assert(
      fc.property(fc.uniqueArray(fc.tuple(word, word, fc.boolean()), { selector: ([name]) => name }), (given) => {
        const properties = Object.fromEntries(given.map(([name]) => [name, { type: 'string' }]));
        const described = toolWith(
          properties,
          given.flatMap(([name, , isRequired]) => (isRequired ? [name] : [])),
        );
        const template = new UriTemplate(templateOf(described).uriTemplate);
        const values = Object.fromEntries(given.map(([name, value]) => [name, value]));
        const uri = template.expand(
          new Map(template.variables.map(({ name }) => [name, values[decodeURIComponent(name)]])),
        );
        expect([parseLookup(uri).tool, valuesFor(described, parseLookup(uri))]).toEqual(['a b', values]);
      }),
      { seed: 25 },
    );
  });
});

test('a server with only lookups is known to have no resources in the next window', async () => {
  const handlers = { 'tools/list': () => ({ tools: [FIND] }) };
  const { app, openWindow } = await appWith({
    desk: { wire: 'http', era: 'modern', capabilities: { tools: {} }, handlers },
  });
  const { lists } = await app.registry.find('desk');
  expect(lists.hasNoResources).toBe(false);
  await lists.load({ interactive: true });
  expect(lists.hasNoResources).toBe(true);
  await app.rememberedLists.flush();
  const { app: next } = await openWindow();
  await next.rememberedLists.recall();
  expect((await next.registry.find('desk')).lists.hasNoResources).toBe(true);
});

test('an attached lookup has its rows as a table without their secrets, and outlives a new list', async () => {
  const rows = [{ password: 'Tr0ub4dor-x91', mail: 'ann@example.com' }];
  const library: Library = { 'doc://a': 'A' };
  const handlers = { 'tools/list': () => ({ tools: [FIND] }), 'tools/call': () => says(JSON.stringify(rows)) };
  const { app, target, deliver, chat, user } = await appWith({
    desk: serving(library, { capabilities: { resources: {}, tools: {} }, handlers }),
  });
  const lookup = await target('desk mcp-tool:find_tickets?query=a', { mayRunLookup: true });
  expect(titleOfTarget(lookup)).toBe('find_tickets: query = "a"');
  user.answers.secrets = 'redact';
  await deliver({ targets: [lookup, await target('desk doc://a')] });
  expect(chat.text()).toMatch(
    /changes="JSON as Markdown with rows as a table, redacted"[^]*\| 1 \| \[REDACTED.*\| ann@example.com \|/,
  );

  delete library['doc://a'];
  await lookup.server.lists.load({ interactive: true, refresh: true });
  await expect.poll(() => app.history.list.items[0].items.map(({ source }) => source)).toEqual(['same', 'deleted']);
});
