import { child, children, outermost, parseMarkup, type Tag } from './markup';

export interface Visibility {
  readonly isHidden: boolean;
  readonly hidesRow: (row: number) => boolean;
  readonly hidesColumn: (column: number) => boolean;
}

/** One element may stand for a million rows, so the hidden ones are kept as ranges. */
function hiddenIn(table: Tag, kind: 'row' | 'column'): (index: number) => boolean {
  const ranges: [first: number, end: number][] = [];
  let end = 0;
  for (const { attributes } of outermost(table, `table-${kind}`)) {
    const first = end;
    end += Number(attributes[`number-${kind}s-repeated`] ?? 1);
    if ((attributes.visibility ?? 'visible') !== 'visible') ranges.push([first, end]);
  }
  return (index) => ranges.some(([first, after]) => index >= first && index < after);
}

/** What each sheet of an `.ods` file hides, which SheetJS does not read. Undefined for the files of another format. */
export function openDocumentSheets(files: Readonly<Partial<Record<string, Uint8Array>>>): Visibility[] | undefined {
  const content = files['content.xml'];
  if (!content) return undefined;
  const [root] = children(parseMarkup(new TextDecoder().decode(content), 'xml'));
  const hiddenStyles = children(child(root, 'automatic-styles'))
    .filter((style) => child(style, 'table-properties')?.attributes.display === 'false')
    .map(({ attributes }) => attributes.name);
  return children(child(root, 'body', 'spreadsheet'), 'table').map((table) => ({
    isHidden: hiddenStyles.includes(table.attributes['style-name']),
    hidesRow: hiddenIn(table, 'row'),
    hidesColumn: hiddenIn(table, 'column'),
  }));
}
