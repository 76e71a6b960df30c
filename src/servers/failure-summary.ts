// A row of the tree shows about 30 characters at the side bar's default width, and the editor wraps none.

const LINE_LENGTH = 28;
const MOST_LINES = 6;
/** They would fill the row before the cause begins. */
const ERROR_NAMES = /(?<=\. )(?:(?:Fatal error|Error(?: \[\w+\])?): )+/;

/** Of a crash's output only one line stays: its first error, or else its last that is no part of a stack or a dump. */
function withoutOutput(message: string): string {
  const lastWords = (_: string, output: string): string => {
    const lines = output.split('\n');
    return ` ${lines.findLast((line) => /^\S/.test(line) && /\p{L}/u.test(line)) ?? lines.at(-1) ?? ''}`;
  };
  return message
    .replace(/ Its last output:\n([^]*)/, lastWords)
    .replace(/\n[^]*/, '')
    .replace(ERROR_NAMES, '');
}

/** A failure's message from where its cause begins. */
export function causeOf(message: string): string {
  return withoutOutput(message)
    .replace(/^The server (?:exited|was ended|closed its output)[^.]*\. (?!It gave)/, '')
    .replace(/^The (?:program|working folder|folder) (.+?) (was not found|does not exist)\..*/, 'not found: $1')
    .replace(/^The server(?: answered(?: with)?:?)? /, '');
}

/** A failure's message in lines that each fit a row. An ellipsis marks what is left out. */
export function inShortLines(message: string): string[] {
  const pattern = new RegExp(`\\S.{0,${LINE_LENGTH - 1}}(?=\\s|$)|\\S{1,${LINE_LENGTH}}`, 'gu');
  const lines = withoutOutput(message).slice(0, 1000).match(pattern) ?? [];
  if (lines.length <= MOST_LINES) return lines;
  return [...lines.slice(0, MOST_LINES - 1), `${lines[MOST_LINES - 1] ?? ''} …`];
}
