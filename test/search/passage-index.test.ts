import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PassageIndex } from '../../src/search/passages/passage-index';
import { Postings } from '../../src/search/passages/postings';
import { passagesOf } from '../../src/search/passages/splitting';
import { passageAt, TermIndex } from '../../src/search/passages/term-index';
import { Vocabulary } from '../../src/search/passages/vocabulary';
import { spaced, termsOf, wordsOf } from '../../src/search/passages/words';

const resource = (text: string, name = '', syntax = 'markdown') => ({ name, texts: [{ item: 0, text, syntax }] });

function indexOf(texts: string[]) {
  const index = new PassageIndex(Infinity);
  texts.forEach((text, id) => index.put(id, resource(text)));
  return index;
}

test.each([
  ['a word form', 'retries', 'A failure is retried.', 'A failure is logged.'],
  ['a part of a compound', 'Frist', 'Die Zahlungsfrist endet.', 'Die Zahlung endet.'],
  ['a part of an identifier', 'retry count', 'Set maxRetryCount.', 'Set maxDelay.'],
  ['an id in other letter case', '7F3A9C', 'Request 7f3a9c failed.', 'Request 7f3a9d failed.'],
  ['a number in a name', '404', 'See error404.', 'See error500.'],
  ['a word without its accents', 'delai', 'Le délai est court.', 'Le prix est bas.'],
  ['the accents that were typed', 'má', 'má đi chợ', 'ma đi chợ'],
  ['a Russian case', 'возврата', 'Возврат занимает день.', 'Оплата занимает день.'],
  ['an Arabic word with its article', 'فاتورة', 'نرسل الفاتورة غدا', 'نرسل الطرد غدا'],
  ['Chinese', '退款要多久', '退款需要三天。', '发货需要三天。'],
  ['Japanese', 'サーバーの再起動', 'サーバーを再起動します。', 'ファイルを保存します。'],
  ['Korean with another particle', '환불은', '환불을 요청합니다.', '배송을 요청합니다.'],
  ['Thai', 'คืนเงิน', 'การคืนเงินใช้เวลาสามวัน', 'การจัดส่งใช้เวลาสามวัน'],
  ['a language with a sign', 'build C#', 'Build the C# client.', 'Build the C client.'],
  ['a language without one', 'build C', 'Build the C client now.', 'Build the C++ client.'],
  ['the subject, not the question words', 'Why should I use anchors?', 'Anchors hold a ship.', 'Why should I use it?'],
  ['a keyword in capitals', 'the WHERE clause', 'WHERE is a clause.', 'This is a clause.'],
  ['the text of a link, not its target', 'tides', 'See [tides](sea.md) here.', 'See [sea](tides/tides.md "tides").'],
  ['the text that a link points to', 'tides', 'Tides turn twice daily.', 'See [Tides](https://sea.test/guide/a.html).'],
  ['a name inside Chinese', 'webhook', '每个Webhook都会重试。', '每个请求都会重试。'],
])('it finds %s', (_what, question, right, wrong) => {
  expect(indexOf([wrong, right]).search(question, [0, 1], 1)[0]?.text).toBe(right);
});

test('names and headings count, and words that stand together count more', () => {
  const index = indexOf([
    '# Refunds\n\n## Time\n\nNone.\n\n## Cost\n\nNone.',
    'Red sky is calm at sea.',
    'Calm sky is near. Red sea.',
  ]);
  index.put(3, resource('Nothing.', 'harbour rules'));
  const best = (question: string) => index.search(question, [0, 1, 2, 3], 1)[0];
  expect(best('refund cost')).toMatchObject({ headings: ['Refunds', 'Cost'], startLine: 7 });
  expect(best('harbour').id).toBe(3);
  expect(best('red sea')).toMatchObject({ id: 2, summary: 'Red sea.' });
});

