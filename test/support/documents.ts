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

export function paragraph(text: string, style?: string): string {
  return `<w:p>${style ? `<w:pPr><w:pStyle w:val="${style}"/></w:pPr>` : ''}<w:r><w:t>${text}</w:t></w:r></w:p>`;
}

/** A paragraph that shows the picture given to `docx`. */
export const PICTURE = '<w:p><w:r><w:pict><v:shape><v:imagedata r:id="r1"/></v:shape></w:pict></w:r></w:p>';

export function docx(body: string, picture: Uint8Array = new Uint8Array()): Buffer {
  return zip({
    '[Content_Types].xml': contentTypes('word/document.xml', 'wordprocessingml.document'),
    '_rels/.rels': relationships(['officeDocument', 'word/document.xml']),
    'word/_rels/document.xml.rels': relationships(['image', 'map.png']),
    'word/map.png': picture,
    'word/document.xml': `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="${RELATIONSHIPS}" xmlns:v="urn:schemas-microsoft-com:vml"><w:body>${body}</w:body></w:document>`,
  });
}

/** A cell is a text, a number, or the rest of a `<c>` element. Style 1 is a date, and style 2 a percentage. */
export function xlsx(sheets: Record<string, (string | number | { xml: string })[][]>): Buffer {
  const main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
  const cell = (value: string | number | { xml: string }): string => {
    if (typeof value === 'object') return value.xml;
    return typeof value === 'number' ? `><v>${value}</v>` : `t="inlineStr"><is><t>${value}</t></is>`;
  };
  const names = Object.keys(sheets);
  const parts = Object.values(sheets).map((rows, at) => {
    const xml = rows.map(
      (cells, row) =>
        `<row r="${row + 1}">${cells.map((value, column) => `<c r="${'ABCDEFGH'[column]}${row + 1}" ${cell(value)}</c>`).join('')}</row>`,
    );
    return [
      `xl/worksheets/sheet${at + 1}.xml`,
      `<worksheet ${main}><sheetData>${xml.join('')}</sheetData></worksheet>`,
    ];
  });
  return zip({
    '[Content_Types].xml': contentTypes('xl/workbook.xml', 'spreadsheetml.sheet'),
    '_rels/.rels': relationships(['officeDocument', 'xl/workbook.xml']),
    'xl/_rels/workbook.xml.rels': relationships(
      ...names.map((_, at): [string, string] => ['worksheet', `worksheets/sheet${at + 1}.xml`]),
    ),
    'xl/workbook.xml': `<workbook ${main} xmlns:r="${RELATIONSHIPS}"><sheets>${names.map((name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="r${at + 1}"/>`).join('')}</sheets></workbook>`,
    'xl/styles.xml': `<styleSheet ${main}><cellXfs count="3"><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="10"/></cellXfs></styleSheet>`,
    ...Object.fromEntries(parts),
  });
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
