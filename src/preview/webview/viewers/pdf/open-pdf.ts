import type { PDFDocumentProxy, PDFPageProxy } from 'pdfjs-dist';
import type { Matches, Pattern } from '../../../../base/jobs';
import type { Span } from '../../../../base/span';
import { VIEW_LIMITS } from '../../../view-limits';
import { assetUrl } from '../../host';
import type { ItemSource } from '../../item-source';
import { load } from '../../lazy/load';
import { startWorker } from '../../workers/deadline-worker';

/** Each page has this many offsets to itself, so that one can be drawn without reading those before it. */
export const PAGE_OFFSETS = 2 ** 24;

const REASONS: Partial<Record<string, string>> = {
  PasswordException: 'The PDF needs a password.',
  InvalidPDFException: 'The PDF is damaged.',
};

export const pageAt = (offset: number): number => Math.floor(offset / PAGE_OFFSETS);

export function withinDeadline<T>(work: Promise<T>): Promise<T> {
  const { pdfDeadlineMs } = VIEW_LIMITS;
  const message = `The PDF took more than ${pdfDeadlineMs / 1000} s.`;
  return new Promise((resolve, reject) => {
    const late = setTimeout(() => reject(new Error(message)), pdfDeadlineMs);
    void work.then(resolve, reject).finally(() => clearTimeout(late));
  });
}

/** A document in its worker. It gives the text of any page, drawn or not, by the offsets of the text layers. */
export class OpenPdf {
  readonly #texts: string[] = [];

  private constructor(
    readonly item: ItemSource,
    readonly document: PDFDocumentProxy,
    readonly firstPage: PDFPageProxy,
    private readonly worker: Worker,
  ) {}

  static async open(item: ItemSource, signal: AbortSignal): Promise<OpenPdf> {
    const [{ openPdf }, blob] = await Promise.all([load('pdf'), item.blob(signal)]);
    const worker = await startWorker('pdf-worker.js', { type: 'module' });
    try {
      const document = await withinDeadline(openPdf(await blob.arrayBuffer(), worker, assetUrl('')));
      const firstPage = await withinDeadline(document.getPage(1));
      signal.throwIfAborted();
      return new OpenPdf(item, document, firstPage, worker);
    } catch (error) {
      worker.terminate();
      const reason = error instanceof Error ? REASONS[error.name] : undefined;
      throw reason ? new Error(reason, { cause: error }) : error;
    }
  }

  /** Destroying releases the fonts. A worker that is too busy to answer ends all the same. */
  close(): void {
    void withinDeadline(this.document.loadingTask.destroy())
      .catch(reportError)
      .finally(() => this.worker.terminate());
  }

  async slice({ start, end }: Span): Promise<string> {
    const parts: string[] = [];
    for (let page = pageAt(start); page * PAGE_OFFSETS < end; page++) {
      const offset = page * PAGE_OFFSETS;
      parts.push((await this.#textOf(page)).slice(Math.max(0, start - offset), end - offset));
    }
    const text = parts.join('\n');
    if (!text.trim()) throw new Error('These pages have no text.');
    return text;
  }

  async matches(pattern: Pattern, near: number): Promise<Matches> {
    const starts: number[] = [];
    let text = '';
    for (let page = 0; page < this.document.numPages; page++) {
      starts.push(text.length);
      text += `${await this.#textOf(page)}\n`;
    }
    const inLayer = (offset: number): number => {
      const page = starts.findLastIndex((start) => start <= offset);
      return page * PAGE_OFFSETS + offset - (starts[page] ?? 0);
    };
    const nearInText = (starts[pageAt(near)] ?? text.length) + (near % PAGE_OFFSETS);
    const found = await this.item.matchesIn(text, pattern, nearInText);
    const listed = found.listed.map(({ start, end }) => ({ start: inLayer(start), end: inLayer(end - 1) + 1 }));
    return { ...found, listed };
  }

  async #textOf(page: number): Promise<string> {
    const { pageTextOf } = await load('pdf');
    return (this.#texts[page] ??= (await withinDeadline(this.document.getPage(page + 1).then(pageTextOf))).text);
  }
}