test('of two alike passages, the one on the page about the subject wins', () => {
  const page = (subject: string) => `## A\n\nThe limit is nine.\n\n## B\n\n${subject} are kept.`;
  const found = indexOf([page('Logs'), page('Queues')]).search('limit of queues', [0, 1], 9);
  expect(found.filter(({ text }) => text.includes('nine')).map(({ id }) => id)).toEqual([1, 0]);
});

test('something fits where every section does, and nothing where no word does', () => {
  const index = indexOf([
    Array.from({ length: 30 }, (_, at) => `## S${at}\n\nHooks are retried ${at} times.\n`).join('\n'),
  ]);
  expect(index.search('Under which circumstances are hooks retried?', [0], 5)).toHaveLength(5);
  expect(index.search('What is a textbook?', [0], 5)).toEqual([]);
});

const rows = (row: (name: string, at: number) => string) =>
  Array.from({ length: 200 }, (_, at) => row(at === 150 ? 'harbour' : `dock${at}`, at)).join('');

test.each([
  [
    'markdown',
    `Caps:\n\n| Queue | *Cap* |\n|:--|--|\n${rows((name, at) => `| ${name} | ${at} |\n`)}After.\n`,
    '| Queue | *Cap* |\n|:--|--|\n',
  ],
  [
    'markdown',
    `Queue | Cap\r\n--- | ---\r\n${rows((name, at) => `${name} | ${at}\r\n`)}`,
    'Queue | Cap\r\n--- | ---\r\n',
  ],
  [
    'markdown',
    `## Sheet: A\n\n\`\`\`csv\nQueue,Cap\n${rows((name, at) => `${name},${at}\n`)}\`\`\`\n\nAfter.`,
    'Queue,Cap\n',
  ],
  ['table', `\ufeffStock\r\n\r\nQueue;Cap\r\n${rows((name, at) => `"${name}\r\n";${at}\r\n`)}`, 'Queue;Cap\r\n'],
])('a row in %s is found by the names of its columns, and comes with them', (format, text, heading) => {
  const index = new PassageIndex(Infinity);
  index.put(0, resource(text, '', format));
  const [{ columns, summary, text: found }] = index.search('cap of the harbour queue', [0], 1);
  expect([text.slice(columns.start, columns.end), summary]).toEqual([heading, 'Queue: harbour · Cap: 150']);
  expect(found.length).toBeLessThan(350);
});

test('of a chosen section, nothing comes that stands before it', () => {
  const text = '# Secret plans\n\n## Tides\n\nHigh at noon.\n';
  const index = new PassageIndex(Infinity);
  const spans = [{ start: text.indexOf('##'), end: text.length }];
  index.put(0, { name: '', texts: [{ item: 0, text, syntax: 'markdown', spans }] });
  expect(index.search('noon', [0], 1)).toMatchObject([{ text: '## Tides\n\nHigh at noon.\n', startLine: 3 }]);
});

test('matching lines come in order with their headings, and an endless expression is given up', () => {
  const index = indexOf(['# A\n\na.b\naxb\n\n## B\n\nSee A.B', `${'a'.repeat(60)}!`]);
  const lines = (source: string, isRegExp = false, limit = 9) =>
    index
      .match({ source, isRegExp, matchCase: false }, [0, 1], limit, source.includes('+') ? 50 : 60_000)
      ?.map(({ startLine, headings, text, offset }) => [startLine, headings.at(-1), text, offset]);
  expect(lines('a.b')).toEqual([
    [3, 'A', 'a.b\n', 0],
    [8, 'B', 'See A.B', 4],
  ]);
  expect(lines('(a+)+$', true)).toBeUndefined();
  expect(lines('a.b', true, 2).map(([line]) => line)).toEqual([3, 4]);
});

test('what is out of scope, replaced or removed changes no score', () => {
  const alone = indexOf(['The tide is high.', 'The wind is low.']).search('high tide', [0, 1], 5);
  const index = indexOf(['Old tide.', 'The wind is low.', 'Tide, tide, high tide.']);
  index.put(0, resource('The tide is high.'));
  expect(index.search('high tide', [0, 1], 5)).toEqual(alone);
  index.remove([2]);
  expect(index.search('high tide', [0, 1, 2], 5)).toEqual(alone);
});

