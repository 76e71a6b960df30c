import { expect, test } from 'vitest';
import type { Comparison } from '../../src/compare/comparisons';
import { bodiesIn } from '../../src/delivery/envelope';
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
  const { sent } = await app.delivery.deliver(request, UNATTENDED);
  const pairs = sent && request.pairsOf(sent.map(({ draft }) => draft));
  return (
    pairs && {
      sides: pairs.map(({ before, after }) => [before?.text, after?.text]),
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
    { sections: ['Rolling back'] },
    ['## Rolling back\nUndo.\n', '## Rolling back\nUndo twice.\n'],
    undefined,
  ],
  [
    'a section that stayed the same',
    guide('Intro', 'Undo.'),
    guide('Other', 'Undo.'),
    { sections: ['Rolling back'] },
    ['## Rolling back\nUndo.\n', '## Rolling back\nUndo.\n'],
    ELSEWHERE,
  ],
  [
    'lines',
    '1\n2\n3\n4',
    '1\n2b\n3\n4',
    { lines: '2,4' },
    ['[line 2]\n2\n[line 4]\n4\n', '[line 2]\n2b\n[line 4]\n4\n'],
    undefined,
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
