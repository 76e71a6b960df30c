import type { PDFDocumentProxy, PDFPageProxy } from 'pdfjs-dist';
import type { Match } from '../../../core/preview/requests';
import { TextSearch, type FindStep } from '../../../core/preview/search';
import { withinDeadline } from './open-document';

/** Each page has this many offsets to itself, so that one can be drawn without reading those before it. */
export const PAGE_OFFSETS = 2 ** 24;

type TextContent = Awaited<ReturnType<PDFPageProxy['getTextContent']>>;

/** One for each element of the page's text layer. A line end counts as a space. */
export function textRuns({ items }: TextContent): string[] {
  return items.flatMap((item) => ('str' in item ? item.str + (item.hasEOL ? ' ' : '') : []));
}

/** Reads the text of every page when it is first asked. */
export function pdfSearch(document: PDFDocumentProxy): (step: FindStep) => Promise<Match | null> {
  async function readAll(): Promise<{ search: TextSearch; starts: number[] }> {
    const starts: number[] = [];
    let text = '';
    for (let number = 1; number <= document.numPages; number++) {
      starts.push(text.length);
      text += `${textRuns(await withinDeadline(document.getPage(number).then((page) => page.getTextContent()))).join('')}\n`;
    }
    return { search: new TextSearch(text), starts };
  }

  let all: ReturnType<typeof readAll> | undefined;
  return async (step) => {
    const { search, starts } = await (all ??= readAll());
    const from = (starts[Math.floor(step.from / PAGE_OFFSETS)] ?? 0) + (step.from % PAGE_OFFSETS);
    const match = await search.find({ ...step, from });
    if (!match) return null;
    const page = starts.findLastIndex((start) => start <= match.start);
    const shift = page * PAGE_OFFSETS - (starts[page] ?? 0);
    return { ...match, start: match.start + shift, end: match.end + shift };
  };
}
