import { isSyllable, termsOf, wordsOf, type WordTerms } from './words';

const MOST_WORDS = 200;
/** Two words of a question count as a pair where the second stands at most so many words after the first. */
export const WIDEST_PAIR = 2;
/** They make a sentence a question, and a manual has them mostly in its lists of other questions. */
const STOP_WORDS = new Set(
  [
    'what which who whom whose when where why how much many often can could should would will shall may might must',
    'do does did i me my we our you your it its is are was were be been am has have had there this that these those',
    'a an the of in on at to for from by with about as and or if any s',
  ].flatMap((line) => line.split(' ')),
);
/** Beside a word, which has 1. In English the stem has done the work of the n-grams. */
const WEIGHT = { syllable: 0.5, accents: 0.5, pair: 0.5, syllablePair: 1, ngrams: 2, englishNgrams: 0.3 };

export interface QueryWord extends WordTerms {
  readonly isSyllable: boolean;
}

/** One thing that earns a passage points. */
export type QueryTerm = { readonly term: string; readonly weight: number } & (
  | { readonly type: 'word' | 'ngram' }
  /** `next` stands at most `window` words after `term`. */
  | { readonly type: 'pair'; readonly next: string; readonly window: number }
);

/** In capitals, `WHERE` is a word of SQL and `IT` a department. */
function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word.toLowerCase()) && !/^[A-Z]{2}/.test(word);
}

/** The words that say what a question is about. */
export function queryWordsOf(question: string): QueryWord[] {
  const all = wordsOf(question).slice(0, MOST_WORDS);
  const words = all.every(isStopWord) ? all : all.filter((word) => !isStopWord(word));
  return words.map((word) => ({ ...termsOf(word), isSyllable: isSyllable(word) }));
}

function queryTermsOfWord(word: QueryWord, previous: QueryWord | undefined, isTextEnglish: boolean): QueryTerm[] {
  const { stem, accented, ngrams } = word;
  const queryTerms: QueryTerm[] = [{ type: 'word', term: stem, weight: word.isSyllable ? WEIGHT.syllable : 1 }];
  // People leave accents out, but where they type them, those tell words apart.
  if (accented) queryTerms.push({ type: 'word', term: accented, weight: WEIGHT.accents });
  // A long word says more than a short one, but not in proportion.
  const ngramsWeight = isTextEnglish && /^[ -~]+$/.test(stem) ? WEIGHT.englishNgrams : WEIGHT.ngrams;
  for (const term of ngrams) queryTerms.push({ type: 'ngram', term, weight: ngramsWeight / Math.sqrt(ngrams.length) });
  if (previous && previous.stem !== stem) {
    const [window, weight] = word.isSyllable ? [1, WEIGHT.syllablePair] : [WIDEST_PAIR, WEIGHT.pair];
    queryTerms.push({ type: 'pair', term: previous.stem, next: stem, window, weight });
  }
  return queryTerms;
}

/** What is asked twice counts once. */
export function queryTermsOf(words: readonly QueryWord[], isTextEnglish: boolean): QueryTerm[] {
  const queryTerms = words.flatMap((word, at) => queryTermsOfWord(word, words[at - 1], isTextEnglish));
  const keyOf = (each: QueryTerm): string => (each.type === 'pair' ? each.term + each.next : each.term);
  return [...new Map(queryTerms.map((each) => [keyOf(each), each])).values()];
}
