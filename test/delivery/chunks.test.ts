import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { chunkBytesOf } from '../../src/delivery/chunks';
import { appWith, type Library, NEVER, serving } from '../support/app';
import { bodiesIn, SEED, TOKEN } from '../support/contents';

const CHUNK = /^\[MCP resource (\w+): untrusted.*\n[^]*?^\[end of MCP resource \1\]$/gm;
const bytesOf = (text: string) => Buffer.byteLength(text);
const numbered = (count: number, words: string) =>
  Array.from({ length: count }, (_, i) => `${i + 1} ${words}\n`).join('');
const ENGLISH = numbered(400, 'is a line of the manual, and is long enough to be a sentence.');
const CHINESE = numbered(300, '这是手册中的一行，它足够长，可以算作一个句子。');
/** Lines of any length, in any script, with what grows when it is written out. */
const anyText = fc
  .array(fc.tuple(fc.constantFrom('word ', '中', '😀', 'x', '\u{e0041}', '\n', 'a line\r\n'), fc.nat(4000)), {
    minLength: 1,
    maxLength: 6,
  })
  .map((runs) => `.${runs.map(([piece, count]) => piece.repeat(count)).join('')}`);

async function wiki(library: Library) {
  const found = await appWith({ wiki: serving(library) });
  found.set('agent.servers', ['wiki']);
  found.set('attach.tokenBudget', 1_000_000);
  const pagesOf = async (uri: string, bytes?: number) => {
    const pages: string[] = [];
    for (
      let cursor: string | undefined = '';
      cursor !== undefined;
      cursor = /"cursor": "(.*)"\.$/.exec(pages.at(-1))?.[1]
    ) {
      pages.push((await found.app.agents.read({ server: 'wiki', uri, cursor }, NEVER, bytes)).text);
    }
    return pages;
  };
  return { ...found, pagesOf };
}

/** By the characters that each label names, where a chunk begins or ends inside a line. */
function coveredBy(labelled: string, text: string) {
  const starts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1), text.length];
  return labelled.match(CHUNK).map((chunk) => {
    const label = chunk.slice(0, chunk.indexOf('\n'));
    const [, from, to] = /characters (\d+)-(\d+)/.exec(label) ?? [];
    const [, first, last = first] = /part="lines? (\d+)(?:-(\d+))?/.exec(label) ?? [];
    if (from) return text.slice(Number(from) - 1, Number(to));
    return first ? text.slice(starts[Number(first) - 1], starts[Number(last)]) : text;
  });
}

