// A row of the tree shows about 35 characters at the side bar's default width, and the editor wraps none.

const LINE_LENGTH = 32;
const MOST_LINES = 5;

/** A failure's message from where its cause begins. */
export function causeOf(message: string): string {
  const crash =
    /^The server (?:exited|was ended|closed its output)[^.]*\. (?:Its last output:\n(?:.*\n)*)?(?!It gave)(.+)/;
  const cause = crash.exec(message)?.[1] ?? message.replace(/\n[^]*/, '');
  return cause
    .replace(/^The (?:program|working folder|folder) (.+?) (was not found|does not exist)\..*/, 'not found: $1')
    .replace(/^The server(?: answered(?: with)?:?)? |^Error: /, '');
}

/** The start of a text in lines that each fit a row. An ellipsis marks what is left out. */
export function inShortLines(text: string): string[] {
  const pattern = new RegExp(`\\S.{0,${LINE_LENGTH - 1}}(?=\\s|$)|\\S{1,${LINE_LENGTH}}`, 'gu');
  const lines = text.slice(0, 1000).match(pattern) ?? [];
  if (lines.length <= MOST_LINES) return lines;
  return [...lines.slice(0, MOST_LINES - 1), `${lines[MOST_LINES - 1] ?? ''} …`];
}
