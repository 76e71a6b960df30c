/** Text travels and is drawn in blocks of about this many UTF-16 code units. */
export const BLOCK_LENGTH = 4096;

const MB = 1024 * 1024;

/** Past one of these a viewer gives way to plain source. Lengths are in UTF-16 code units. */
export const VIEW_LIMITS = {
  colouredLength: MB,
  markdownLength: MB,
  listingLength: MB / 4,
  /** JSON, XML and SVG, which the page needs whole. */
  wholeLength: 8 * MB,
  /** One row of a table, or one value of JSON or XML. */
  rowLength: MB / 4,
  columns: 500,
  depth: 200,
  bytesPerReply: 2 * MB,
  workerDeadlineMs: 5000,
  pdfDeadlineMs: 20_000,
} as const;

export function blockCount(length: number): number {
  return Math.max(1, Math.ceil(length / BLOCK_LENGTH));
}
