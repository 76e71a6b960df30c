import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Comparison } from '../../src/compare/comparisons';
import { terminalDestination } from '../../src/delivery/terminal-destination';
import { agentOfCommandLine } from '../../src/delivery/terminal/terminal-agents';
import { bodiesIn, SEED } from '../support/contents';
import { changedPairs } from '../../src/compare/difference';
import { findLinesAgain } from '../../src/compare/finding-again';
import { pdf, png } from '../preview/webview/support/content';
import { appWith, type Library, NEVER, serving, UNATTENDED } from '../support/app';

const blob = (bytes: Uint8Array) => ({ blob: Buffer.from(bytes).toString('base64') });

/** The comparison of two versions of one resource. */
async function changing(before: Library[string], after: Library[string]) {
  const library = { 'd://it/': before };
  const window = await appWith({ wiki: serving(library) });
  const target = await window.target('wiki d://it/');
  await target.server.reader.read(target.uri, { interactive: true });
  library['d://it/'] = after;
  const comparison = await window.app.comparisons.withPrevious(target, NEVER);
  const attachDifference = async () => {
    window.user.answers = { secrets: 'redact' };
    await window.deliver(window.app.comparisons.asDifference(comparison));
    return bodiesIn(window.chat.text());
  };
  return { ...window, comparison, attachDifference };
}

async function inTabs({ app }: Awaited<ReturnType<typeof appWith>>, comparison: Comparison) {
  const request = app.comparisons.asSides(comparison);
  const { sent, envelopes } = await app.delivery.deliver(request, UNATTENDED);
  const pairs = sent && request.pairsOf(envelopes.map(({ excerpt }) => excerpt));
  return (
    pairs && {
      sides: pairs.map(({ before, after }) => [before?.item.text, after?.item.text]),
      remarks: app.comparisons.remarks(pairs),
    }
  );
}

