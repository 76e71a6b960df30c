const WORDINGS = 2;
const LONGEST_WORDING = 300;
const REQUEST = [
  'A keyword search of some documents found little for the question below.',
  'Write it in two other ways, in its own language, with the terms and synonyms that a manual would use.',
  'Reply with the two wordings alone, each on one line. Do not answer the question.',
].join(' ');

/** The question as the model would word it. None where the model fails, since the first search still stands. */
export async function otherWordings(
  question: string,
  model: { reply(message: string): Promise<string> },
  signal: AbortSignal,
): Promise<string[]> {
  const reply = await model.reply(`${REQUEST}\n\nQuestion: ${question}`).catch(() => '');
  signal.throwIfAborted();
  const lines = reply.split('\n').map((line) => line.replace(/^\s*(?:[-*•]|\d+[.)])\s/, '').trim());
  // A line that ends with a colon introduces the wordings.
  const wordings = lines.filter((line) => /\p{L}/u.test(line) && !line.endsWith(':') && !line.startsWith('```'));
  return wordings.slice(0, WORDINGS).map((wording) => wording.slice(0, LONGEST_WORDING));
}
