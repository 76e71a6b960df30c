import { estimateTokenCount } from 'tokenx';
import { revealHidden } from './hidden';

const SAMPLES = 32;
const SAMPLE_LENGTH = 1024;
/** Hashes and base64 hold no words: they cost several times what tokenx expects. */
const DENSE = /[\w+/=-]{32,}/g;
const DENSE_CHARACTERS_PER_TOKEN = 1.5;
/** Chat counts this way for a model whose tokenizer it lacks, and drops what does not fit by that count. */
const MOST_CHARACTERS_PER_TOKEN = 4;

function count(text: string): number {
  let dense = 0;
  // A model gets hidden characters written out.
  const words = revealHidden(text).replace(DENSE, (run) => {
    if ((run.match(/\d[a-z]|[a-z]\d/gi)?.length ?? 0) < run.length / 20) return run;
    dense += run.length;
    return ' ';
  });
  const estimate = estimateTokenCount(words) + dense / DENSE_CHARACTERS_PER_TOKEN;
  return Math.max(estimate, text.length / MOST_CHARACTERS_PER_TOKEN) + (text.match(/\n/g)?.length ?? 0);
}

/** Takes a few milliseconds at any size: a long text is judged by even samples. */
export function estimateTokens(text: string): number {
  if (text.length <= SAMPLES * SAMPLE_LENGTH) return Math.ceil(count(text));
  const stride = text.length / SAMPLES;
  let sampled = 0;
  for (let i = 0; i < SAMPLES; i++) sampled += count(text.slice(i * stride, i * stride + SAMPLE_LENGTH));
  return Math.ceil((sampled * stride) / SAMPLE_LENGTH);
}
