import { stem } from 'porter2';
import { fold } from '../names/fold';

// No language is detected. English has a stemmer, and n-grams of words stand in for one in every other language.

/** Kana, Han and Hangul, in which one character is a syllable and often a word. */
const SYLLABLES = [
  [0x3040, 0x30ff],
  [0x3400, 0x9fff],
  [0xac00, 0xd7af],
] as const;
const SYLLABLE_RANGES = SYLLABLES.map((range) => range.map((code) => String.fromCharCode(code)).join('-')).join('');
const SYLLABLE = new RegExp(`[${SYLLABLE_RANGES}]`, 'g');
/** Thai, Lao, Myanmar and Khmer, which are written without spaces. */
const UNSPACED = /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]+/g;
/** Scripts that leave vowels unwritten, so that three letters say as much as four do elsewhere. */
const ABJAD = /[\p{sc=Arabic}\p{sc=Hebrew}]/u;
const OPTIONAL_MARKS = /[\u0591-\u05c7\u064b-\u065f\u0670]|\u0640/g;
const BEYOND_ASCII = /[^\0-~]/;
const NO_WORD = /[^\0-~\p{L}\p{N}\p{M}]/gu;
/** `C++` and `F#` keep their signs, as characters that cannot part words. */
const SIGN = /(?:\+\+|#)(?<=\b[A-Za-z](?:\+\+|#))(?![A-Za-z])/g;
const SIGNS: Record<string, string> = { '++': '⧺ ', '#': '♯ ' };
/** In a text that `spaced` has made. */
const WORD = new RegExp(String.raw`[${SYLLABLE_RANGES}]|[^\0-/:-@[-\x60{-\x7f${SYLLABLE_RANGES}]+`, 'g');
/** The same, for each code unit. */
export const KIND = { gap: 0, letter: 1, syllable: 2 };
export const KINDS = new Uint8Array(0x10000).fill(KIND.letter);
for (let code = 0; code < 0x80; code++) if (String.fromCharCode(code).search(WORD) < 0) KINDS[code] = KIND.gap;
for (const [first, last] of SYLLABLES) KINDS.fill(KIND.syllable, first, last + 1);
const CASE_CHANGE = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L}{3})(?=\d+$)/u;
/** What is longer is data, in which n-grams would only fill the index. */
const LONGEST_WORD = 48;

/** Making one takes 20 ms, and few texts need it. */
let segmenter: Intl.Segmenter | undefined;

function segmented(run: string): string {
  segmenter ??= new Intl.Segmenter(undefined, { granularity: 'word' });
  return ` ${Array.from(segmenter.segment(run), ({ segment }) => segment).join(' ')} `;
}

/** A text in which nothing but ASCII stands between the words. */
export function spaced(text: string): string {
  const isAscii = Buffer.byteLength(text) === text.length;
  const plain = isAscii ? text : text.normalize('NFKC').replace(NO_WORD, ' ').replace(UNSPACED, segmented);
  return plain.includes('#') || plain.includes('++') ? plain.replace(SIGN, (sign) => SIGNS[sign] ?? sign) : plain;
}

/** As they are spelled. In Chinese, Japanese and Korean, each character is one. */
export function wordsOf(text: string): string[] {
  return spaced(text).match(WORD) ?? [];
}

export function isSyllable(word: string): boolean {
  return KINDS[word.charCodeAt(0)] === KIND.syllable;
}

/** How many letters one character of this text stands for, judged by its start. */
export function densityOf(text: string): number {
  const sample = text.slice(0, 2000);
  return 1 + (2 * (sample.match(SYLLABLE)?.length ?? 0)) / Math.max(sample.length, 1);
}

/** What a word is found by. No two kinds of term look alike. */
export interface WordTerms {
  /** The same for `Retries` and `retried`. */
  readonly stem: string;
  /** The stems of `max`, `Retry` and `Count` in `maxRetryCount`. */
  readonly parts: readonly string[];
  /** Its runs of four letters, which `Zahlungsfrist` shares with `Frist`. */
  readonly ngrams: readonly string[];
  /** With its accents, where it has any. */
  readonly accented: string | undefined;
}

function folded(word: string): string {
  return BEYOND_ASCII.test(word) ? fold(word).replace(OPTIONAL_MARKS, '').replaceAll('ı', 'i') : word.toLowerCase();
}

function stemOf(word: string): string {
  return `=${stem(folded(word))}`;
}

function ngramsOf(word: string): string[] {
  if (/\d/.test(word)) return [];
  const padded = ` ${folded(word)} `;
  const length = ABJAD.test(word) ? 3 : 4;
  const ngrams: string[] = [];
  for (let at = 0; at + length <= padded.length; at++) ngrams.push(padded.slice(at, at + length));
  return ngrams;
}

export function termsOf(word: string): WordTerms {
  if (word.length > LONGEST_WORD) return { stem: `=${word.toLowerCase()}`, parts: [], ngrams: [], accented: undefined };
  const parts = /^.[a-z]*$/.test(word) ? [] : word.split(CASE_CHANGE);
  const hasAccents = BEYOND_ASCII.test(word) && /\p{sc=Latin}\p{M}/u.test(word.normalize('NFD'));
  return {
    stem: stemOf(word),
    parts: parts.length > 1 ? parts.map(stemOf) : [],
    ngrams: ngramsOf(word),
    accented: hasAccents ? `"${word.toLowerCase()}` : undefined,
  };
}
