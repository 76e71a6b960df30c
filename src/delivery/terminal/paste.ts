import { type Alteration, type Envelope, joined } from '../envelope';
import type { TerminalAgent } from './terminal-agents';

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
const PASTE_MODE = /\x1b\[\?(?:\d+;)*2004(?:;\d+)*([hl])/g; // eslint-disable-line no-control-regex
/** Every control character that a terminal or an agent could take for a key. A tab and a line feed are text. */
const CONTROL = /[^\P{Cc}\t\n]/gu;

function writtenOut(text: string): string {
  return text.replace(
    CONTROL,
    (character) => `<U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}>`,
  );
}

/** What a body needs before it is pasted into this agent, and no more. */
export function pasteAlterations({ mention }: TerminalAgent): Alteration[] {
  const alterations: Alteration[] = [
    { apply: (text) => text.replaceAll('\r\n', '\n'), name: 'CRLF line ends made LF' },
    { apply: writtenOut, name: 'control characters made visible' },
  ];
  if (mention)
    alterations.push({ apply: (text) => text.replace(mention, '\\@'), name: 'backslash put before at signs' });
  return alterations;
}

/** The labelled text. The values of a label are JSON strings, in which an `@` has a harmless spelling. */
export function pastedText(envelopes: readonly Envelope[], { mention }: TerminalAgent): string {
  const safeLabel = (label: string): string => (mention ? label.replace(mention, '\\u0040') : label);
  return joined(envelopes.map((each) => ({ ...each, text: each.text.replace(/^[^\n]*/, safeLabel) })));
}

/** The one way for text into a terminal: a single bracketed paste that nothing in it can end, and no Enter. */
export function bracketedPaste(text: string): string {
  return PASTE_START + writtenOut(text) + PASTE_END;
}

/** Follows a program's output to learn whether it takes pastes as pastes. Otherwise each line end would be Enter. */
export class PasteMode {
  isOn = false;
  #tail = '';

  see(output: string): void {
    const text = this.#tail + output;
    for (const [, state] of text.matchAll(PASTE_MODE)) this.isOn = state === 'h';
    this.#tail = text.slice(-40);
  }
}
