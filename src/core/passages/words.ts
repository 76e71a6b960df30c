import { fold } from '../search/search-index';

// No language is detected, and none has a stemmer or a list of stop words: pieces of words stand in for both.

/** Scripts in which one character is a syllable, and often a word. */
const SYLLABLE = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}ー`;
/** Alphabets that are written without spaces. */
const UNSPACED = /[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const HAS_SYLLABLES = new RegExp(`[${SYLLABLE}]`, 'u');
const SYLLABLE_RUN = new RegExp(`([${SYLLABLE}]+)`, 'u');
/** Scripts that leave vowels unwritten, so that three letters say as much as four do elsewhere. */
const ABJAD = /[\p{sc=Arabic}\p{sc=Hebrew}]/u;
const OPTIONAL_MARKS = /[\u0591-\u05c7\u064b-\u065f\u0670]|\u0640/g;
const ASCII_WORD = /[a-z\d]+/gi;
const WORD = /[\p{L}\p{N}\p{M}]+/gu;
const CASE_CHANGE = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L}{3})(?=\d+$)/u;
/** What is longer is data, in which pieces would only fill the index. */
const LONGEST_WORD = 48;

/** Begins the term of a word with just the accents that it has. */
export const SPELLED = '=';

const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });

function addWordsOfRun(run: string, words: string[]): void {
  if (HAS_SYLLABLES.test(run)) {
    let previous = '';
    for (const character of run) {
      words.push(character);
      if (previous) words.push(previous + character);
      previous = character;
    }
  } else if (UNSPACED.test(run)) {
    for (const { segment } of segmenter.segment(run)) words.push(segment);
  } else if (run) {
    words.push(run);
  }
}

/** How many letters one character of this text stands for, judged by its start. */
export function densityOf(text: string): number {
  const sample = text.slice(0, 2000);
  if (!/[\u3000-\ud7ff]/.test(sample)) return 1;
  return 1 + (2 * (sample.length - sample.replace(new RegExp(SYLLABLE_RUN, 'gu'), '').length)) / sample.length;
}

/** The words of a text as they are spelled. In Chinese, Japanese and Korean: each character, and each pair. */
export function wordsOf(text: string): string[] {
  if (!/[^\0-~]/.test(text)) return text.match(ASCII_WORD) ?? [];
  const runs = text.normalize('NFKC').match(WORD) ?? [];
  if (!HAS_SYLLABLES.test(text) && !UNSPACED.test(text)) return runs;
  const words: string[] = [];
  for (const run of runs.flatMap((each) => each.split(SYLLABLE_RUN))) addWordsOfRun(run, words);
  return words;
}

/**
 * What a word is found by: itself, and its runs of four letters. `retried` shares some with `retry`, and
 * `Zahlungsfrist` with `Frist`. The parts of `maxRetryCount` count as words.
 */
export function termsOf(word: string): string[] {
  const terms = new Set<string>();
  const isPlain = word.length > LONGEST_WORD || /^.[a-z]*$/.test(word);
  for (const part of isPlain ? [word] : [word, ...word.split(CASE_CHANGE)]) {
    const folded = fold(part).replace(OPTIONAL_MARKS, '').replaceAll('ı', 'i');
    const padded = ` ${folded} `;
    terms.add(padded);
    terms.add(SPELLED + part.toLowerCase());
    if (part.length > LONGEST_WORD || /\d/.test(part) || HAS_SYLLABLES.test(part)) continue;
    const length = ABJAD.test(part) ? 3 : 4;
    for (let at = 0; at + length <= padded.length; at++) terms.add(padded.slice(at, at + length));
  }
  return [...terms];
}

export function isPiece(term: string): boolean {
  return !term.startsWith(SPELLED) && !(term.startsWith(' ') && term.endsWith(' '));
}
