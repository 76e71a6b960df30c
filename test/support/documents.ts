import { strToU8, zipSync } from 'fflate';

const RELATIONSHIPS = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

function zip(files: Record<string, string | Uint8Array>): Buffer {
  const entries = Object.entries(files).map(([name, body]) => [name, typeof body === 'string' ? strToU8(body) : body]);
  return Buffer.from(zipSync(Object.fromEntries(entries)));
}

function relationships(...links: [type: string, target: string][]): string {
  const each = links.map(
    ([type, target], at) => `<Relationship Id="r${at + 1}" Type="${RELATIONSHIPS}/${type}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${each.join('')}</Relationships>`;
}

function contentTypes(part: string, type: string): string {
  return `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Default Extension="png" ContentType="image/png"/><Override PartName="/${part}" ContentType="application/vnd.openxmlformats-officedocument.${type}.main+xml"/><Override PartName="/xl/styles.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.styles+xml"/></Types>`;
}

/** `properties` go into the run's `w:rPr`. */
export function run(text: string, properties = ''): string {
  return `<w:r><w:rPr>${properties}</w:rPr><w:t>${text}</w:t></w:r>`;
}

export function paragraph(text: string, style?: string): string {
  return `<w:p>${style ? `<w:pPr><w:pStyle w:val="${style}"/></w:pPr>` : ''}${run(text)}</w:p>`;
}

/** A paragraph that shows the picture given to `docx`. */
export const PICTURE = '<w:p><w:r><w:pict><v:shape><v:imagedata r:id="r1"/></v:shape></w:pict></w:r></w:p>';

/** `parts` are the contents of further parts by their type, such as `numbering`. Their ids count from `r2`. */
export function docx(body: string, picture: Uint8Array = new Uint8Array(), parts: Record<string, string> = {}): Buffer {
  const names = `xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="${RELATIONSHIPS}" xmlns:v="urn:schemas-microsoft-com:vml"`;
  const types = Object.keys(parts);
  return zip({
    '[Content_Types].xml': contentTypes('word/document.xml', 'wordprocessingml.document'),
    '_rels/.rels': relationships(['officeDocument', 'word/document.xml']),
    'word/_rels/document.xml.rels': relationships(
      ['image', 'map.png'],
      ...types.map((type): [string, string] => [type, `${type}.xml`]),
    ),
    'word/map.png': picture,
    'word/document.xml': `<w:document ${names}><w:body>${body}</w:body></w:document>`,
    ...Object.fromEntries(types.map((type) => [`word/${type}.xml`, `<w:${type} ${names}>${parts[type]}</w:${type}>`])),
  });
}

type Cell = string | number | { xml: string };

interface WorkbookOptions {
  /** The number formats of styles 1 and up: built-in ones by their id, or patterns. */
  readonly formats?: (number | string)[];
  /** Goes into the workbook, before its sheets. */
  readonly properties?: string;
}

/** A sheet is its XML, or rows of cells. A cell is a text, a number, or the rest of a `<c>` element. */
export function xlsx(
  sheets: Record<string, Cell[][] | string>,
  { formats = [14, 10], properties = '' }: WorkbookOptions = {},
): Buffer {
  const main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
  const cell = (value: Cell): string => {
    if (typeof value === 'object') return value.xml;
    return typeof value === 'number' ? `><v>${value}</v>` : `t="inlineStr"><is><t>${value}</t></is>`;
  };
  const row = (cells: Cell[], at: number): string =>
    `<row r="${at + 1}">${cells.map((value, column) => `<c r="${'ABCDEFGH'[column]}${at + 1}" ${cell(value)}</c>`).join('')}</row>`;
  const names = Object.keys(sheets);
  const parts = Object.values(sheets).map((rows, at) => [
    `xl/worksheets/sheet${at + 1}.xml`,
    `<worksheet ${main}>${typeof rows === 'string' ? rows : `<sheetData>${rows.map(row).join('')}</sheetData>`}</worksheet>`,
  ]);
  const patterns = formats.map((format, at) =>
    typeof format === 'string'
      ? `<numFmt numFmtId="${164 + at}" formatCode="${format.replaceAll('"', '&quot;')}"/>`
      : '',
  );
  const styles = formats.map((format, at) => `<xf numFmtId="${typeof format === 'string' ? 164 + at : format}"/>`);
  return zip({
    '[Content_Types].xml': contentTypes('xl/workbook.xml', 'spreadsheetml.sheet'),
    '_rels/.rels': relationships(['officeDocument', 'xl/workbook.xml']),
    'xl/_rels/workbook.xml.rels': relationships(
      ...names.map((_, at): [string, string] => ['worksheet', `worksheets/sheet${at + 1}.xml`]),
    ),
    'xl/workbook.xml': `<workbook ${main} xmlns:r="${RELATIONSHIPS}">${properties}<sheets>${names.map((name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="r${at + 1}"/>`).join('')}</sheets></workbook>`,
    'xl/styles.xml': `<styleSheet ${main}><numFmts>${patterns.join('')}</numFmts><cellXfs><xf numFmtId="0"/>${styles.join('')}</cellXfs></styleSheet>`,
    ...Object.fromEntries(parts),
  });
}

/** One page. `drawing` is its content, in which the font is `/F`. */
export function pdfPage(
  drawing: string | Buffer,
  { page = '', font = '/BaseFont/Helvetica', stream = '', unicode = '' } = {},
): Buffer {
  const map = `begincmap 1 begincodespacerange <00> <ff> endcodespacerange 9 beginbfchar ${unicode} endbfchar endcmap`;
  const objects = [
    '<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[]>>>>',
    '<</Type/Pages/Count 1/Kids[3 0 R]>>',
    `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 4 0 R>>>>/Contents 5 0 R${page}>>`,
    `<</Type/Font/Subtype/Type1${font}${unicode && '/ToUnicode 6 0 R'}>>`,
    `<</Length ${drawing.length}${stream}>>stream\n${drawing.toString('latin1')}\nendstream`,
    `<</Length ${map.length}>>stream\n${map}\nendstream`,
  ];
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.4\n${body}trailer<</Root 1 0 R>>\n%%EOF\n`, 'latin1');
}

export function notebook(plot: Buffer): string {
  const outputs = [
    { output_type: 'stream', name: 'stdout', text: ['\x1b[32m3 rows\x1b[0m\n'] },
    { output_type: 'display_data', data: { 'image/png': plot.toString('base64'), 'text/plain': ['<Figure>'] } },
  ];
  return JSON.stringify({
    nbformat: 4,
    metadata: { language_info: { name: 'python' } },
    cells: [
      { cell_type: 'markdown', source: ['# Sales\n', 'By month.'] },
      { cell_type: 'code', execution_count: 1, source: 'import charts\ncharts.draw(sales)', outputs },
    ],
  });
}
