import { revealHidden } from '../base/hidden';

// Chat drops, without a word, an attachment that is a few tokens over its share. So each guess here leans high.
// The rates were measured with the o200k tokenizer.

const SAMPLES = 32;
const SAMPLE_LENGTH = 1024;
/** Hashes and base64 hold no words: they cost several times what letters do. */
const DENSE = /[\w+/=-]{32,}/g;
const DENSE_CHARACTERS_PER_TOKEN = 1.4;
/** How chat counts where it has no tokenizer. */
const MOST_CHARACTERS_PER_TOKEN = 4;
/** About one token each, in English, code and data. */
const PIECE = / ?[A-Z]?[a-z]{1,9}| ?[A-Z]{1,2}|\d{1,3}| (?=\d)| ?[!-/:-@[-`{-~]{1,3}|(?:\r?\n){1,2}|[ \t]{2,16}|\t/g;
const TOKENS_PER_PIECE = 1.08;

/** A word in a sentence, as against one in code. */
const PROSE_WORD = /(?<=\p{L}[,.]? )[A-Za-z\u00c0-\u02ff\u1e00-\u1eff]+/gu;
/** Tokenizers know whole words of English, French, Spanish and Portuguese, and split those of most other languages. */
const FAMILIAR_WORD =
  /^(?:the|and|of|to|that|with|this|from|are|or|be|it|not|by|you|if|const|function|return|new|les|des|une|est|pas|dans|pour|que|los|las|del|el|para|não|uma|em|ou)$/;
/** The share of those words from which a text counts as familiar. */
const FAMILIAR_SHARE = 0.1;
const FOREIGN_LETTERS_PER_TOKEN = 2.7;

/** Tokens for each character, from the first range that holds it. A script that is not listed costs one for each byte. */
const RATES: readonly (readonly [first: number, last: number, tokens: number])[] = [
  [0x00a0, 0x017f, 0.6], // Accented letters
  [0x0370, 0x03ff, 0.52], // Greek
  [0x0410, 0x044f, 0.43], // The Cyrillic of Russian
  [0x0400, 0x052f, 1.2], // Other Cyrillic
  [0x0530, 0x05ff, 0.54], // Armenian, Hebrew
  [0x0600, 0x06ff, 0.54], // Arabic
  [0x0900, 0x09ff, 0.54], // Devanagari, Bengali
  [0x0a00, 0x0a7f, 0.76], // Gurmukhi
  [0x0b00, 0x0b7f, 1.3], // Odia
  [0x0a80, 0x0d7f, 0.58], // From Gujarati to Malayalam
  [0x0d80, 0x0dff, 0.72], // Sinhala
  [0x0e00, 0x0e7f, 0.56], // Thai
  [0x1000, 0x104f, 0.65], // Burmese
  [0x0e80, 0x109f, 2], // Lao, Tibetan
  [0x10a0, 0x10ff, 0.48], // Georgian
  [0x1200, 0x137f, 2.3], // Ethiopic
  [0x1780, 0x17ff, 0.74], // Khmer
  [0x1ea0, 0x1eff, 0.1], // Vietnamese
  [0x2000, 0x206f, 1], // Punctuation
  [0x2500, 0x259f, 0.6], // Boxes
  [0x2070, 0x2bff, 1.5], // Symbols
  [0x3000, 0x30ff, 0.85], // Kana
  [0x4e00, 0x9fff, 1.1], // Han
  [0xac00, 0xd7af, 0.92], // Hangul
  [0xd800, 0xdfff, 2], // Each half of an emoji or a rare character
  [0xff00, 0xffef, 1], // Full-width forms
];

const RATE_BY_CODE = new Float32Array(0x10000).fill(2, 0x80).fill(3.1, 0x800);
for (const [first, last, tokens] of RATES.toReversed()) RATE_BY_CODE.fill(tokens, first, last + 1);

function beyondAscii(text: string): number {
  let tokens = 0;
  for (let at = 0; at < text.length; at++) tokens += RATE_BY_CODE[text.charCodeAt(at)] ?? 0;
  return tokens;
}

/** What the words of a text cost beyond their pieces, as far as its language is not familiar. */
function foreignWords(text: string): number {
  const words = text.match(PROSE_WORD) ?? [];
  const familiar = words.filter((word) => FAMILIAR_WORD.test(word)).length / FAMILIAR_SHARE;
  if (familiar >= words.length) return 0;
  const extra = words.map((word) => word.length / FOREIGN_LETTERS_PER_TOKEN - (word.match(PIECE)?.length ?? 0));
  return extra.reduce((sum, tokens) => sum + Math.max(0, tokens), 0) * (1 - familiar / words.length);
}

function count(text: string): number {
  // A model gets hidden characters written out.
  const revealed = revealHidden(text);
  let dense = 0;
  const words = revealed.replace(DENSE, (run) => {
    if ((run.match(/\d[a-z]|[a-z]\d/gi)?.length ?? 0) < run.length / 20) return run;
    dense += run.length;
    return ' ';
  });
  const pieces = (words.match(PIECE)?.length ?? 0) * TOKENS_PER_PIECE;
  const estimate = pieces + foreignWords(words) + beyondAscii(words) + dense / DENSE_CHARACTERS_PER_TOKEN;
  return Math.max(estimate, revealed.length / MOST_CHARACTERS_PER_TOKEN);
}

/** Takes a few milliseconds at any size: a long text is judged by even samples. */
export function estimateTokens(text: string): number {
  if (text.length <= SAMPLES * SAMPLE_LENGTH) return Math.ceil(count(text));
  const stride = text.length / SAMPLES;
  let sampled = 0;
  for (let i = 0; i < SAMPLES; i++) sampled += count(text.slice(i * stride, i * stride + SAMPLE_LENGTH));
  return Math.ceil((sampled * stride) / SAMPLE_LENGTH);
}
