import { type Alteration, controlsWrittenOut, MENTIONS } from '../changes';
import { type Envelope, unicodeEscape } from '../envelope';
import type { TerminalAgent } from './terminal-agents';

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
const PASTE_MODE = /\x1b\[\?(?:\d+;)*2004(?:;\d+)*([hl])/g; // eslint-disable-line no-control-regex

/** What a body needs before it is pasted into this agent, and no more. */
export function pasteAlterations({ mention, replacesTabs }: TerminalAgent): Alteration[] {
  return ['crlf', 'controls', mention, ...(replacesTabs ? (['tabs'] as const) : [])];
}

/**
 * An agent has a mode in which it hands its prompt to a shell. No shell runs anything after a parenthesis that closes
 * nothing, so each item gets a number with one. The values of a label are JSON strings, where a mention can be escaped.
 */
export function forPasting(envelopes: readonly Envelope[], { mention }: TerminalAgent): Envelope[] {
  return envelopes.map((each, index) => ({
    ...each,
    opening: `${index + 1}) ${each.opening.replace(MENTIONS[mention], unicodeEscape)}`,
  }));
}

/** The one way for text into a terminal: a single bracketed paste that nothing in it can end, and no Enter. */
export function bracketedPaste(text: string): string {
  return PASTE_START + controlsWrittenOut(text) + PASTE_END;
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
