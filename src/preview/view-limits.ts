/** Text travels and is drawn in blocks of about this many UTF-16 code units. */
export const BLOCK_LENGTH = 4096;

const MB = 1024 * 1024;

/** Past one of these a viewer gives way to plain source. Lengths are in UTF-16 code units. */
export const VIEW_LIMITS = {
  colouredLength: MB,
  markdownLength: MB,
  /** The page builds these without a pause, and cannot be stopped at a deadline. */
  markdownElements: 50_000,
  markdownHiddenRuns: 1000,
  /** Of the pictures that one page links to. Past either, the rest stay labels. */
  pictures: 100,
  pictureBytes: 32 * MB,
  listingLength: MB / 4,
  /** Longer JSON and XML open as source, which paints at once, and are formatted when asked. */
  promptLength: 2 * MB,
  /** JSON, XML and SVG, which the page needs whole. */
  wholeLength: 8 * MB,
  /** One row of a table, or one value of JSON or XML. */
  rowLength: MB / 4,
  columns: 500,
  depth: 200,
  bytesPerReply: 2 * MB,
  copiedHexBytes: 4 * MB,
  workerDeadlineMs: 5000,
  pdfDeadlineMs: 20_000,
} as const;

export function blockCount(length: number): number {
  return Math.max(1, Math.ceil(length / BLOCK_LENGTH));
}
