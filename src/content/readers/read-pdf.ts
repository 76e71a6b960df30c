// pdf.js needs these, and Node 20 lacks them.
import 'core-js/actual/array-buffer/transfer-to-fixed-length';
import 'core-js/actual/promise/with-resolvers';
import { join } from 'node:path';
import { getDocument, VerbosityLevel } from 'pdfjs-dist/legacy/build/pdf.mjs';
// Loading the parser here makes pdf.js run it in this thread, not in a worker of its own.
import 'pdfjs-dist/legacy/build/pdf.worker.mjs';
import type { DocumentText } from '../../base/jobs';
import type { Span } from '../../base/span';
import { pageTextOf } from '../documents/pdf-page-text';
import { EMPTY_PAGE } from '../item';
import { checkTextLength } from '../unpack';

/** Chinese, Japanese and Korean fonts often name a standard table of characters. This file runs as dist/read-pdf.js. */
const CHARACTER_MAPS = `${join(__dirname, 'webview', 'cmaps')}/`;

export async function read(bytes: Uint8Array): Promise<DocumentText> {
  const task = getDocument({
    data: new Uint8Array(bytes),
    verbosity: VerbosityLevel.ERRORS,
    useWasm: false,
    // Nothing is drawn, so no picture need be unpacked.
    maxImageSize: 0,
    cMapUrl: CHARACTER_MAPS,
  });
  try {
    const document = await task.promise;
    const pages: Span[] = [];
    let text = '';
    for (let number = 1; number <= document.numPages; number++) {
      const page = await document.getPage(number);
      const shown = (await pageTextOf(page)).text.trimEnd() || EMPTY_PAGE;
      text += `${text && '\n'}## Page ${number} of ${document.numPages}\n\n`;
      pages.push({ start: text.length, end: text.length + shown.length });
      text += `${shown}\n`;
      checkTextLength(text.length);
      page.cleanup();
    }
    return { text, pages };
  } finally {
    await task.destroy();
  }
}
