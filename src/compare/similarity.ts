const COMPARED_LENGTH = 8192;

export type Trigrams = ReadonlySet<string>;

export function trigramsOf(text: string): Trigrams {
  const trigrams = new Set<string>();
  for (let at = 0; at < Math.min(text.length, COMPARED_LENGTH); at++) trigrams.add(text.slice(at, at + 3));
  return trigrams;
}

/** The cosine of two sets, from zero to one. */
export function similarity(a: Trigrams, b: Trigrams): number {
  let shared = 0;
  for (const trigram of a) if (b.has(trigram)) shared++;
  return shared && shared / Math.sqrt(a.size * b.size);
}
