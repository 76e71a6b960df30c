import type { DocumentText } from '../base/jobs';

interface DocumentFormat {
  /** Its media types, by their usual extensions. */
  readonly types: Readonly<Record<string, string>>;
  /** How its text was made, in the words of a label. */
  readonly change: string;
  /** What to do with a file that takes too much time or memory. */
  readonly advice: string;
  /** Each reader is a bundle of its own, which only the process for documents loads. */
  readonly load: () => Promise<{ read(bytes: Uint8Array): DocumentText | Promise<DocumentText> }>;
}

/** What is read as Markdown. A new format needs a row here and a file in `readers/`. */
export const DOCUMENT_FORMATS = {
  pdf: {
    types: { pdf: 'application/pdf' },
    change: 'text extracted from PDF without pictures or drawings',
    advice: 'Save the PDF and extract the pages that you need.',
    load: () => import('./readers/read-pdf'),
  },
  word: {
    types: { docx: 'application/vnd.openxmlformats-officedocument.wordprocessingml.document' },
    change: 'Word document as Markdown with notes in brackets',
    advice: 'Save the document and open it in a word processor.',
    load: () => import('./readers/read-word'),
  },
  workbook: {
    types: {
      xlsx: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
      xlsm: 'application/vnd.ms-excel.sheet.macroenabled.12',
      xls: 'application/vnd.ms-excel',
      ods: 'application/vnd.oasis.opendocument.spreadsheet',
    },
    change: 'cell values as CSV with ISO dates and notes in brackets, without formulas, styles or drawings',
    advice: 'Save the workbook and export the sheet that you need.',
    load: () => import('./readers/read-workbook'),
  },
  notebook: {
    // It comes as text, and is known by that text's format.
    types: {},
    change: 'notebook as Markdown',
    advice: 'Save the notebook and clear its outputs.',
    load: () => import('./readers/read-notebook'),
  },
} as const satisfies Record<string, DocumentFormat>;

export type FormatName = keyof typeof DOCUMENT_FORMATS;

export function formatOfType(essence: string): FormatName | undefined {
  const names = Object.keys(DOCUMENT_FORMATS) as FormatName[];
  return names.find((name) => Object.values<string>(DOCUMENT_FORMATS[name].types).includes(essence));
}

/** The job that runs in the process for documents. */
export async function readDocument(format: string, bytes: Uint8Array): Promise<DocumentText> {
  const { load }: DocumentFormat = DOCUMENT_FORMATS[format as FormatName];
  return (await load()).read(bytes);
}
