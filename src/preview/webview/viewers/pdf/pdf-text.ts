import type { PDFDocumentProxy } from 'pdfjs-dist';
import type { Matches, Pattern } from '../../../../base/jobs';
import type { Span } from '../../../../base/span';
import type { ItemSource } from '../../item-source';
import { load } from '../../lazy/load';
import { withinDeadline } from './open-document';

/** Each page has this many offsets to itself, so that one can be drawn without reading those before it. */
export const PAGE_OFFSETS = 2 ** 24;

/** The same part of the text form, whose `pages` hold the text that the layers do. */
export function inTextForm({ start, end }: Span, pages: readonly Span[]): Span | undefined {
  const first = pages[Math.floor(start / PAGE_OFFSETS)];
  const last = pages[Math.floor((end - 1) / PAGE_OFFSETS)];
  if (!first || !last) return undefined;
  return {
    start: Math.min(first.end, first.start + (start % PAGE_OFFSETS)),
    end: Math.min(last.end, last.start + ((end - 1) % PAGE_OFFSETS) + 1),
  };
}

/** The text of the pages, also of those that are not drawn, by the offsets of the text layers. */
export class PdfText {
  readonly #pages = new Map<number, string>();

  constructor(private readonly document: PDFDocumentProxy) {}

  get length(): number {
    return this.document.numPages * PAGE_OFFSETS;
  }

  async slice({ start, end }: Span): Promise<string> {
    const parts: string[] = [];
    for (let page = Math.floor(start / PAGE_OFFSETS); page * PAGE_OFFSETS < end; page++) {
      const offset = page * PAGE_OFFSETS;
      parts.push((await this.#page(page)).slice(Math.max(0, start - offset), end - offset));
    }
    const text = parts.join('\n');
    if (!text.trim()) throw new Error('These pages have no text.');
    return text;
  }

  async matches(item: ItemSource, pattern: Pattern, near: number): Promise<Matches> {
    const starts: number[] = [];
    let text = '';
    for (let page = 0; page < this.document.numPages; page++) {
      starts.push(text.length);
      text += `${await this.#page(page)}\n`;
    }
    const inLayer = (offset: number): number => {
      const page = starts.findLastIndex((start) => start <= offset);
      return page * PAGE_OFFSETS + offset - (starts[page] ?? 0);
    };
    const nearInText = (starts[Math.floor(near / PAGE_OFFSETS)] ?? text.length) + (near % PAGE_OFFSETS);
    const found = await item.matchesIn(text, pattern, nearInText);
    const listed = found.listed.map(({ start, end }) => ({ start: inLayer(start), end: inLayer(end - 1) + 1 }));
    return { ...found, listed };
  }

  async #page(index: number): Promise<string> {
    const { pageTextOf } = await load('pdf');
    const text =
      this.#pages.get(index) ?? (await withinDeadline(this.document.getPage(index + 1).then(pageTextOf))).text;
    this.#pages.set(index, text);
    return text;
  }
}
