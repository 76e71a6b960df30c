// How well the words of a query fit an entry's search text: the lower the better, undefined for not at all.

const WORD_START = /[\s/._:-]/;

/** Each word costs least at the start of the label, then elsewhere in it, then in the name, URI or description. */
export function exactCost(text: string, words: readonly string[]): number | undefined {
  let cost = 0;
  for (const word of words) {
    const at = text.indexOf(word);
    if (at < 0) return undefined;
    const place = at < text.indexOf('\t') ? 0 : at < text.indexOf('\n') ? 4 : 8;
    cost += at === 0 ? 0 : place + (WORD_START.test(text.charAt(at - 1)) ? 1 : 3);
  }
  return cost * 1000 + text.indexOf('\t');
}

/** How far apart the letters of each word lie. Descriptions are left out: a paragraph holds most letters. */
export function scatteredCost(text: string, words: readonly string[]): number | undefined {
  let cost = 0;
  for (const word of words) {
    let at = -1;
    for (let i = 0; i < word.length; i++) {
      const next = text.indexOf(word.charAt(i), at + 1);
      if (next < 0) return undefined;
      if (next > at + 1) cost += WORD_START.test(text.charAt(next - 1)) ? 1 : 3;
      at = next;
    }
    if (at > text.indexOf('\n')) return undefined;
    if (at > text.indexOf('\t')) cost += 5;
  }
  return cost * 1000 + text.indexOf('\t');
}
