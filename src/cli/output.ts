import { styleText } from 'node:util';
import type { Progress } from '../delivery/destination';
import { oneLine, terminalText } from '../base/escape';
import { type Need, toFailure } from '../base/failure';
import { maskText } from '../secrets/mask';

const CLEAR_LINE = '\r\x1b[K';

const REMEDIES: Record<Need, string> = {
  'sign-in': 'This program does not sign in. Give it a token with --header, or in the server’s configuration.',
  answer: 'This program answers no questions. Open the resource in the editor.',
  approval: 'Name its file with --config, or its folder with --workspace, to start it.',
  input: 'This program asks no questions.',
  'longer-timeout': 'Try again, or raise --timeout.',
  'larger-limit': 'Raise --max-megabytes to read it.',
  unblocking: 'To allow that, take it out of the editor’s setting mcpResources.attach.blockedServers.',
};

/** The cause of a failure, and what mends it on the command line. */
export function explanationOf(error: unknown): string {
  const { message, data, needs } = toFailure(error);
  return maskText([needs ? `${message} ${REMEDIES[needs]}` : message, data].filter(Boolean).join('\n'));
}

function isScreen(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== 'dumb';
}

/** For text on stdout. */
export function coloured(style: Parameters<typeof styleText>[0], text: string): string {
  return isScreen(process.stdout) && !process.env.NO_COLOR ? styleText(style, text) : text;
}

/** Data, on stdout. Resolves when it has been taken, or the reader has gone. */
export function print(data: string | Uint8Array): Promise<void> {
  return new Promise((resolve) => process.stdout.write(data, () => resolve()));
}

/** Content, which a pipe gets unchanged and a terminal with its control characters written out. */
export function printContent(text: string): Promise<void> {
  return print(process.stdout.isTTY ? terminalText(text) : text);
}

/** JSON leaves some characters raw on which a terminal acts. */
export function printJson(value: unknown): Promise<void> {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return print(`${JSON.stringify(value, undefined, 2).replace(/[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, escaped)}\n`);
}

/** A message, on stderr. */
export function say(message: string): void {
  process.stderr.write(`${isScreen(process.stderr) ? CLEAR_LINE : ''}${terminalText(message)}\n`);
}

/** One line on stderr that is gone afterwards, on a terminal only. */
export function progressUntil(signal: AbortSignal): Progress {
  return async (title, work) => {
    const show = (text: string): void => {
      if (isScreen(process.stderr))
        process.stderr.write(CLEAR_LINE + oneLine(text, (process.stderr.columns || 80) - 1));
    };
    show(`${title}…`);
    try {
      return await work(signal, (message) => show(`${title}: ${message}`));
    } finally {
      show('');
    }
  };
}
