// What a server may cost the process that all extensions share. Each test counts; the benchmark has the times.
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { limitRate, Link } from '../../src/mcp/client/link';
import { LineSplitter } from '../../src/mcp/transport/framing';
import { openStdio } from '../../src/mcp/transport/stdio';
import { hasMoreValues, parseMessages } from '../../src/mcp/wire/messages';
import { parseResourcePage, parseSuggestions } from '../../src/mcp/wire/pages';
import { parseQuestion } from '../../src/mcp/wire/questions';
import { parseInputRequired } from '../../src/mcp/wire/read-results';
import { SEED } from '../support/contents';
import { EVERY_WIRE, never } from '../support/wire-server';
import {
  connectTo,
  node,
  preloaded,
  readText,
  serveAndConnect,
  signal,
  stopClock,
  testOptions,
} from '../mcp/connecting';

test('other work runs between the lines of one chunk', async () => {
  let lines = 0;
  const slowly = () => {
    lines++;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
  };
  const pushed = new LineSplitter(() => 100, slowly).push(Buffer.from('y\n'.repeat(50)));
  await new Promise(setImmediate);
  expect(lines).toBeLessThan(10);
  await pushed;
  expect(lines).toBe(50);
});

test('the log takes so many lines in a while, and counts the rest', () => {
  stopClock();
  const logged: string[] = [];
  const log = limitRate((line) => logged.push(line));
  for (let line = 0; line < 2000; line++) log('noise');
  vi.advanceTimersByTime(5000);
  log('later');
  expect(logged.slice(499)).toEqual(['noise', 'The server writes too fast: 1,500 lines left out.', 'later']);
});

test.each([
  ['stdout', 'y'],
  ['stdout', '{"level":30,"msg":"working"}'],
  ['stderr', 'y'],
])('a flood on %s of %s is logged in part, and the reply behind it arrives', async (pipe, line) => {
  const options = testOptions();
  const launch = await preloaded(`process.${pipe}.write('${line}\\n'.repeat(50000));`);
  stopClock();
  expect(await readText(await connectTo(launch, options), 'doc://a')).toBe('A');
  await vi.waitUntil(() => options.logged.length >= 500, { timeout: 20_000, interval: 1 });
  const kept = options.logged.filter((each) => each.endsWith(line));
  expect(kept.length).toBeGreaterThan(490);
  expect(kept.length).toBeLessThanOrEqual(500);
});

test('a server that pings and never reads is answered only until its pipe is full', async () => {
  const pings = `process.stdout.write('{"id":1,"method":"ping"}\\n'.repeat(50000) + '{"method":"done"}\\n');`;
  const launch = node('-e', `${pings} setTimeout(() => {}, 60000)`);
  let answered = 0;
  const onMessage = (direction) => direction === 'sent' && answered++;
  const link = new Link((host) => openStdio(launch, host), { ...testOptions(), onMessage });
  await new Promise((done) => (link.onNotification = done));
  await link.end();
  expect(answered).toBeGreaterThan(0);
  expect(answered).toBeLessThan(25_000);
});

test('values are counted outside strings only', () => {
  const count = (value: unknown): number => {
    if (typeof value !== 'object' || value === null) return 0;
    const members = Object.values(value);
    return members.reduce((sum: number, member) => sum + count(member), Math.max(1, members.length));
  };
  const tricky = fc.string({ unit: fc.constantFrom('"', '\\', ',', '{', '[', 'a') });
  fc.assert(
    fc.property(fc.array(fc.oneof(tricky, fc.jsonValue(), fc.dictionary(tricky, tricky))), (value) => {
      const json = JSON.stringify(value);
      expect([hasMoreValues(json, count(value) - 1), hasMoreValues(json, count(value))]).toEqual([true, false]);
    }),
    SEED,
  );
});

test('too many values are refused before they are parsed', () => {
  // A parser would find that it breaks off, and give no message.
  const unfinished = (count: number) => `{"id":1,"result":{"contents":[${'0,'.repeat(count)}`;
  expect(parseMessages(unfinished(400_000))).toEqual([]);
  expect(() => parseMessages(unfinished(600_000))).toThrow('500,000 JSON values');
});

describe.each(EVERY_WIRE.filter(({ era, wire }) => era === 'legacy' && wire !== 'socket'))('over $wire', (wire) => {
  test('a reply of too many values fails alone', async () => {
    const { connection, options } = await serveAndConnect({
      ...wire,
      handlers: {
        'resources/read': ({ uri }) => ({
          contents: uri === 'many' ? Array(300_000).fill({}) : [{ text: ',{['.repeat(300_000) }],
        }),
        'resources/list': (_, { id, write }) => (
          write(`{"result":{"resources":[${'0,'.repeat(600_000)}0]},"id":${id}}`),
          never()
        ),
      },
    });
    options.settings.maxResponseBytes = 2 ** 22;
    const tooMany = { kind: 'too-large', needs: undefined, message: expect.stringContaining('500,000 JSON values') };
    await expect(readText(connection, 'many')).rejects.toMatchObject(tooMany);
    await expect(connection.listResources(undefined, signal)).rejects.toMatchObject(tooMany);
    expect(await readText(connection, 'text')).toHaveLength(900_000);
  });

  test('one page may hold a long list', async () => {
    const resources = Array.from({ length: 200_000 }, (_, i) => ({ uri: `x://${i}`, name: 'a' }));
    const { connection, options } = await serveAndConnect({
      ...wire,
      handlers: { 'resources/list': () => ({ resources }) },
    });
    options.settings.maxResponseBytes = 2 ** 24;
    const { entries, size } = await connection.listResources(undefined, signal);
    expect(entries).toHaveLength(200_000);
    expect(size).toBeGreaterThan(JSON.stringify(resources).length);
  });
});

test('only the first broken entries are named, and only the first suggestions are taken', async () => {
  const { rejected, unnamedRejects } = await parseResourcePage({ resources: Array(5000).fill({}) });
  expect([rejected.length, unnamedRejects]).toEqual([20, 4980]);
  const { values, hasMore } = parseSuggestions({ completion: { values: Array(5000).fill('a'), hasMore: false } });
  expect([values.length, hasMore]).toEqual([1000, true]);
});

test('a server cannot ask for everything at once', () => {
  const many = (value: object) => Object.fromEntries(Array.from({ length: 101 }, (_, i) => [`k${i}`, value]));
  expect(() => parseQuestion({ requestedSchema: { properties: many({ type: 'string' }) } })).toThrow('more than 100');
  const inputRequests = many({ method: 'elicitation/create', params: { requestedSchema: {} } });
  expect(() => parseInputRequired({ resultType: 'input_required', inputRequests })).toThrow('more than 100');
});

test('only the first fields of a result or of parameters go on to be checked', () => {
  const fields = Object.fromEntries(Array.from({ length: 5000 }, (_, i) => [`k${i}`, 0]));
  const [reply, request] = parseMessages(
    JSON.stringify([
      { id: 1, result: fields },
      { method: 'ping', params: fields },
    ]),
  );
  expect([reply.result.k999, reply.result.k1000, request.params.k999, request.params.k1000]).toEqual([
    0,
    undefined,
    0,
    undefined,
  ]);
});
