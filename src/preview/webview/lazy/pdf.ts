// The legacy build, because the other needs a newer Chromium than the oldest supported editor has.
import { getDocument, PDFWorker, type PDFDocumentProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { LIMITS } from '../../../base/limits';

export { pageTextOf } from '../../../content/documents/pdf-page-text';
export { TextLayer } from 'pdfjs-dist/legacy/build/pdf.mjs';

/** Pages are only drawn: scripts, forms and links in the document stay inactive. */
export function openPdf(data: ArrayBuffer, port: Worker, assets: string): Promise<PDFDocumentProxy> {
  return getDocument({
    data,
    worker: PDFWorker.create({ port }),
    cMapUrl: `${assets}cmaps/`,
    standardFontDataUrl: `${assets}standard_fonts/`,
    wasmUrl: `${assets}wasm/`,
    // Only the page can fetch the extension's files.
    useWorkerFetch: false,
    maxImageSize: LIMITS.imagePixels,
  }).promise;
}
