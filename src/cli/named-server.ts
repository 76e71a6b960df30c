import { basename } from 'node:path';
import { maskedCommandLine } from '../config/command-line';
import { type Definition, isAddress } from '../config/definition';
import { FORMATS } from '../config/formats';
import type { Template } from '../config/interpolation';
import { idOf, type ServerConfig } from '../config/server-configs';
import { Failure } from '../base/failure';
import { maskText } from '../secrets/mask';

/** The key of the server that the arguments spell out. */
export const NAMED_KEY = 'arguments/server';

/** The shell has done all the expanding: the words are taken as they are. */
function configOf(name: string, summary: string, definition: Definition): ServerConfig {
  const id = idOf(NAMED_KEY, summary);
  return {
    server: { key: NAMED_KEY, id, name, scope: 'user', source: 'Command line', locations: [], summary },
    entry: { format: FORMATS.vscode, inputs: {}, definition },
  };
}

export function programConfig([command = '', ...args]: readonly string[]): ServerConfig {
  return configOf(basename(command), maskedCommandLine([command, ...args]), {
    transport: 'stdio',
    command: [command],
    args: args.map((word) => [word]),
    cwd: [process.cwd()],
    env: {},
    inherits: [],
    sandboxed: false,
  });
}

/** A value would show in the list of processes and in a CI log, so the option names a variable. */
function headerOf(option: string): [string, Template] {
  const [, header, name] = /^([\w-]+)=([A-Za-z_]\w*)$/.exec(option) ?? [];
  if (!header || !name) {
    throw new Failure('denied', '--header takes NAME=VARIABLE, such as Authorization=WIKI_AUTH, and never a value.');
  }
  // What stands in the variable's place may be a token, so it is not repeated.
  if (!process.env[name]) throw new Failure('denied', `The variable that --header names for ${header} is not set.`);
  return [header, [{ kind: 'env', name, written: `\${${name}}`, whenUnset: 'fail' }]];
}

export function addressConfig(url: string, headers: readonly string[]): ServerConfig {
  if (!isAddress(url)) throw new Failure('unavailable', '--url takes an address that starts with http:// or https://.');
  return configOf(new URL(url).host || 'server', maskText(url), {
    transport: 'http',
    url: [url],
    headers: Object.fromEntries(headers.map(headerOf)),
  });
}
