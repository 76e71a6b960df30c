import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { read as readWord } from '../../src/content/readers/read-word';
import { SEED } from '../support/contents';
import { docx, paragraph, PICTURE, run } from '../support/documents';

const textOf = (body: string, parts?: Record<string, string>) => readWord(docx(body, undefined, parts)).text.trimEnd();
const p = (...runs: string[]) => `<w:p>${runs.join('')}</w:p>`;
const cell = (content: string, properties = '') => `<w:tc><w:tcPr>${properties}</w:tcPr>${content}</w:tc>`;
const row = (...cells: string[]) =>
  `<w:tr>${cells.map((each) => (each.startsWith('<') ? each : cell(paragraph(each)))).join('')}</w:tr>`;
const table = (...rows: string[]) => `<w:tbl>${rows.join('')}</w:tbl>`;
const mark = (type: string, data = '') => `<w:r><w:fldChar w:fldCharType="${type}">${data}</w:fldChar></w:r>`;
const field = (instruction: string, result: string) =>
  `${mark('begin')}<w:r><w:instrText>${instruction}</w:instrText></w:r>${mark('separate')}${run(result)}${mark('end')}`;

const level = (index: number, format: string, text: string, more = '') =>
  `<w:lvl w:ilvl="${index}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/>${more}</w:lvl>`;
const item = (text: string, list: number, index = 0) =>
  p(`<w:pPr><w:numPr><w:ilvl w:val="${index}"/><w:numId w:val="${list}"/></w:numPr></w:pPr>`, run(text));
const LISTS = {
  numbering: `
    <w:abstractNum w:abstractNumId="0">${level(0, 'upperRoman', 'Article %1')}${level(1, 'decimalZero', '%1.%2', '<w:isLgl/>')}</w:abstractNum>
    <w:abstractNum w:abstractNumId="1">${level(0, 'decimal', '%1.')}${level(1, 'lowerLetter', '(%2)')}</w:abstractNum>
    <w:abstractNum w:abstractNumId="2">${level(0, 'bullet', '\uf0fe', '<w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr>')}${level(1, 'bullet', 'o')}</w:abstractNum>
    <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
    <w:num w:numId="2"><w:abstractNumId w:val="1"/></w:num>
    <w:num w:numId="3"><w:abstractNumId w:val="1"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>
    <w:num w:numId="4"><w:abstractNumId w:val="2"/></w:num>`,
  styles: `<w:style w:styleId="Kop"><w:name w:val="heading 2"/><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>`,
};

test('headings and clauses have the numbers that Word prints', () => {
  const body = paragraph('Berths', 'Kop') + item('Book early.', 1, 1) + paragraph('Fees', 'Kop') + item('Pay.', 1, 1);
  expect(textOf(body, LISTS)).toBe('## Article I Berths\n\n- 1.1 Book early.\n\n## Article II Fees\n\n- 2.1 Pay.');
});

test('steps count on after a paragraph, start anew where a list says so, and keep their letters', () => {
  const body =
    item('Moor', 2) +
    item('bow', 2, 1) +
    item('stern', 2, 1) +
    paragraph('Wait.') +
    item('Sign', 2) +
    item('log', 2, 1);
  const text = textOf(body + item('Sail', 3), LISTS);
  expect(text).toBe('1. Moor\n   - (a) bow\n   - (b) stern\n\nWait.\n\n2. Sign\n   - (a) log\n\n<!-- -->\n\n7. Sail');
  expect(new MarkdownIt({ html: true }).render(text).match(/<ol.*>/g)).toEqual([
    '<ol>',
    '<ol start="2">',
    '<ol start="7">',
  ]);
});

test('each kind of tick box says whether it is ticked', () => {
  const control = (value: number) =>
    `<w:sdt><w:sdtPr><w14:checkbox><w14:checked w14:val="${value}"/></w14:checkbox></w:sdtPr><w:sdtContent>${run('?')}</w:sdtContent></w:sdt>`;
  const old = (state: string) => mark('begin', `<w:ffData><w:checkBox>${state}</w:checkBox></w:ffData>`) + mark('end');
  const symbol = '<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>';
  const body = p(control(1), control(0), old('<w:checked/>'), old('<w:default w:val="0"/>'), symbol);
  expect(textOf(body + item('Done', 4) + item('plain', 4, 1), LISTS)).toBe('☒☐☒☐🗹\n\n- 🗹 Done\n  - plain');
});

test('each cell stays in its column, and a table in a cell stands once', () => {
  const late = '<w:trPr><w:gridBefore w:val="2"/></w:trPr>';
  const wide = cell(paragraph('Both'), '<w:gridSpan w:val="2"/>');
  const inner = cell(table(row('x|y', '1')));
  expect(
    textOf(table(row('A', 'B', 'C'), row(late, '9'), row(wide, inner)))
      .split('\n')
      .slice(2),
  ).toEqual(['|  |  | 9 |', '| Both | ← | <table><tr><td>x\\|y</td><td>1</td></tr></table> |']);
});