test('a rotated password shows as a change, and neither value goes out', async () => {
  const { attachDifference, chat } = await changing(
    'host=a\nDB_PASSWORD=Wq81kLm3zz\n',
    'host=a\nDB_PASSWORD=Rt55nBv7yy\n',
  );
  const [difference] = await attachDifference();
  expect(difference).toMatch(/^-DB_PASSWORD=\[REDACTED [\w ]+ #1\]\n\+DB_PASSWORD=\[REDACTED [\w ]+ #2\]$/m);
  expect(chat.text()).toMatch(/ before_uri="d:\/\/it\/".* changes="redacted, unified diff"/);
  expect(chat.text()).not.toMatch(/Wq81|Rt55/);
});

test.each([
  ['image', blob(png(1, 1)), blob(png(2, 1))],
  ['binary of the same size', { blob: 'AAECAwQ=' }, { blob: 'AAECAwU=' }],
])('a changed %s differs by its hash', async (_kind, before, after) => {
  const [difference] = await (await changing(before, after)).attachDifference();
  expect(difference).toMatch(/^-sha256 \w{64}\n\+sha256 \w{64}$/m);
});

test('items are paired by URI, and every change is in the difference', async () => {
  const items = (texts: Record<string, string>) =>
    Object.entries(texts).map(([name, text]) => ({ uri: `d://it/${name}`, text }));
  const window = await changing(
    items({ 'a.txt': 'alpha\n', 'b.txt': 'beta\n', 'c.txt': 'gamma\n', 'd.txt': 'delta\n' }),
    items({ 'a.txt': 'alpha\n', 'c.txt': 'gamma\n', 'd.txt': 'delta 2\n', 'e.txt': 'epsilon\n' }),
  );
  expect((await inTabs(window, window.comparison))!.sides).toEqual([
    ['beta\n', undefined],
    ['delta\n', 'delta 2\n'],
    [undefined, 'epsilon\n'],
  ]);
  expect(await window.attachDifference()).toEqual([
    expect.stringMatching(/^This item was removed\.[^]*^-beta$/m),
    expect.stringContaining('-delta\n+delta 2'),
    expect.stringMatching(/^This item was added\.[^]*^\+epsilon$/m),
  ]);
});

test.each([
  ['the first is removed', 'bcd', [['a', undefined]]],
  [
    'one is removed and a later one edited',
    'bxd',
    [
      ['a', undefined],
      ['c', 'x'],
    ],
  ],
  ['one is added in the middle', 'abxcd', [[undefined, 'x']]],
])('of four items under one URI, %s', async (_what, later, sides) => {
  const items = (letters: string) => [...letters].map((letter) => ({ text: `${letter}\n` }));
  const expected = sides.map((pair) => pair.map((letter) => letter && `${letter}\n`));
  const window = await changing(items('abcd'), items(later));
  expect((await inTabs(window, window.comparison))!.sides).toEqual(expected);

  const { server } = await window.target('wiki d://it/');
  const { sent } = await window.deliver({
    targets: [{ server, uri: 'd://it/', content: server.cache.bodies.versionsOf('d://it/')[1] }],
  });
  const { pairs } = await window.app.comparisons.withSource(sent!, NEVER);
  expect(changedPairs(pairs).map(({ before, after }) => [before?.item.text, after?.item.text])).toEqual(expected);
});

test.each(['gemini', 'claude', 'codex'])('what was pasted into %s differs only where its source does', async (name) => {
  const library = { 'd://it': 'to desk@harbour.test\r\n\t@Override $release\r\nend' };
  const window = await appWith({ wiki: serving(library) });
  const terminal = { agent: agentOfCommandLine(name, 'linux')!, write: async () => true };
  const destination = terminalDestination(terminal, window.app.history, window.action);
  const { sent } = await window.app.delivery.deliver({ targets: [await window.target('wiki d://it')] }, destination);
  library['d://it'] += 'ed';
  const comparison = await window.app.comparisons.withSource(sent!, NEVER);
  expect((await window.app.comparisons.asUnifiedText(comparison, NEVER)).match(/^[-+]\w.*|^[-+][^-+].*/gm)).toEqual([
    '-end',
    '+ended',
  ]);
});

test('attached lines are found again, wherever others are put around them', async () => {
  const inserts = fc.array(fc.nat(3), { minLength: 12, maxLength: 12 });
  await fc.assert(
    fc.asyncProperty(inserts, fc.subarray([1, 3, 5, 8, 12], { minLength: 1 }), async (counts, chosen) => {
      const text = counts.map((count, i) => `${'new\n'.repeat(count)}line ${i + 1}\n`).join('');
      const runs = chosen.map((line) => `line ${line}\n`);
      const spans = await findLinesAgain(
        { text },
        runs,
        { ranges: chosen.map((first) => ({ first, last: first })) },
        NEVER,
      );
      const isGuessed = spans.some((span) => span.isGuessed);
      expect([spans.map(({ start, end }) => text.slice(start, end)), isGuessed]).toEqual([runs, false]);
    }),
    SEED,
  );
});

test('a change of line ends alone says so', async () => {
  const window = await changing('a\nb\n', 'a\r\nb\r\n');
  const remark = 'Only the line ends differ: LF before, CRLF after.';
  expect((await inTabs(window, window.comparison))!.remarks).toEqual([remark]);
  expect(await window.attachDifference()).toEqual([`${remark}\n`]);
});

test('what no model may see gets no tabs, and is a unified difference for the user', async () => {
  const window = await changing('old\n', 'new\n');
  window.set('attach.blockedServers', ['wiki']);
  expect(await inTabs(window, window.comparison)).toBeUndefined();
  expect(await window.app.comparisons.asUnifiedText(window.comparison, NEVER)).toContain('-old\n+new');
});

const guide = (intro: string, step: string) => ({
  mimeType: 'text/markdown',
  text: `# Deploy\n${intro}\n## Rolling back\n${step}\n`,
});
const ELSEWHERE = /^The compared text is the same, but the content differs/;

test.each([
  [
    'a section that moved',
    guide('Intro', 'Undo.'),
    guide('A longer\nintro', 'Undo twice.'),
    { selection: { type: 'sections', names: ['Rolling back'] } },
    ['## Rolling back\nUndo.\n', '## Rolling back\nUndo twice.\n'],
    undefined,
  ],
  [
    'a section that stayed the same',
    guide('Intro', 'Undo.'),
    guide('Other', 'Undo.'),
    { selection: { type: 'sections', names: ['Rolling back'] } },
    ['## Rolling back\nUndo.\n', '## Rolling back\nUndo.\n'],
    ELSEWHERE,
  ],
  [
    'lines',
    '1\n2\n3\n4',
    '1\n2b\n3\n4',
    { selection: { type: 'lines', lines: '2,4' } },
    ['2\n[…]\n4\n', '2b\n[…]\n4\n'],
    /lines 2, 4 of 4/,
  ],
  [
    'lines that moved',
    'a\nb\nc\nd\n',
    'new\na\nb\nnew\nc\nd\n',
    { selection: { type: 'lines', lines: '2,4' } },
    ['b\n[…]\nd\n', 'b\n[…]\nd\n'],
    /same.* is lines 3, 6 of 6\.$/,
  ],
  [
    'a selection that moved',
    'one boat\ntwo',
    'new\none boat\ntwo',
    { selection: { type: 'spans', spans: [{ start: 4, end: 11 }] } },
    ['boat\ntw\n', 'boat\ntw\n'],
    /same.* is lines 2-3 of 3, characters 9-15/,
  ],
  [
    'a line that moved and changed',
    'a\ntimeout: 30\nb\n',
    'new\na\ntimeout: 60\nb\n',
    { selection: { type: 'lines', lines: '2' } },
    ['timeout: 30\n', 'timeout: 60\n'],
    /line 3 of 4/,
  ],
  [
    'lines with a new one among them',
    'a\nfirst step\nlast step\nb\n',
    'x\na\nfirst step\nnew\nlast step\nb\n',
    { selection: { type: 'lines', lines: '2-3' } },
    ['first step\nlast step\n', 'first step\nnew\nlast step\n'],
    /lines 3-5 of 6/,
  ],
  [
    'a PDF',
    blob(pdf(['Tea'])),
    blob(pdf(['Salt'])),
    {},
    ['## Page 1 of 1\n\nTea\n', '## Page 1 of 1\n\nSalt\n'],
    undefined,
  ],
  [
    'an unchanged image',
    blob(png(1, 1)),
    blob(png(1, 1)),
    {},
    [expect.stringContaining('sha256'), expect.stringContaining('sha256')],
    /^The two sides are the same/,
  ],
  [
    'a redacted line',
    'PASSWORD=Wq81kLm3zz',
    'PASSWORD=Rt55nBv7yy',
    {},
    [expect.stringContaining('[REDACTED'), expect.stringContaining('[REDACTED')],
    ELSEWHERE,
  ],
  ['a deleted source', 'Gone.', undefined, {}, undefined, undefined],
])(
  'after a reload, %s is compared with the same part of its source',
  async (_what, before, after, part, sides, remark) => {
    const library: Library = { 'd://it': before };
    const first = await appWith({ wiki: serving(library) });
    first.user.answers = { secrets: 'redact' };
    await first.deliver({ targets: [await first.target('wiki d://it', part)] });
    if (after) library['d://it'] = after;
    else delete library['d://it'];

    const window = { ...first, ...(await first.openWindow()) };
    const comparison = await window.app.comparisons.withSource(window.app.history.list.items[0], NEVER);
    expect(await inTabs(window, comparison)).toEqual(
      sides && { sides: [sides], remarks: remark ? [expect.stringMatching(remark)] : [] },
    );

    window.user.answers = { 'unknown-audience': 'anyway' };
    const { sent } = await window.deliver(window.app.comparisons.asDifference(comparison));
    expect(sent!.isDifference).toBe(true);
  },
);

const signed = async ({ app }: Awaited<ReturnType<typeof appWith>>, comparison: Comparison) =>
  (await app.comparisons.asUnifiedText(comparison, NEVER)).match(/^[-+](?![-+]).*/gm);

test('whatever happens at the ends of attached lines, no line from outside shows as added', async () => {
  const lineOf = (number: number) => `Entry ${number} is like each of the others.\n`;
  const original = Array.from({ length: 40 }, (_, at) => lineOf(at + 1));
  const library = { 'd://it': original.join('') };
  const window = await appWith({ wiki: serving(library) });
  const { sent } = await window.deliver({
    targets: [await window.target('wiki d://it', { selection: { type: 'lines', lines: '20-24' } })],
  });
  const fates = fc.array(fc.constantFrom('kept', 'deleted', 'rewritten'), { minLength: 5, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(fates, fc.integer({ min: -5, max: 5 }), async (fate, moved) => {
      const run = fate.map(
        (each, at) => ({ kept: lineOf(20 + at), deleted: '', rewritten: `Quite new: ${at}\n` })[each],
      );
      const above = ['New\n'.repeat(Math.max(0, moved)), ...original.slice(Math.max(0, -moved), 19)];
      library['d://it'] = [...above, ...run, ...original.slice(24)].join('');
      const [{ after }] = (await window.app.comparisons.withSource(sent!, NEVER)).pairs;
      expect(after!.item.text).toBe(run.join(''));
    }),
    { ...SEED, numRuns: 60, examples: [[['deleted', 'deleted', 'kept', 'kept', 'kept'], 0]] },
  );
});

test('words that are deleted from the start of a selection show as that', async () => {
  const text = 'The harbour opens at dawn. Pilots board first, and then the tugs take their lines. It shuts at dusk.';
  const library = { 'd://it': text };
  const window = await appWith({ wiki: serving(library) });
  const spans = [{ start: text.indexOf('Pilots'), end: text.indexOf(' It shuts') }];
  const { sent } = await window.deliver({
    targets: [await window.target('wiki d://it', { selection: { type: 'spans', spans } })],
  });
  library['d://it'] = text.replace('Pilots board first, ', '');
  expect(await signed(window, await window.app.comparisons.withSource(sent!, NEVER))).toEqual([
    '-Pilots board first, and then the tugs take their lines.',
    '+and then the tugs take their lines.',
  ]);
});

test('of three items under one URI, the first is removed and the second changed', async () => {
  const [a, b, c] = ['Anchors: 4 in stock\n', 'Buoys are red\n', 'Cranes rest on Sundays\n'].map((text) => ({ text }));
  const window = await changing([a, b, c], [{ text: 'Buoys are green\n' }, c]);
  const expected = ['-Anchors: 4 in stock', '-Buoys are red', '+Buoys are green'];
  const sidesOf = ({ pairs }: Comparison) =>
    changedPairs(pairs).map(({ before, after }) => [before?.item.text, after?.item.text]);
  const [removed, changed] = [
    [a.text, undefined],
    [b.text, 'Buoys are green\n'],
  ];
  expect([await signed(window, window.comparison), sidesOf(window.comparison)]).toEqual([expected, [removed, changed]]);

  const { server } = await window.target('wiki d://it/');
  const content = server.cache.bodies.versionsOf('d://it/')[1];
  for (const [item, sides] of [
    [undefined, [removed, changed]],
    [0, [removed]],
    [1, [changed]],
  ] as const) {
    const { sent } = await window.deliver({ targets: [{ server, uri: 'd://it/', content, item }] });
    expect(sidesOf(await window.app.comparisons.withSource(sent!, NEVER))).toEqual(sides);
  }
});

test('both sides of an attached lookup name its tool', async () => {
  const tool = { name: 'tide', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } };
  let text = 'Low';
  const wiki = serving({});
  wiki.capabilities = { resources: {}, tools: {} };
  wiki.handlers = {
    ...wiki.handlers,
    'tools/list': () => ({ tools: [tool] }),
    'tools/call': () => ({ content: [{ type: 'text', text }] }),
  };
  const window = await appWith({ wiki });
  const { sent } = await window.deliver({
    targets: [await window.target('wiki mcp-tool:tide', { mayRunLookup: true })],
  });
  text = 'High';
  const { app, deliver, chat } = window;
  await deliver(app.comparisons.asDifference(await app.comparisons.withSource(sent!, NEVER)));
  expect(chat.text()).toMatch(/ tool="tide".* before_tool="tide"/);
});
