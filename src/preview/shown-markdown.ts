// What rendered Markdown shows. The worker that parses it and the page that draws it must agree on this.

export function wordsOf(text: string): string[] {
  return text.match(/\p{L}{2,}/gu) ?? [];
}

/** Those of `words` that `shown` lacks, or has fewer times. */
export function missingWords(words: readonly string[], shown: string): string[] {
  const left = new Map<string, number>();
  for (const word of wordsOf(shown)) left.set(word, (left.get(word) ?? 0) + 1);
  return words.filter((word) => {
    const count = left.get(word) ?? 0;
    left.set(word, count - 1);
    return count <= 0;
  });
}