test('code keeps its indentation and gets no escapes', () => {
  const line = (text: string) => p(run(text, '<w:rFonts w:ascii="Consolas"/>'));
  expect(textOf(line('if a &lt;b&gt;:') + line('') + line('  f(*a)') + paragraph('  Prose'))).toBe(
    '```\nif a <b>:\n\n  f(*a)\n```\n\n\u00a0\u00a0Prose',
  );
});

test('any text is rendered as itself', () => {
  const signs = [
    '*',
    '_',
    '`',
    '~',
    '<b>',
    '&amp;',
    '[',
    ']',
    '(',
    ')',
    ':',
    '!',
    '\\',
    '#',
    '-',
    '+',
    '>',
    '=',
    '|',
    '1.',
    'a',
    ' ',
  ];
  const markdown = new MarkdownIt({ html: true });
  const escape = markdown.utils.escapeHtml;
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...signs), { minLength: 1 }), (parts) => {
      const text = parts.join('').trim() || 'a';
      const runs = Array.from(text, (sign) => run(escape(sign)));
      expect(markdown.render(textOf(p(...runs)))).toBe(`<p>${escape(text)}</p>\n`);
    }),
    { ...SEED, numRuns: 500 },
  );
});

test.each([
  ['a power', run('10') + run('6', '<w:vertAlign w:val="superscript"/>'), '10<sup>6</sup>'],
  ['emphasis', run('Not ', '<w:b/>') + run('to') + run('day', '<w:i/>'), '**Not** today'],
  ['a struck digit', run('1') + run('0', '<w:strike/>'), '1<s>0</s>'],
  ['hidden text', run('Pay ') + run('less', '<w:vanish/>'), 'Pay [hidden: less]'],
  [
    'a tracked change',
    `<w:del><w:r><w:delText>30</w:delText></w:r></w:del><w:ins>${run('14')}</w:ins>`,
    '<del>30</del><ins>14</ins>',
  ],
  [
    'a field',
    field('HYPERLINK "https://example.org/a b"', 'here') + field('REF x', ' 4.2'),
    '[here](<https://example.org/a b>) 4.2',
  ],
  [
    'an empty control',
    `<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>${run('1 May')}</w:sdtContent></w:sdt>`,
    '[not filled in: 1 May]',
  ],
  [
    'an equation',
    '<m:oMath><m:f><m:num><m:sSup><m:e><m:r><m:t>v</m:t></m:r></m:e><m:sup><m:r><m:t>2</m:t></m:r></m:sup></m:sSup></m:num><m:den><m:r><m:t>2g</m:t></m:r></m:den></m:f></m:oMath>',
    '$\\frac{v^{2}}{2g}$',
  ],
  ['a chart', '<w:r><w:drawing><c:chart r:id="r9"/></w:drawing></w:r>', '[chart left out]'],
  [
    'a text box with its fallback',
    `<w:r><mc:AlternateContent><mc:Choice><w:drawing><w:txbxContent>${paragraph('Note')}</w:txbxContent></w:drawing></mc:Choice><mc:Fallback><w:pict><w:txbxContent>${paragraph('Note')}</w:txbxContent></w:pict></mc:Fallback></mc:AlternateContent></w:r>`,
    '> Note',
  ],
])('%s is carried or marked', (_, runs, text) => expect(textOf(p(runs))).toBe(text));

test('page headers, footnotes and comments are there, also where a note refers to itself', () => {
  const reference = (kind: string) => `<w:r><w:${kind}Reference w:id="5"/></w:r>`;
  const body = `${p(run('Tide'), reference('footnote'), reference('comment'))}<w:sectPr><w:headerReference r:id="r2"/></w:sectPr>`;
  const parts = {
    header: p(run('Draft, page '), field('PAGE', '3')),
    footnotes: `<w:footnote w:id="5">${p(run('Spring.'), reference('footnote'))}</w:footnote>`,
    comments: `<w:comment w:id="5" w:author="Ada">${paragraph('Sure?')}</w:comment>`,
  };
  expect(textOf(body, parts).split('\n\n')).toEqual([
    '[page header: Draft, page #]',
    'Tide[^1] [^comment-1]',
    '[^1]: Spring.[^2]',
    '[^comment-1]: Comment by Ada: Sure?',
  ]);
});

test('a picture that is shown many times is held once', () => {
  const { text, images } = readWord(docx(PICTURE.repeat(50), new Uint8Array(9)));
  expect([text.match(/embedded:1/g).length, images.length]).toEqual([50, 1]);
});

test('a body that is cut off is refused', () => {
  expect(() => textOf(`${paragraph('a')}<w:p><w:r>`)).toThrow('could not be read');
});
