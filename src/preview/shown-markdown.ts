// What rendered Markdown shows. The worker that parses it and the page that draws it must agree on this.

/** Any other tag is shown as it was written. */
export const RENDERED_TAGS: readonly string[] = [
  'a abbr b big blockquote br caption center cite code dd del details div dl dt em figcaption figure font h1 h2 h3 h4 h5 h6',
  'hr i img ins kbd li mark ol p picture pre q s samp section small span strike strong sub summary sup table tbody td tfoot',
  'th thead tr tt u ul var',
].flatMap((line) => line.split(' '));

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
