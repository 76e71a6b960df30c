// pdf.js needs this, and Node 20 lacks it.
import 'core-js/actual/promise/with-resolvers';
import { join } from 'node:path';
import { getDocument, VerbosityLevel } from 'pdfjs-dist/legacy/build/pdf.mjs';
// Loading the parser here makes pdf.js run it in this thread, not in a worker of its own.
import 'pdfjs-dist/legacy/build/pdf.worker.mjs';

/** Chinese, Japanese and Korean fonts often name a standard table of characters. This file runs as dist/read-pdf.js. */
const CHARACTER_MAPS = `${join(__dirname, 'webview', 'cmaps')}/`;

export async function pdfText(bytes: Uint8Array): Promise<string[]> {
  const task = getDocument({
    data: new Uint8Array(bytes),
    verbosity: VerbosityLevel.ERRORS,
    useWasm: false,
    cMapUrl: CHARACTER_MAPS,
  });
  try {
    const document = await task.promise;
    const pages: string[] = [];
    for (let number = 1; number <= document.numPages; number++) {
      const { items } = await (await document.getPage(number)).getTextContent();
      pages.push(items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join(''));
    }
    return pages;
  } finally {
    await task.destroy();
  }
}
