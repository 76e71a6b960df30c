import fc from 'fast-check';
import { expect, test } from 'vitest';
import { layOut } from '../../src/content/documents/pdf-layout';
import { SEED } from '../support/contents';
import { pdfPage } from '../support/documents';
import { realJobs } from '../support/jobs';

const run = realJobs();
const at = (x: number, y: number, text: string, size = 10) => `BT /F ${size} Tf ${x} ${y} Td (${text}) Tj ET\n`;
const linesOf = async (...page: Parameters<typeof pdfPage>) =>
  (await run('readDocument', { format: 'pdf', bytes: pdfPage(...page) })).text.split('\n').slice(2, -1);

test('raised and lowered text stays apart', async () => {
  const drawing =
    'BT /F 10 Tf 72 700 Td (5 m) Tj /F 7 Tf 4 Ts (3) Tj /F 10 Tf 0 Ts ( of CO) Tj /F 7 Tf -2 Ts (2) Tj /F 10 Tf 0 Ts ( or 2) Tj /F 7 Tf 4 Ts (n) Tj ET';
  expect(await linesOf(drawing)).toEqual(['5 m³ of CO₂ or 2^{n}']);
});

const CELLS = [
  [at(72, 700, 'Ship'), at(200, 700, 'In'), at(300, 700, 'Out')],
  [at(72, 686, 'Tern'), at(240, 686, '12'), ''],
  [at(72, 672, 'Skua'), '', at(340, 672, '7')],
];

test.each([
  ['row', CELLS.flat()],
  ['column', [0, 1, 2].flatMap((column) => CELLS.map((cells) => cells[column]))],
])('a table that is drawn by %s keeps each value under its heading', async (_, cells) => {
  expect(await linesOf(`${cells.join('')}${at(72, 640, 'After it.')}`)).toEqual([
    '| Ship | In | Out |',
    '| --- | --- | --- |',
    '| Tern | 12 |  |',
    '| Skua |  | 7 |',
    '',
    'After it.',
  ]);
});

test('two columns of prose are read one after the other', async () => {
  const lines = ['left', 'right'].flatMap((side) =>
    [1, 2, 3].map((line) => `This is line ${line} of the column on the ${side}`),
  );
  expect(
    await linesOf(lines.map((line, index) => at(index < 3 ? 72 : 320, 700 - (index % 3) * 12, line)).join('')),
  ).toEqual(lines);
});

test('labels that end in a colon stay lines', async () => {
  const drawing = at(72, 700, 'User:') + at(200, 700, 'ada') + at(72, 686, 'Quay:') + at(200, 686, '4');
  expect(await linesOf(drawing)).toEqual(['User:  ada', 'Quay:  4']);
});

test('code keeps its indentation', async () => {
  const drawing = at(72, 700, 'if tide:') + at(96, 688, 'sail');
  expect(await linesOf(drawing, { font: '/BaseFont/Courier' })).toEqual(['if tide:', '    sail']);
});

test('the values of a form stand beside their labels, and a comment names its words', async () => {
  const widget = (y: number, rest: string) => `<</Subtype/Widget/T(f${y})/Rect[200 ${y - 4} 300 ${y + 12}]${rest}>>`;
  const annotations = [
    widget(700, '/FT/Tx/V(Tern)'),
    widget(680, '/FT/Ch/V(n)/Opt[[(n)(North)]]'),
    widget(660, '/FT/Btn/V/Yes/AS/Yes/AP<</N<</Yes 6 0 R>>>>'),
    widget(640, '/FT/Btn/V/Off/AS/Off/AP<</N<</Yes 6 0 R>>>>'),
    '<</Subtype/Text/Rect[70 698 100 710]/Contents(Renamed)>>',
  ];
  const labels = ['Ship', 'Quay', 'Paid', 'Late'].map((label, line) => at(72, 700 - line * 20, label));
  expect(await linesOf(labels.join(''), { page: `/Annots[${annotations.join('')}]` })).toEqual([
    '| Ship | Tern |',
    '| --- | --- |',
    '| Quay | North |',
    '| Paid | ☒ |',
    '| Late | ☐ |',
    '[comment at "Ship": Renamed]',
  ]);
});

test.each([
  ['lam-alef as two letters', '<61> <0645> <62> <06440627> <63> <0633>', 'سلام'],
  ['lam-alef as one shape', '<61> <FEE1> <62> <FEFC> <63> <FEB3>', 'سلام'],
  ['radicals', '<61> <2F47> <62> <2ED1> <63> <2F2D>', '日長山'],
])('%s give the letters that people type', async (_, unicode, text) => {
  expect(await linesOf(at(72, 700, 'abc'), { unicode })).toEqual([text]);
});

test('wherever pieces stand, each comes once', () => {
  const place = fc.tuple(fc.nat(40), fc.nat(20), fc.integer({ min: 6, max: 14 }), fc.boolean());
  fc.assert(
    fc.property(fc.array(place, { maxLength: 40, size: 'max' }), (places) => {
      const pieces = places.map(([x, y, size, isMonospace], item) => {
        return { text: `w${item}`, item, angle: 0, left: x * 9, right: x * 9 + 15, y: y * 6, size, isMonospace };
      });
      const items = layOut(pieces, []).flatMap(({ item }) => item ?? []);
      expect(items.sort((a, b) => a - b)).toEqual([...places.keys()]);
    }),
    SEED,
  );
});
