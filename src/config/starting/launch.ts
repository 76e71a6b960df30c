import * as z from 'zod';
import { Failure } from '../../base/failure';
import type { Launch, RemoteLaunch, StdioLaunch } from '../../base/configured-server';
import { isAddress, type Endpoint, type Program } from '../definition';
import { asOutsideTheEditor, type Format } from '../formats';
import { pathsOf, variableName, type Machine } from '../machine';
import type { Template } from '../interpolation';
import type { Resolution, StartableConfig } from './resolution';
import { parseJson } from '../../base/exact-json';

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;

export function stdioLaunch(
  { command, args, env: own, inherits }: Program<string>,
  { cwd, envFile }: Resolution,
  format: Format,
  machine: Machine,
  fromClient: Readonly<Record<string, string>>,
): StdioLaunch {
  const env = new Map<string, string>();
  const isInherited = format.inherits ?? asOutsideTheEditor;
  const asked = new Set(inherits.map((name) => variableName(machine, machine.env, name)));
  for (const [name, value] of Object.entries(machine.env)) {
    if (value !== undefined && (asked.has(name) || isInherited(name, value, machine.platform))) env.set(name, value);
  }
  const keyOf = (name: string): string => variableName(machine, Object.fromEntries(env), name);
  for (const [name, value] of Object.entries({ ...fromClient, ...envFile?.values })) env.set(keyOf(name), value);
  for (const [name, value] of Object.entries(own)) {
    const key = keyOf(name);
    const inherited = format.appendsPath && key === keyOf('PATH') ? env.get(key) : undefined;
    if (value === null) env.delete(key);
    else env.set(key, inherited ? inherited + pathsOf(machine).delimiter + value : value);
  }
  if (!command)
    throw new Failure('unavailable', 'The "command" of this server is empty. Set the variable that it uses.');
  return { transport: 'stdio', command, args, cwd: cwd ?? machine.home, env: Object.fromEntries(env) };
}

export function parseHelperOutput(output: string): Record<string, string> {
  const { data } = z.record(z.string(), z.string()).safeParse(parseJson(output));
  if (data) return data;
  // The parser's own message would quote the output, which holds credentials.
  throw new Failure('unavailable', 'The "headersHelper" of this server must print a JSON object of names and texts.');
}

export function remoteLaunch(
  { transport, url, headers: own, oauth }: Endpoint<string>,
  fromHelper: Readonly<Record<string, string>>,
): RemoteLaunch {
  if (!isAddress(url)) {
    const remedy = 'It must start with http:// or https://, and each variable in it must be set.';
    throw new Failure('unavailable', `The "url" of this server is not an address. ${remedy}`);
  }
  const headers = new Map<string, [string, string]>();
  for (const [name, written] of [...Object.entries(own), ...Object.entries(fromHelper)]) {
    const value = written.trim();
    if (!HEADER_NAME.test(name) || !HEADER_VALUE.test(value)) {
      const cause = 'holds a line break or another character that HTTP does not allow there';
      throw new Failure(
        'unavailable',
        `The header ${JSON.stringify(name)} ${cause}. Correct it, or the value that it uses.`,
      );
    }
    if (value) headers.set(name.toLowerCase(), [name, value]);
  }
  return { transport, url, headers: Object.fromEntries(headers.values()), oauth };
}

/** A header that lacks its variable is not sent: a server takes a bare `Bearer` for a wrong token, and not for none. */
export function withoutUnfilledHeaders(launch: Launch, { server, entry: { definition } }: StartableConfig): Launch {
  if (launch.transport === 'stdio' || definition.transport === 'stdio') return launch;
  const isUnset = (part: Template[number]): boolean =>
    typeof part !== 'string' && !!server.unsetVariables?.includes(part.name);
  const filled = Object.entries(launch.headers).filter(([name]) => !definition.headers[name]?.some(isUnset));
  return { ...launch, headers: Object.fromEntries(filled) };
}
