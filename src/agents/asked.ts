const PLACE = /(?<!\S)in:(?:"([^"]+)"|([^\s"]+))/gi;

/** Takes `in:wiki` and `in:"team notes"` out of a prompt. */
export function parsePrompt(prompt: string): { question: string; names: string[] } {
  const names = Array.from(prompt.matchAll(PLACE), ([, quoted, plain = '']) => quoted ?? plain.replace(/[,;?]+$/, ''));
  return { question: prompt.replace(PLACE, '').trim(), names };
}
