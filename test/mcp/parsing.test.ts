import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isFailure } from '../../src/base/failure';
import { EventParser } from '../../src/mcp/transport/events';
import { type Frame, LineSplitter } from '../../src/mcp/transport/framing';
import { identifyReply, parseMessages } from '../../src/mcp/wire/messages';
import { parseResourcePage, parseSuggestions, parseTemplatePage } from '../../src/mcp/wire/pages';
import { parseQuestion } from '../../src/mcp/wire/questions';
import { parseContents, parseInputRequired } from '../../src/mcp/wire/read-results';

fc.configureGlobal({ seed: 20260728, numRuns: 300 });

const line = fc.string({ unit: 'grapheme', maxLength: 30 });
const anything = fc.jsonValue({ maxDepth: 2 });
const chunkSize = fc.integer({ min: 1, max: 40 });
const sloppy = (...keys: string[]) =>
  fc.record(Object.fromEntries(keys.map((key) => [key, anything])), { requiredKeys: [] });

function chunks(text: string, size: number): Buffer[] {
  const bytes = Buffer.from(text);
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) => bytes.subarray(i * size, (i + 1) * size));
}

async function eventsOf(text: string, size: number, limit: number): Promise<Frame[]> {
  const frames: Frame[] = [];
  const parser = new EventParser(
    () => limit,
    (_, data) => frames.push(data),
  );
  await parser.read(new Response(ReadableStream.from(chunks(text, size))));
  return frames;
}

test('lines survive any chunking, and only those over the limit are dropped', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(line), chunkSize, fc.nat(60), async (lines, size, limit) => {
      const frames: Frame[] = [];
      const splitter = new LineSplitter(
        () => limit,
        (frame) => frames.push(frame),
      );
      for (const chunk of chunks(lines.map((text) => `${text}\n`).join(''), size)) await splitter.push(chunk);
      const dropped = [{ head: expect.any(String) }, { head: expect.any(String), tail: expect.any(String) }];
      expect(frames).toEqual(lines.flatMap<unknown>((text) => (Buffer.byteLength(text) > limit ? dropped : [text])));
    }),
  );
});

test('a line of megabytes is whole, and so is the next', async () => {
  const [long, frames] = ['é𝄞x'.repeat(1_000_000), [] as Frame[]];
  const splitter = new LineSplitter(
    () => 2 ** 23,
    (frame) => frames.push(frame),
  );
  for (const chunk of chunks(`${long}\n${long}!\n${long}${long}end\nshort\n`, 65_537)) await splitter.push(chunk);
  expect([frames[0] === long, frames[1] === `${long}!`]).toEqual([true, true]);
  expect(frames.slice(3)).toEqual([
    { head: expect.stringMatching(/^é𝄞x/), tail: expect.stringMatching(/xend$/) },
    'short',
  ]);
});

test('events survive any chunking and any line ending', async () => {
  const events = fc.array(fc.array(line.filter(Boolean), { minLength: 1, maxLength: 3 }));
  await fc.assert(
    fc.asyncProperty(events, chunkSize, fc.constantFrom('\n', '\r\n', '\r'), async (events, size, end) => {
      const text = events.map((lines) => `: alive${end}${lines.map((data) => `data: ${data}${end}`).join('')}${end}`);
      expect(await eventsOf(text.join(''), size, Infinity)).toEqual(events.map((lines) => lines.join('\n')));
    }),
  );
});

test('an event of many short lines is held to the limit too, and the next one arrives', async () => {
  const frames = await eventsOf(`${'data: 0123456789\n'.repeat(100)}\ndata: next\n\n`, 7, 200);
  expect(frames.filter((frame) => typeof frame === 'string')).toEqual(['next']);
  expect(frames).toHaveLength(3);
});