test('it refuses what would pass its limit, and has room again after a removal', () => {
  const index = new PassageIndex(1e6);
  const page = resource(`${'tide'.repeat(75)}\n\n`.repeat(700));
  const unlike = resource(Array.from({ length: 40_000 }, (_, at) => `id${at}`).join(' '));
  expect([index.put(0, unlike), index.put(1, page), index.put(2, page)]).toEqual([false, true, false]);
  index.remove([1]);
  expect([index.put(2, page), index.bytes < 1e6]).toEqual([true, true]);
});

test('a full index keeps all that it took, and a removal makes room', () => {
  const step = fc.record({ id: fc.nat(30), words: fc.integer({ min: 1, max: 6000 }), asks: fc.boolean() });
  const page = (words: number) => resource(`Tide ${'a '.repeat(words)}`);
  const holdsWhatItTook = (steps, mostBytes, words) => {
    const index = new PassageIndex(mostBytes);
    const taken = new Set<number>();
    for (const { id, words, asks } of steps) {
      if (index.put(id, page(words))) taken.add(id);
      else taken.delete(id);
      if (asks) index.search('tide', [], 1);
    }
    expect([...taken].filter((id) => index.search('tide', [id], 1).length === 0)).toEqual([]);
    index.remove([...taken].filter((_, at) => at % 5 < 2));
    expect(index.put(31, page(words))).toBe(true);
  };
  const inputs = [fc.array(step, { minLength: 40 }), fc.integer({ min: 4e5, max: 6e5 }), fc.nat(3000)] as const;
  fc.assert(fc.property(...inputs, holdsWhatItTook), { seed: 17, numRuns: 40, endOnFailure: true });
});

test('a heading is none in code or front matter, and may be underlined', () => {
  const text = '---\r\n# no\r\n---\r\nTitle\r\n=====\r\n\r\n```sh\r\n# no\r\n```\r\n\r\n## Next ##\r\nText.\r\n';
  expect(passagesOf({ text, syntax: 'markdown' }).map(({ headings }) => headings)).toEqual([
    ['Title'],
    ['Title', 'Next'],
  ]);
});

const PARAGRAPH = 'The crane lifts the boxes onto the quay. '.repeat(8).trim();

test.each(['', '\ufeff'])('front matter stays with the text that follows it, and shows without its dashes', (mark) => {
  const text = `${mark}---\r\ntitle: Full disk\r\n---\r\n\r\n# Alert\r\n\r\nDelete old logs.\r\n`;
  expect(indexOf([text]).search('full disk', [0], 5)).toMatchObject([
    { text, headings: ['Alert'], summary: 'title: Full disk\nDelete old logs.' },
  ]);
});

test('code stays with the paragraph before it', () => {
  const text = `${PARAGRAPH}\n\n\`\`\`sh\nlift\n\n\`\`\`\n\nThen rest.\n`;
  expect(passagesOf({ text, syntax: 'markdown' })).toMatchObject([
    { startLine: 1, endLine: 6 },
    { startLine: 8, endLine: 8 },
  ]);
});

test.each(['</details>', '[guide]: https://sea.test/guide'])('%s alone is no answer', (line) => {
  const found = indexOf([`# Harbour\n\n${PARAGRAPH}\n\n${line}\n`]).search('harbour', [0], 5);
  expect(found.map(({ endLine }) => endLine)).toEqual([3]);
});

