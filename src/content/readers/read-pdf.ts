// pdf.js needs these, and Node 20 lacks them.
import 'core-js/actual/array-buffer/transfer-to-fixed-length';
import 'core-js/actual/promise/with-resolvers';
import { join } from 'node:path';
import { getDocument, VerbosityLevel } from 'pdfjs-dist/legacy/build/pdf.mjs';
// Loading the parser here makes pdf.js run it in this thread, not in a worker of its own.
import 'pdfjs-dist/legacy/build/pdf.worker.mjs';
import { pageTextOf } from '../documents/pdf-page-text';
import { checkTextLength } from '../unpack';

/** Chinese, Japanese and Korean fonts often name a standard table of characters. This file runs as dist/read-pdf.js. */
const CHARACTER_MAPS = `${join(__dirname, 'webview', 'cmaps')}/`;

export async function pdfText(bytes: Uint8Array): Promise<string[]> {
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
    const pages: string[] = [];
    let length = 0;
    for (let number = 1; number <= document.numPages; number++) {
      const page = await document.getPage(number);
      const { text } = await pageTextOf(page);
      length += text.length;
      checkTextLength(length);
      pages.push(text);
      page.cleanup();
    }
    return pages;
  } finally {
    await task.destroy();
  }
}
