import type { Secret } from '../model/jobs';
import type { Span } from '../model/span';
import { NAME_STEM, nameKind } from './secret-names';
import { isSecretValue } from './secret-values';

// Values that only the heading of their column gives away, in CSV and TSV.

export const LONGEST_HEADER = 4096;
const MOST_MISFITS = 3;
const HEADING = /^"?[\p{L}_][\p{L}\d_. -]{0,60}"?$/u;

/** Without their quotes. */
function cellsOf(line: string, separator: string): Span[] {
  const cell = new RegExp(`(?:^|${separator})(?: *"((?:[^"]|"")*)"|([^${separator}]*))`, 'dg');
  return Array.from(line.matchAll(cell), ({ indices }) => {
    const [start, end] = indices?.[1] ?? indices?.[2] ?? [0, 0];
    return { start, end };
  });
}

interface Table {
  readonly separator: string;
  readonly kinds: readonly ReturnType<typeof nameKind>[];
}

/** A row of names, one of which is a secret's. Prose and code have a space after their commas, and a header has none. */
function tableUnder(line: string): Table | undefined {
  if (line.length > LONGEST_HEADER || !NAME_STEM.test(line)) return undefined;
  const separator = /[,;\t]/.exec(line)?.[0];
  const headings = separator ? line.replace(/^\ufeff/, '').split(separator) : [];
  if (!separator || !headings.every((heading) => HEADING.test(heading))) return undefined;
  const kinds = headings.map(nameKind);
  return kinds.some(Boolean) ? { separator, kinds } : undefined;
}

export function findSecretColumns(text: string): Secret[] {
  const secrets: Secret[] = [];
  if (!/[\r\n]/.test(text)) return secrets;
  let table: Table | undefined;
  let misfits = 0;
  for (const { 0: line, index } of text.matchAll(/[^\r\n]+/g)) {
    const cells = table ? cellsOf(line, table.separator) : [];
    if (cells.length !== table?.kinds.length) {
      // A row that is cut off, or a cell with line ends in it, does not end the table.
      misfits = line.includes('"') ? 0 : misfits + 1;
      const next = tableUnder(line);
      if (next) misfits = 0;
      table = next ?? (misfits <= MOST_MISFITS ? table : undefined);
      continue;
    }
    misfits = 0;
    for (const [column, { start, end }] of cells.entries()) {
      const kind = table.kinds[column];
      if (!kind || !isSecretValue(line.slice(start, end), kind, true)) continue;
      secrets.push({ start: index + start, end: index + end, kind: kind === 'password' ? kind : 'token or key' });
    }
  }
  return secrets;
}