test('the passages of any text hold all of it once, within their lines', () => {
  const pieces = [
    'word ',
    'End. ',
    '\n',
    '\r\n',
    '\n\n',
    '# Head\n',
    'paths:\n  /a:\n',
    '```\n',
    '---\n',
    '| a | b |\n|---|---|\n',
    '```csv\n',
    'a,"b',
    '字😀'.repeat(300),
    'x'.repeat(2000),
    ' '.repeat(1700),
  ];
  let seed = 17;
  const next = (below: number) => (seed = (seed * 48271) % 2147483647) % below;
  for (let round = 0; round < 200; round++) {
    const text = Array.from({ length: next(40) }, () => pieces[next(pieces.length)]).join('');
    const passages = passagesOf({
      text,
      syntax: ['markdown', 'plain', 'table', 'asciidoc', 'rst', 'openapi'][round % 6],
    });
    const parts = passages.map(({ start, end }) => text.slice(start, end));
    expect(parts.join('').replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
    expect(parts.every((part) => part.isWellFormed() && part.length <= 1501)).toBe(true);
    const lineAt = (offset: number) => text.slice(0, offset).split('\n').length;
    expect(passages.map(({ startLine, endLine }) => [startLine, endLine])).toEqual(
      passages.map(({ start, end }) => [lineAt(start), lineAt(end - 1)]),
    );
  }
});

test('words end at the punctuation of any script', () => {
  expect(wordsOf('It’s ｗide—«да»\u00a0e\u0301té 😀x_1 退款。𝒜')).toEqual('It s wide да été x 1 退 款 A'.split(' '));
});

test('the words of any texts are numbered in the order in which they first come', () => {
  const vocabulary = new Vocabulary();
  const known: string[] = [];
  const numbersAreRight = (text: string) => {
    const numbers = vocabulary.addWords(spaced(text), (spelling, word) => expect(known.push(spelling)).toBe(word + 1));
    expect(Array.from(numbers, (word) => known[word])).toEqual(wordsOf(text));
    expect(wordsOf(text).map((word) => vocabulary.find(word))).toEqual([...numbers]);
  };
  const texts = (['grapheme-ascii', 'grapheme', 'binary'] as const).map((unit) => fc.string({ unit, size: 'medium' }));
  fc.assert(fc.property(fc.oneof(...texts), numbersAreRight), { seed: 17, numRuns: 400 });
  expect([new Set(known).size, known.length > 1024]).toEqual([known.length, true]);
});

test('postings keep every value, whenever they are asked for and however long a run is', () => {
  const run = fc.record({
    keys: fc.array(fc.nat(4)),
    times: fc.constantFrom(1, 300, 3000, 40_000),
    asks: fc.boolean(),
  });
  const listsAreRight = (runs, step) => {
    const postings = new Postings({ size: 5 }, step);
    const lists: number[][] = [[], [], [], [], []];
    const listOf = (key: number) => {
      const parts: string[] = [];
      postings.visit(key, (values, from, to) => void parts.push(values.subarray(from, to).join()));
      return parts.join();
    };
    const expectLists = () => expect(lists.map((_, key) => listOf(key))).toEqual(lists.map(String));
    for (const [value, { keys, times, asks }] of runs.entries()) {
      const all = Array(times).fill(keys).flat();
      postings.add(value, all);
      all.forEach((key, at) => lists[key].push(value + step * at));
      if (asks) expectLists();
    }
    expectLists();
  };
  fc.assert(fc.property(fc.array(run), fc.constantFrom(0, 1), listsAreRight), { seed: 17, numRuns: 8 });
});

test('a pair counts wherever its second word follows within the window, and never across passages', () => {
  const words = fc.array(fc.constantFrom('tide', 'wind', 'rock'), { maxLength: 12 });
  const countIn = (line: string[], window: number) =>
    line.filter((word, at) => word === 'tide' && line.slice(at + 1, at + 1 + window).includes('wind')).length;
  const property = fc.property(fc.array(fc.tuple(words, words)), fc.constantFrom(1, 2), (passages, window) => {
    const terms = new TermIndex();
    passages.forEach(([context, text], at) => terms.add(at, context.join(' '), text.join(' ')));
    const counts = passages.map(() => 0);
    terms.visitPairs(termsOf('tide').stem, termsOf('wind').stem, window, (positions, from, to) => {
      for (const position of positions.subarray(from, to)) counts[passageAt(position)]++;
    });
    expect(counts).toEqual(passages.map(([context, text]) => countIn(context, window) + countIn(text, window)));
  });
  fc.assert(property, { seed: 1 });
});
