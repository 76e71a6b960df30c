import { deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkItem } from '../../src/content/check-item';
import { DOCUMENT_FORMATS } from '../../src/content/document-formats';
import { textFormOf } from '../../src/content/text-form';
import type { RawItem } from '../../src/base/resource';
import { pdf, png } from '../preview/webview/support/content';
import { blob, SEED, TOKEN, validated } from '../support/contents';
import { docx, notebook, paragraph, pdfPage, PICTURE, xlsx } from '../support/documents';
import { realJobs } from '../support/jobs';

const WORD = DOCUMENT_FORMATS.word.types.docx;
const EXCEL = DOCUMENT_FORMATS.workbook.types.xlsx;
const run = realJobs();
/** "Zürich;7 €" as Excel saves it on Windows. */
const WINDOWS = Buffer.from('Z\xfcrich;7 \x80\n', 'latin1');

async function formOf(raw: RawItem, name = 'file', encoding?: string) {
  const content = await (await validated(raw, `doc://a/${name}`)).decoded(() => (encoding ? { encoding } : undefined));
  return textFormOf(content.items[0], run);
}

test('text is its own form, a picture has none, and a document is converted once', async () => {
  const { items } = await validated([{ text: 'a' }, blob(png(2, 2)), blob(pdf(['One']))]);
  expect(await textFormOf(items[0], run)).toBe(items[0]);
  expect(await textFormOf(items[1], run)).toBeUndefined();
  expect(await textFormOf(items[2], run)).toBe(await textFormOf(items[2], run));
});

test('a caller that gives up does not spoil the form for the next', async () => {
  const [item] = (await validated(blob(pdf(['One'])))).items;
  await expect(textFormOf(item, run, AbortSignal.abort())).rejects.toMatchObject({ kind: 'cancelled' });
  expect((await textFormOf(item, run)).text).toBe('## Page 1 of 1\n\nOne\n');
});

test.each([WORD, 'application/msword', 'application/zip', undefined])(
  'a Word file sent as %s is Markdown',
  async (type) => {
    const cell = (text: string, merge = '') => `<w:tc><w:tcPr>${merge}</w:tcPr>${paragraph(text)}</w:tc>`;
    const rows = [
      cell('City') + cell('Rate'),
      cell('Oslo', '<w:vMerge w:val="restart"/>') + cell('a|b'),
      cell('', '<w:vMerge/>') + cell('90'),
    ];
    const table = `<w:tbl>${rows.map((row) => `<w:tr>${row}</w:tr>`).join('')}</w:tbl>`;
    const body = paragraph('Travel', 'Heading1') + paragraph(`Use ${TOKEN} and 2*3*4.`) + table + PICTURE;
    expect(await formOf(blob(docx(body, png(4, 3)), type))).toMatchObject({
      format: 'markdown',
      text: `# Travel\n\nUse ${TOKEN} and 2\\*3\\*4.\n\n| City | Rate |\n| --- | --- |\n| Oslo | a\\|b |\n| ↑ | 90 |\n\n![](embedded:1)\n`,
      changes: ['Word document as Markdown with notes in brackets', '1 image left out'],
      images: [{ kind: 'image', dimensions: { width: 4, height: 3 } }],
    });
  },
);

