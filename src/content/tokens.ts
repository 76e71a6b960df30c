import { estimateTokenCount } from 'tokenx';
import { revealHidden } from '../base/hidden';

// Chat drops, without a word, an attachment that is a few tokens over its share. So each guess here errs high.

const SAMPLES = 32;
const SAMPLE_LENGTH = 1024;
/** Hashes and base64 hold no words: they cost several times what tokenx expects. */
const DENSE = /[\w+/=-]{32,}/g;
const DENSE_CHARACTERS_PER_TOKEN = 1.4;
/** How chat counts where it has no tokenizer. */
const MOST_CHARACTERS_PER_TOKEN = 4;
/** About one token each. Tokenx is close for prose and code, but too low for data and for some scripts. */
const PIECE = new RegExp(
  [
    / ?[A-Z]?[a-z]{1,8}| ?[A-Z]{1,2}/,
    /\d{1,3}/,
    / ?[!-/:-@[-`{-~]{1,3}/,
    /\r?\n|[ \t]{1,16}/,
    // Accented letters, symbols, and each half of an emoji.
    /[\u00c0-\u024f\u2000-\u2bff\ud800-\udfff]/,
    // From Greek to Arabic; from Devanagari to Khmer.
    / ?[\u0370-\u08ff]{1,7}| ?[\u0900-\u17ff]{1,3}/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);
const TOKENS_PER_PIECE = 1.08;

function count(text: string): number {
  // A model gets hidden characters written out.
  const revealed = revealHidden(text);
  let dense = 0;
  const words = revealed.replace(DENSE, (run) => {
    if ((run.match(/\d[a-z]|[a-z]\d/gi)?.length ?? 0) < run.length / 20) return run;
    dense += run.length;
    return ' ';
  });
  const pieces = words.match(PIECE)?.length ?? 0;
  const estimate = Math.max(estimateTokenCount(words), pieces * TOKENS_PER_PIECE) + dense / DENSE_CHARACTERS_PER_TOKEN;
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
