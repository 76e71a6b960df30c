/** The fixed limits. The documentation lists each; those that a user can change are settings. */
export const LIMITS = {
  itemsPerRead: 10_000,
  entriesPerList: 1_000_000,
  pagesPerList: 50_000,
  bytesPerList: 200 * 2 ** 20,
  /** Of the entries that a list leaves out. The rest are only counted. */
  namedRejects: 20,
  imagePixels: 100_000_000,
  unpackedBytes: 64 << 20,
  /** A sheet's XML is five times its text. */
  unpackedWorkbookBytes: 160 << 20,
  /** Texts and all that finds them. */
  passageIndexBytes: 400 << 20,
  inputRounds: 10,
  /** Questions in one round, and fields in one form. */
  questionsAtOnce: 100,
} as const;
