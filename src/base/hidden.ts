import { replacedSpans, type Span } from './span';

// Everything that can draw nothing: controls (but not tab, line ends, form feed or the escape of a coloured log),
// format characters, variation selectors and blank fillers.
const INVISIBLE = /(?:[^\P{Cc}\t\n\f\r\x1b]|[\p{Default_Ignorable_Code_Point}\ufff9-\ufffb]){1,4096}/gu; // eslint-disable-line no-control-regex
const script = (...names: string[]): RegExp => new RegExp(`[${names.map((name) => `\\p{scx=${name}}`).join('')}]`, 'u');
const RIGHT_TO_LEFT = script('Arabic', 'Hebrew', 'Syriac', 'Thaana', 'Nko', 'Adlam');
const UNSPACED = script('Thai', 'Lao', 'Khmer', 'Myanmar', 'Tibetan', 'Han', 'Hiragana', 'Katakana');
const MONGOLIAN = script('Mongolian');
const LETTER = /[\p{L}\p{M}]/u;
const NEVER_JOINS = script('Latin', 'Greek', 'Cyrillic');
const EMOJI = /[\p{Extended_Pictographic}\p{Emoji_Modifier}]/u;
/** The only tag sequences that draw something: the flags of England, Scotland and Wales. */
const FLAG_TAGS = new Set(
  ['gbeng', 'gbsct', 'gbwls'].map((region) =>
    String.fromCodePoint(...[...Array.from(region, (letter) => 0xe0000 + letter.charCodeAt(0)), 0xe007f]),
  ),
);
const NEARBY = 120;

const joins = (character: string): boolean => LETTER.test(character) && !NEVER_JOINS.test(character);

/** Whether a run of invisible characters does the job that it has in ordinary writing. */
function isOrdinary(text: string, run: string, start: number): boolean {
  const end = start + run.length;
  const before = Array.from(text.slice(Math.max(0, start - 2), start)).at(-1) ?? '';
  const after = Array.from(text.slice(end, end + 2))[0] ?? '';
  if (run === '\ufeff') return start === 0;
  if (run === '\u00ad' || run === '\u034f') return LETTER.test(before) && LETTER.test(after);
  if (/^[\ufe0e\ufe0f]$/.test(run)) return /\p{Emoji}/u.test(before) && (before > '9' || after === '\u20e3');
  if (/^\ufe0f?\u200d$/.test(run) && EMOJI.test(before) && EMOJI.test(after)) return true;
  if (/^(?:\u200c|\u200d){1,2}$/.test(run)) return joins(before) || joins(after);
  if (run === '\u200b' || run === '\u2060') return UNSPACED.test(before) || UNSPACED.test(after);
  if (/^[\ufe00-\ufe0d\u{e0100}-\u{e01ef}]$/u.test(run)) return /[\p{Script=Han}\p{Sm}]/u.test(before) && before > '~';
  if (/^[\u180b-\u180f]{1,2}$/.test(run)) return MONGOLIAN.test(before) || MONGOLIAN.test(after);
  // Marks, embeddings and isolates belong to right-to-left writing. Overrides never do.
  if (/^[\u061c\u200e\u200f\u202a-\u202c\u2066-\u2069]{1,3}$/.test(run)) {
    return RIGHT_TO_LEFT.test(text.slice(Math.max(0, start - NEARBY), end + NEARBY).replaceAll('\u061c', ''));
  }
  return before === '\u{1f3f4}' && FLAG_TAGS.has(run);
}

/** The runs of characters that a reader cannot see, or that reorder what is seen, but that a model would get. */
export function* hiddenSpans(text: string): Generator<Span> {
  for (const { 0: run, index } of text.matchAll(INVISIBLE)) {
    if (!isOrdinary(text, run, index)) yield { start: index, end: index + run.length };
  }
}

/** `U+200B` */
export function codePointName(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
}

/** The text with each hidden character written out, as `<U+200B>`. */
export function revealHidden(text: string): string {
  return replacedSpans(text, hiddenSpans(text), (run) =>
    Array.from(run, (each) => `<${codePointName(each)}>`).join(''),
  );
}

/** Whether an invisible character is ordinary depends on the writing around it. */
const CONTEXT = 256;

/** The hidden characters in one part of a text, without reading the rest. */
export function hiddenWithin(text: string, { start, end }: Span): Span[] {
  const from = Math.max(0, start - CONTEXT);
  return Array.from(hiddenSpans(text.slice(from, end + CONTEXT)), (span) => ({
    start: Math.max(start, from + span.start),
    end: Math.min(end, from + span.end),
  })).filter((span) => span.start < span.end);
}
