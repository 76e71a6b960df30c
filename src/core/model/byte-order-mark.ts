const ENCODINGS = { efbbbf: 'utf-8', fffe: 'utf-16le', feff: 'utf-16be' } as const;

/** The encoding that a byte order mark names. */
export function markedEncoding(bytes: Uint8Array): (typeof ENCODINGS)[keyof typeof ENCODINGS] | undefined {
  const start = Buffer.from(bytes.subarray(0, 3)).toString('hex');
  return Object.entries(ENCODINGS).find(([mark]) => start.startsWith(mark))?.[1];
}
