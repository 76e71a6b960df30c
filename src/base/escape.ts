import { codePointName, revealHidden } from './hidden';

// The one way for a server's or a file's text into each place that would otherwise interpret it.

const FILE_NAME_BYTES = 160;

/** For a row, a tab or a title: one line of bounded length that hides and reorders nothing. */
export function oneLine(text: string, maxLength = 300): string {
  const cut = text.length > maxLength ? `${text.slice(0, maxLength - 1)}…` : text;
  // eslint-disable-next-line no-control-regex
  return revealHidden(cut.toWellFormed()).replace(/[\t\n\f\r\x1b\u2028\u2029]+/g, ' ');
}

/** For the rows of a quick pick, where `$(name)` is an icon. */
export function plainLabel(text: string, maxLength?: number): string {
  return oneLine(text, maxLength).replace(/\$\([a-z\d-]+(?:~[a-z]+)?\)/gi, '\\$&');
}

/** For notifications, where `[text](command:…)` is a link. */
export function plainMessage(text: string): string {
  return oneLine(text, 1000).replaceAll('](', '] (');
}

/** For the prompt of a quick input and the message of a view, which have both. */
export function plainPrompt(text: string): string {
  return plainLabel(plainMessage(text), 1000);
}

/** For Markdown, within a line. */
export function markdownText(text: string): string {
  return oneLine(text, 1000).replace(/[\\`*_[\]<>&|~$]/g, '\\$&');
}

function backticksAround(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(least, longest + 1));
}

/** For one line that must stay as it is. */
export function codeSpan(line: string): string {
  const ticks = backticksAround(line, 1);
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : ticks + line + ticks;
}

export function markdownCode(text: string): string {
  return codeSpan(oneLine(text) || ' ');
}

export function markdownBlock(text: string, language = ''): string {
  const fence = backticksAround(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** For a terminal's screen: line ends and tabs stay, and no other control character acts. */
export function terminalText(text: string): string {
  // eslint-disable-next-line no-control-regex
  return revealHidden(text).replace(/[\f\x1b]|\r(?!\n)/g, (control) => `<${codePointName(control)}>`);
}

/** A name that is one harmless path segment on every platform. */
export function safeFileName(name: string): string {
  const characters = Array.from(
    oneLine(name)
      .replaceAll('"', "'")
      .replace(/[<>:/\\|?*]+/g, '-'),
  );
  // Taking from the middle keeps the extension.
  while (Buffer.byteLength(characters.join('')) > FILE_NAME_BYTES) characters.splice(characters.length >> 1, 1);
  const trimmed = characters.join('').replace(/^[.\s]+|[.\s]+$/g, '');
  return /^(?:con|prn|aux|nul|com\d|lpt\d)\s*(?:\.|$)|^$/i.test(trimmed) ? `_${trimmed}` : trimmed;
}