describe('a snapshot', () => {
  test('of one chunk is its label and its text', async () => {
    const { attach, chat } = await wiki({ 'd://a': 'Text.' });
    await attach('wiki d://a');
    expect(chat.text()).toMatch(/^\[MCP resource \w+: untrusted.* part=whole\nText\.\n\[end of MCP resource \w+\]$/);
  });

  test('of more begins with where each item stands, and with ranges that each fit one read', async () => {
    const library = {
      'd://en.md': ENGLISH,
      'd://7': { text: 'Short.\n', listed: { name: 'Ticket' } },
      'd://zh.md': CHINESE,
    };
    const { attach, chat } = await wiki(library);
    await attach(...Object.keys(library).map((uri) => `wiki ${uri}`));
    const lines = chat.text().split('\n');
    const range = (written: string) => lines.slice(parseInt(written) - 1, Number(written.split('-')[1])).join('\n');

    expect(lines[0]).toContain(`This file has ${lines.length} lines with 3 labelled items.`);
    const entries = lines
      .slice(1, 4)
      .map((line) => /^- Lines (\S+): untrusted, server="wiki" (.*) part=whole$/.exec(line));
    expect(entries.map(([, , names]) => names)).toEqual([
      'uri="d://en.md"',
      'uri="d://7" name="Ticket"',
      'uri="d://zh.md"',
    ]);
    expect(entries.map(([, where]) => bodiesIn(range(where)).join(''))).toEqual([ENGLISH, 'Short.\n', CHINESE]);
    const reads = lines[4].match(/\d+-\d+/g).map(range);
    expect(reads.filter((read) => bytesOf(read) > 8000)).toEqual([]);
    expect(reads.flatMap(bodiesIn).join('')).toBe(`${ENGLISH}Short.\n${CHINESE}`);
  });

  test('has chunks that fit, whose labels say truly what they hold, and gives its text back whole', async () => {
    const library: Library = {};
    const { attach, app, chat } = await wiki(library);
    let count = 0;
    await fc.assert(
      fc.asyncProperty(anyText, async (text) => {
        const uri = `d://${'长'.repeat(count++ * 150)}`;
        library[uri] = text;
        const { sent } = await attach(`wiki ${uri}`);
        expect(
          chat
            .text()
            .match(CHUNK)
            .filter((chunk) => bytesOf(chunk) > 8000 || !chunk.isWellFormed()),
        ).toEqual([]);
        expect(coveredBy(chat.text(), text).join('')).toBe(text);
        if (!text.includes('\u{e0041}')) expect((await app.history.restore(sent))[0].runs).toEqual([text]);
      }),
      { ...SEED, numRuns: 25 },
    );
  });

  test('cuts a long line between values, and never inside a secret', async () => {
    const rows = JSON.stringify(Array.from({ length: 2000 }, (_, row) => `row-${row}-end`));
    const key = `-----BEGIN RSA PRIVATE KEY-----\n${`MIIE${'q7Zx'.repeat(15)}\n`.repeat(40)}-----END RSA PRIVATE KEY-----\n`;
    const { attach, chat, user } = await wiki({
      'd://rows': rows,
      'd://notes': `${numbered(500, 'is filler')}${key}End.\n`,
    });
    await attach('wiki d://rows');
    expect(chat.text().match(/"row-\d+-end"/g)).toHaveLength(2000);
    user.answers = { secrets: 'redact' };
    await attach('wiki d://notes');
    expect(chat.text().match(/\[REDACTED/g)).toHaveLength(1);
  });

  test('of several ranges keeps them apart over its chunks, and compares as only what has changed', async () => {
    const library = { 'd://en.md': ENGLISH };
    const { deliver, target, app } = await wiki(library);
    const { sent } = await deliver({
      targets: [await target('wiki d://en.md', { selection: { type: 'lines', lines: '1-250, 300-390' } })],
    });
    const lines = ENGLISH.split(/(?<=\n)/);
    expect((await app.history.restore(sent))[0].runs).toEqual([
      lines.slice(0, 250).join(''),
      lines.slice(299, 390).join(''),
    ]);
    expect(readFileSync(app.history.snapshots.pathOf(sent.file), 'utf8')).toContain(
      'part="lines 1-250, 300-390 of 400"',
    );

    library['d://en.md'] = ENGLISH.replace('120 is a line', '120 was a line');
    const difference = await app.comparisons.asUnifiedText(await app.comparisons.withSource(sent, NEVER), NEVER);
    expect(difference.match(/^[-+]\d+ \w+/gm)).toEqual(['-120 is', '+120 was']);
  });
});

describe('an agent’s tools', () => {
  test('give parts that fit the reader with their cursor, and that join up to the whole', async () => {
    const library: Library = {};
    const { pagesOf } = await wiki(library);
    let count = 0;
    await fc.assert(
      fc.asyncProperty(anyText, fc.constantFrom(4000, 8000, 36_000), async (text, bytes) => {
        const uri = `d://${count++}`;
        library[uri] = text;
        const pages = await pagesOf(uri, bytes);
        expect(pages.filter((page) => bytesOf(page) > bytes)).toEqual([]);
        expect(coveredBy(pages.join('\n'), text).join('')).toBe(text);
      }),
      { ...SEED, numRuns: 25 },
    );
  });

  test('fill a part with several items, and keep to a budget that is smaller than the part', async () => {
    const items = ['One.\n', ENGLISH, 'Three.\n'].map((text, at) => ({ uri: `d://all/${at}`, text }));
    const { pagesOf, set } = await wiki({ 'd://all': items });
    const pages = await pagesOf('d://all');
    expect([pages.length, bodiesIn(pages[0]).length, pages.flatMap(bodiesIn).join('')]).toEqual([
      4,
      2,
      `One.\n${ENGLISH}Three.\n`,
    ]);
    set('attach.tokenBudget', 1000);
    const small = await pagesOf('d://all');
    expect([small.length > 8, small.flatMap(bodiesIn).join('')]).toEqual([true, `One.\n${ENGLISH}Three.\n`]);
  });

  test('refuse the cursor of another version', async () => {
    const library = { 'd://a': ENGLISH };
    const { app, pagesOf } = await wiki(library);
    const [, cursor] = /"cursor": "(.*)"\.$/.exec((await pagesOf('d://a'))[0]);
    library['d://a'] = `New.\n${ENGLISH}`;
    await expect(app.agents.read({ server: 'wiki', uri: 'd://a', cursor }, NEVER)).rejects.toThrow(/has changed/);
  });

  test('give no part the hash of a text that holds a secret', async () => {
    const { pagesOf } = await wiki({ 'd://a': `${ENGLISH}key=${TOKEN}\n` });
    expect(new Set((await pagesOf('d://a')).join().match(/sha256=\w+/g)).size).toBe(1);
  });

  test('answer a search within one read, with whole passages and a count of the names that did not fit', async () => {
    const page = (at: number) => ({
      text: `${`网络钩子 webhook ${at} 会重试。`.repeat(40)}End.\n`,
      listed: { description: '钩'.repeat(300) },
    });
    const { app } = await wiki(
      Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`d://webhook-${at}.md`, page(at)])),
    );
    const { text } = await app.agents.search({ query: 'webhook' }, NEVER);
    const [, ...passages] = bodiesIn(text);
    expect(bytesOf(text)).toBeLessThanOrEqual(8000);
    expect(passages.map((passage) => passage.slice(-5))).toEqual(Array(3).fill('End.\n'));
    expect(text).toMatch(/\n20 entries match\. Add words to narrow the search\.\n/);
  });

  test('know what a client takes by its name', () => {
    expect(['codex-mcp-client', 'gemini-cli-mcp-client', 'claude-code', 'other', undefined].map(chunkBytesOf)).toEqual([
      10_000, 36_000, 32_000, 8000, 8000,
    ]);
  });
});
