import { isSyllable, termsOf, wordsOf, type WordTerms } from './words';

const MOST_WORDS = 200;
/** They make a sentence a question, and a manual has them mostly in its lists of other questions. */
const ASKING_WORDS = new Set(
  [
    'what which who whom whose when where why how much many often can could should would will shall may might must',
    'do does did i me my we our you your it its is are was were be been am has have had there this that these those',
    'a an the of in on at to for from by with about as and or if any s',
  ].flatMap((line) => line.split(' ')),
);
/** Beside a word, which has 1. In English the stem has done the work of the pieces. */
const WEIGHT = { syllable: 0.5, accents: 0.5, pair: 0.5, syllablePair: 1, pieces: 2, englishPieces: 0.3 };

export interface AskedWord extends WordTerms {
  readonly isSyllable: boolean;
}

/** One thing that earns a passage points. */
export type Clue = { readonly term: string; readonly weight: number } & (
  | { readonly type: 'word' | 'piece' }
  /** `next` stands at most `reach` words after `term`. */
  | { readonly type: 'pair'; readonly next: string; readonly reach: number }
);

/** In capitals, `WHERE` is a word of SQL and `IT` a department. */
function isAsking(word: string): boolean {
  return ASKING_WORDS.has(word.toLowerCase()) && !/^[A-Z]{2}/.test(word);
}

/** The words that say what a question is about. */
export function askedWordsOf(question: string): AskedWord[] {
  const all = wordsOf(question).slice(0, MOST_WORDS);
  const words = all.every(isAsking) ? all : all.filter((word) => !isAsking(word));
  return words.map((word) => ({ ...termsOf(word), isSyllable: isSyllable(word) }));
}

function cluesOfWord(word: AskedWord, previous: AskedWord | undefined, isTextEnglish: boolean): Clue[] {
  const { stem, accented, pieces } = word;
  const clues: Clue[] = [{ type: 'word', term: stem, weight: word.isSyllable ? WEIGHT.syllable : 1 }];
  // People leave accents out, but where they type them, those tell words apart.
  if (accented) clues.push({ type: 'word', term: accented, weight: WEIGHT.accents });
  // A long word says more than a short one, but not in proportion.
  const ofPieces = isTextEnglish && /^[ -~]+$/.test(stem) ? WEIGHT.englishPieces : WEIGHT.pieces;
  for (const term of pieces) clues.push({ type: 'piece', term, weight: ofPieces / Math.sqrt(pieces.length) });
  if (previous && previous.stem !== stem) {
    const pair = word.isSyllable ? { reach: 1, weight: WEIGHT.syllablePair } : { reach: 2, weight: WEIGHT.pair };
    clues.push({ type: 'pair', term: previous.stem, next: stem, ...pair });
  }
  return clues;
}

/** What is asked twice counts once. */
export function cluesOf(words: readonly AskedWord[], isTextEnglish: boolean): Clue[] {
  const clues = words.flatMap((word, at) => cluesOfWord(word, words[at - 1], isTextEnglish));
  return [...new Map(clues.map((clue) => [clue.type === 'pair' ? clue.term + clue.next : clue.term, clue])).values()];
}