test('a workbook gives each sheet as CSV, with the values that a spreadsheet shows', async () => {
  const special = ['s="1"><v>46082</v>', 's="2"><v>0.125</v>', 't="e"><v>#DIV/0!</v>', '><f>SUM(A1:A2)</f>'];
  const form = await formOf(
    blob(
      xlsx({
        Costs: [['Zürich, CH', 123456789012, 0.1 + 0.2], special.map((xml) => ({ xml }))],
        Notes: [['say "hi"']],
      }),
      EXCEL,
    ),
  );
  expect(form.sheets.map(({ name, start, end }) => [name, form.text.slice(start, end)])).toEqual([
    ['Costs', '"Zürich, CH",123456789012,0.3,\n2026-03-01,12.50%,#DIV/0!,=SUM(A1:A2)\n'],
    ['Notes', '"say ""hi"""\n'],
  ]);
  expect(form.text).toMatch(/^## Sheet: Costs\n\n```csv\n/);
});

test.each(['application/json', 'application/x-ipynb+json', undefined])(
  'a notebook sent as %s is its cells',
  async (mimeType) => {
    expect(await formOf({ text: notebook(png(5, 5)), mimeType }, 'sales.ipynb')).toMatchObject({
      text: '# Sales\nBy month.\n\nIn [1]:\n\n```python\nimport charts\ncharts.draw(sales)\n```\n\nOut:\n\n```\n3 rows\n```\n\n![Output](embedded:1)\n',
      changes: ['notebook as Markdown', '1 image left out'],
      images: [{ kind: 'image' }],
    });
  },
);

test('other JSON under a notebook’s name stays as it is, with a finding', async () => {
  expect(await formOf({ text: '{"error":1}' }, 'a.ipynb')).toMatchObject({
    text: '{"error":1}',
    format: 'json',
    changes: [],
    findings: [{ code: 'mime-mismatch' }],
  });
});

test('gzipped text has the format of the name inside', async () => {
  expect(await formOf(blob(gzipSync('a,b\n'), 'application/x-gzip'), 'day%201.csv.gz')).toMatchObject({
    uri: 'doc://a/day%201.csv.gz',
    text: 'a,b\n',
    format: 'table',
    changes: ['unpacked from gzip'],
  });
  expect((await formOf(blob(gzipSync('line'), 'text/plain'), 'app.log')).text).toBe('line');
});

test('an encoding is never guessed, and one that is chosen is named', async () => {
  expect(await formOf(blob(WINDOWS, 'text/csv'))).toBeUndefined();
  expect(await formOf(blob(WINDOWS, 'text/csv'), 'a', 'windows-1252')).toMatchObject({
    text: 'Zürich;7 €\n',
    format: 'table',
    changes: ['decoded as windows-1252'],
    findings: [],
  });
  expect(await formOf(blob([0x6f, 0x6b, 0xff]), 'a.log', 'utf-8')).toMatchObject({
    text: 'ok\ufffd',
    changes: ['decoded as utf-8 with invalid bytes replaced'],
  });
  await expect(formOf(blob(gzipSync(WINDOWS)), 'a.csv.gz')).rejects.toThrow('another encoding');
  expect((await formOf(blob(gzipSync(WINDOWS)), 'a.csv.gz', 'windows-1252')).text).toBe('Zürich;7 €\n');
});

test.each([
  ['gzip past the limit', () => blob(gzipSync(Buffer.alloc(65 << 20, 'a'))), 'more than 64 MB'],
  ['a Word file past the limit', () => blob(docx('', Buffer.alloc(65 << 20)), WORD), 'more than 64 MB'],
  ['gzip that is cut off', () => blob(gzipSync('a'.repeat(999)).subarray(0, 20)), 'could not be read'],
  ['a Word file that is cut off', () => blob(docx(paragraph('a')).subarray(0, 600), WORD), 'could not be read'],
  ['gzip in gzip', () => blob(gzipSync(gzipSync('a'))), 'not text'],
])('%s is refused with the reason', async (_, raw, reason) => {
  await expect(formOf(raw())).rejects.toThrow(reason);
});

test('a damaged document gives text or a reason, and the next one opens', async () => {
  const files = [docx(paragraph('a')), xlsx({ A: [[1]] }), gzipSync('text')];
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...files), fc.nat(), fc.nat(255), async (file, at, byte) => {
      const bytes = Buffer.from(file).fill(byte, at % file.length, (at % file.length) + 1);
      await formOf(blob(bytes)).catch((error) => expect(error).toMatchObject({ kind: 'invalid-encoding' }));
    }),
    { ...SEED, numRuns: 60 },
  );
  expect((await formOf(blob(files[0]))).text).toBe('a\n');
});

test('a PDF that unpacks to far more than its size is stopped, and holds up no other work', async () => {
  const stream = deflateSync(Buffer.alloc(600 << 20, ' '), { level: 1 });
  // Packed twice it is small, and so is the memory that it is allowed.
  const file = pdfPage(deflateSync(stream), { stream: '/Filter[/FlateDecode/FlateDecode]' });
  const settled: string[] = [];
  await formOf(blob(pdf(['Warm'])));
  await Promise.all([
    formOf(blob(file)).catch(({ kind, message }) => settled.push(`${kind}: ${message}`)),
    run('sections', { text: '# A', syntax: 'markdown' }).then(() => settled.push('sections')),
  ]);
  expect(settled).toEqual(['sections', expect.stringMatching(/^too-large: That took more than 40\d MB of memory/)]);
  expect((await formOf(blob(pdf(['Next'])))).text).toContain('Next');
});

test('a document that is read again is converted only when its bytes are new', async () => {
  const jobs: string[] = [];
  const counting = (name, ...rest) => (jobs.push(name), run(name, ...rest));
  const [first, second] = ['Once.', 'Twice.'].map((text) => docx(paragraph(text)));
  const texts = [];
  for (const [at, bytes] of [first, first, second].entries()) {
    const { uri, text } = await textFormOf(await checkItem({ bytes }, `docs://${at}.docx`, undefined), counting);
    texts.push(`${uri} ${text}`);
  }
  expect([texts.join(''), jobs.length]).toEqual([
    'docs://0.docx Once.\ndocs://1.docx Once.\ndocs://2.docx Twice.\n',
    2,
  ]);
});
