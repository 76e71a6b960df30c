import { fold } from '../names/fold';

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
const BEYOND_ASCII = /[^\0-~]/;
const RUN_BEYOND_ASCII = /[^\0-~]+/g;
const NO_WORD = /[^\p{L}\p{N}\p{M}]/gu;
/** In a text that `spaced` has made. */
const WORD = /[A-Za-z\d\x80-\uffff]+/g;
/** The same, as a 1 for each code unit. */
export const IS_IN_WORD = new Uint8Array(0x10000).fill(1, 0x80);
for (let code = 0; code < 0x80; code++) IS_IN_WORD[code] = Number(String.fromCharCode(code).search(WORD) === 0);
const CASE_CHANGE = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L}{3})(?=\d+$)/u;
/** What is longer is data, in which pieces would only fill the index. */
const LONGEST_WORD = 48;

/** Begins the term of a word with just the accents that it has. */
export const SPELLED = '=';

/** Making one takes 20 ms, and few texts need it. */
let segmenter: Intl.Segmenter | undefined;

function addWordsOfRun(run: string, words: string[]): void {
  if (HAS_SYLLABLES.test(run)) {
    let previous = '';
    for (const character of run) {
      words.push(character);
      if (previous) words.push(previous + character);
      previous = character;
    }
  } else if (UNSPACED.test(run)) {
    segmenter ??= new Intl.Segmenter(undefined, { granularity: 'word' });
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

/** A text in which nothing but ASCII parts the words. In Chinese, Japanese and Korean, each character and each pair is one. */
export function spaced(text: string): string {
  if (Buffer.byteLength(text) === text.length) return text;
  const plain = text.normalize('NFKC').replace(RUN_BEYOND_ASCII, (run) => run.replace(NO_WORD, ' '));
  if (!HAS_SYLLABLES.test(text) && !UNSPACED.test(text)) return plain;
  const words: string[] = [];
  for (const run of plain.match(WORD)?.flatMap((each) => each.split(SYLLABLE_RUN)) ?? []) addWordsOfRun(run, words);
  return words.join(' ');
}

/** As they are spelled. */
export function wordsOf(text: string): string[] {
  return spaced(text).match(WORD) ?? [];
}

/**
 * What a word is found by: itself, and its runs of four letters. `retried` shares some with `retry`, and
 * `Zahlungsfrist` with `Frist`. The parts of `maxRetryCount` count as words. A term may come twice.
 */
export function forEachTerm(word: string, visit: (text: string, start: number, end: number) => void): void {
  const isPlain = word.length > LONGEST_WORD || /^.[a-z]*$/.test(word);
  const isAscii = !BEYOND_ASCII.test(word);
  for (const part of isPlain ? [word] : [word, ...word.split(CASE_CHANGE)]) {
    const lower = part.toLowerCase();
    const padded = ` ${isAscii ? lower : fold(part).replace(OPTIONAL_MARKS, '').replaceAll('ı', 'i')} `;
    visit(padded, 0, padded.length);
    visit(SPELLED + lower, 0, SPELLED.length + lower.length);
    if (part.length > LONGEST_WORD || /\d/.test(part) || (!isAscii && HAS_SYLLABLES.test(part))) continue;
    const length = !isAscii && ABJAD.test(part) ? 3 : 4;
    for (let at = 0; at + length <= padded.length; at++) visit(padded, at, at + length);
  }
}

export function termsOf(word: string): string[] {
  const terms = new Set<string>();
  forEachTerm(word, (text, start, end) => terms.add(text.slice(start, end)));
  return [...terms];
}

export function isPiece(term: string): boolean {
  return !term.startsWith(SPELLED) && !(term.startsWith(' ') && term.endsWith(' '));
}
