import { readRows } from '../../base/csv';
import type { Span } from '../../base/span';
import { readHtml } from '../../content/outline/html';
import { bodyStartOf, plainText } from '../../content/plain-text';
import type { Columns, PassageSpan, Source } from './splitting';

/** A line end inside a sentence is only a wrap. */
const SENTENCE_END = /(?<=[.!?])\s+|(?<=[。！？।؟])|\n\s*\n|\n(?=\s*(?:[-*+|#]|\d+\.))/;
const HEADING_LINES = /^(?:\ufeff?[#=]{1,6}[ \t].*\s*|.+\r?\n[=-]{3,}\s*\n)+/;
const LINE_MARKS = /^\s*(?:[-*+>]\s+)+/;

export function asItReads({ text, syntax }: Source, { start, end }: Span): string {
  const written = text.slice(start, end);
  if (syntax === 'html') return readHtml(written).text;
  return syntax === 'markdown' ? plainText(written) : written;
}

function cellsOf(source: Source, span: Span, { separator, isMarkdown }: Columns): string[][] {
  const text = source.text.slice(span.start, span.end);
  if (isMarkdown) {
    const rows = text.split('\n').map((row) => row.replace(/^\s*\||\|\s*$/g, ''));
    return rows.map((row) => row.split(/(?<!\\)\|/).map((cell) => plainText(cell).trim()));
  }
  return readRows(text, separator).map(({ cells }) =>
    cells.map(({ start, end }) => text.slice(start, end).replaceAll('""', '"').trim()),
  );
}

/** `Queue: harbour · Soft cap: 240` for each row. */
function rowsOf(source: Source, span: Span, columns: Columns): string[] {
  const [names = []] = cellsOf(source, columns, columns);
  const named = (value: string, column: number): string | never[] =>
    value === '' || value.startsWith('```') ? [] : [names[column], value].filter(Boolean).join(': ');
  return cellsOf(source, span, columns).map((cells) => cells.flatMap(named).join(' · '));
}

/** The fields, sentences, list items and rows of a passage, as they read. The headings with which it begins are none. */
export function sentencesOf(source: Source, span: PassageSpan): string[] {
  const { start, end } = span;
  // In the rest of a row that was cut, nothing tells which column a cell is in.
  const columns = start === 0 || source.text[start - 1] === '\n' ? span.columns : undefined;
  const bodyStart = source.syntax === 'markdown' ? Math.min(Math.max(start, bodyStartOf(source.text)), end) : start;
  const fields = source.text.slice(start, bodyStart).split(/^\ufeff?---\s*$|\r?\n/m);
  const prose = asItReads(source, { start: bodyStart, end: Math.min(columns?.start ?? end, end) });
  const rows = columns ? rowsOf(source, { start: Math.max(start, columns.end), end }, columns) : [];
  const body = source.syntax === 'plain' ? prose : prose.trimStart().replace(HEADING_LINES, '');
  const sentences = body.split(SENTENCE_END).map((each) => each.replace(LINE_MARKS, ''));
  return [...fields, ...sentences, ...rows].filter((each) => each.trim());
}
