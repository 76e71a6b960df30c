import type { PDFDocumentProxy, PDFPageProxy } from 'pdfjs-dist';
import { VIEW_LIMITS } from '../../../view-limits';
import { assetUrl } from '../../host';
import type { ItemSource } from '../../item-source';
import { load } from '../../lazy/load';
import { startWorker } from '../../workers/deadline-worker';

export interface OpenPdf {
  readonly document: PDFDocumentProxy;
  readonly firstPage: PDFPageProxy;
  close(): void;
}

export function withinDeadline<T>(work: Promise<T>): Promise<T> {
  const { pdfDeadlineMs } = VIEW_LIMITS;
  return new Promise((resolve, reject) => {
    const late = setTimeout(
      () => reject(new Error(`The PDF took more than ${pdfDeadlineMs / 1000} s.`)),
      pdfDeadlineMs,
    );
    void work.then(resolve, reject).finally(() => clearTimeout(late));
  });
}

const REASONS: Partial<Record<string, string>> = {
  PasswordException: 'The PDF needs a password.',
  InvalidPDFException: 'The PDF is damaged.',
};

export async function openDocument(item: ItemSource, signal: AbortSignal): Promise<OpenPdf> {
  const [{ openPdf }, blob] = await Promise.all([load('pdf'), item.blob(signal)]);
  const worker = await startWorker('pdf-worker.js', { type: 'module' });
  try {
    const document = await withinDeadline(openPdf(await blob.arrayBuffer(), worker, assetUrl('')));
    const firstPage = await withinDeadline(document.getPage(1));
    signal.throwIfAborted();
    return {
      document,
      firstPage,
      // Destroying releases the fonts. A worker that is too busy to answer ends all the same.
      close: () =>
        void withinDeadline(document.loadingTask.destroy())
          .catch(reportError)
          .finally(() => worker.terminate()),
    };
  } catch (error) {
    worker.terminate();
    const reason = error instanceof Error ? REASONS[error.name] : undefined;
    throw reason ? new Error(reason, { cause: error }) : error;
  }
}
