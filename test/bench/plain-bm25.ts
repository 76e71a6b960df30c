const wordsOf = (text: string) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** The yardstick: BM25 over whole words, as a textbook has it. */
export function plainBm25(passages: string[]) {
  const index = new Map<string, Map<number, number>>();
  const lengths = passages.map((passage, at) => {
    const words = wordsOf(passage);
    for (const word of words) {
      const counts = index.get(word) ?? new Map();
      index.set(word, counts.set(at, (counts.get(at) ?? 0) + 1));
    }
    return words.length;
  });
  const usualLength = lengths.reduce((sum, length) => sum + length, 0) / passages.length;
  return (question: string) => {
    const scores = new Map<number, number>();
    for (const counts of wordsOf(question).flatMap((word) => index.get(word) ?? [])) {
      const idf = Math.log(1 + (passages.length - counts.size + 0.5) / (counts.size + 0.5));
      for (const [at, count] of counts) {
        const damping = 1.2 * (0.25 + (0.75 * lengths[at]) / usualLength);
        scores.set(at, (scores.get(at) ?? 0) + (idf * count * 2.2) / (count + damping));
      }
    }
    return [...scores].sort(([, a], [, b]) => b - a).slice(0, 10);
  };
}