test('the id of a reply is found from its ends, in any order of keys, and never inside the result', () => {
  const order = fc.shuffledSubarray(['jsonrpc', 'id', 'result'] as const, { minLength: 3 });
  fc.assert(
    fc.property(order, fc.nat(), anything, (keys, id, value) => {
      const fields = { jsonrpc: '2.0', id, result: { id: id + 1, value, last: { id: id + 2 } } };
      const text = JSON.stringify(Object.fromEntries(keys.map((key) => [key, fields[key]])));
      expect(identifyReply(text.slice(0, 256), text.slice(-256))).toEqual({ id });
    }),
  );
  expect(identifyReply('{"jsonrpc":"2.0","id":4,"method":"ping"', '}')).toBeUndefined();
});

test('whatever a line holds, only messages come out of it', () => {
  const message = sloppy('jsonrpc', 'id', 'method', 'params', 'result', 'error');
  fc.assert(
    fc.property(
      fc.oneof(
        line,
        fc.json(),
        message.map((value) => JSON.stringify(value)),
      ),
      (text) => {
        for (const parsed of parseMessages(text)) {
          expect(['method', 'result', 'error'].filter((key) => parsed[key] !== undefined)).toHaveLength(1);
        }
      },
    ),
  );
});

test('no hint costs an entry, and every entry is kept or named', async () => {
  const hints = sloppy('name', 'title', 'description', 'mimeType', 'size', 'annotations', 'icons', '_meta');
  const entry = fc
    .tuple(
      line.filter((uri) => /^[^{]+$/.test(uri)),
      hints,
    )
    .map(([uri, rest]) => ({ ...rest, uri, uriTemplate: uri }));
  await fc.assert(
    fc.asyncProperty(fc.array(entry), fc.array(fc.oneof(hints, anything)), async (sound, broken) => {
      const all = [...sound, ...broken];
      const { entries, rejected } = await parseResourcePage({ resources: structuredClone(all) });
      expect(entries.map(({ uri }) => uri)).toEqual(sound.map(({ uri }) => uri));
      expect(rejected).toHaveLength(broken.length);
      for (const { name, size = 0 } of entries) expect([name.length > 0, size >= 0]).toEqual([true, true]);
      expect((await parseTemplatePage({ resourceTemplates: all })).entries).toHaveLength(sound.length);
    }),
  );
});

test('keeps sound hints', async () => {
  const annotations = { audience: ['user', 'robot'], priority: 2, lastModified: '2026-01-02T03:04:05Z' };
  const entry = { uri: 'doc://a', name: 'a', title: 'A', description: 'D', mimeType: 'text/plain', size: 0 };
  expect((await parseResourcePage({ resources: [{ ...entry, _meta: { a: 1 }, icons: null }] })).entries).toEqual([
    { ...entry, _meta: { a: 1 } },
  ]);
  const icons = [{ src: 'data:,', theme: 'dark' }];
  expect(
    (await parseResourcePage({ resources: [{ ...entry, annotations, icons: [null, ...icons] }] })).entries,
  ).toEqual([{ ...entry, icons, annotations: { audience: ['user'], lastModified: Date.UTC(2026, 0, 2, 3, 4, 5) } }]);
});

test('a read keeps every item in its place', () => {
  fc.assert(
    fc.property(fc.array(fc.oneof(anything, sloppy('uri', 'text', 'blob'))), line, (before, blob) => {
      const reply = parseContents({ contents: [...before, { blob, text: null }] });
      expect(reply.type === 'contents' && reply.items[before.length]).toEqual({ blob });
    }),
  );
});

test('any result parses or fails with a Failure', async () => {
  const result = sloppy('resources', 'nextCursor', 'contents', 'completion', 'requestedSchema', 'ttlMs');
  const parser = fc.constantFrom(parseResourcePage, parseContents, parseInputRequired, parseSuggestions, parseQuestion);
  await fc.assert(
    fc.asyncProperty(parser, result, async (parse, value) => {
      try {
        return typeof (await parse(value)) === 'object';
      } catch (error) {
        return isFailure(error, 'upstream');
      }
    }),
  );
});
