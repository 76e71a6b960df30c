import { Fault } from '../base/fields';
import { isAddress } from './definition';

/** The options of `claude`, `codex` and `gemini mcp add` that take a value. Those without a field mean nothing here. */
const OPTIONS =
  /^(?:(?<env>-e|--env)|(?<header>-H|--header)|(?<type>-t|--transport)|(?<url>--url)|(?<token>--bearer-token-env-var)|-s|--scope|--timeout|--description)$/;

function pairOf(text: string, separator: string): [string, string] {
  const at = text.indexOf(separator);
  if (at < 1) throw new Fault(`Write "${text}" as NAME${separator}value`);
  return [text.slice(0, at), text.slice(at + 1).trimStart()];
}

/** The JSON that a README's `claude mcp add …`, or the like, stands for. Undefined for any other command. */
export function snippetOfAddCommand(words: readonly string[]): string | undefined {
  const [program = '', group, verb, ...rest] = words;
  if (/^code(?:-insiders)?$/.test(program) && group === '--add-mcp') return verb;
  if (!/^(?:claude|codex|gemini)$/.test(program) || group !== 'mcp' || !/^add(?:-json)?$/.test(verb ?? ''))
    return undefined;
  const env: [string, string][] = [];
  const headers: [string, string][] = [];
  const plain: string[] = [];
  let type: string | undefined;
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [, option = word, attached] = /^(--[\w-]+)=(.*)$/s.exec(word) ?? [];
    const groups = OPTIONS.exec(option)?.groups;
    const value = groups ? (attached ?? rest.shift() ?? '') : '';
    if (word === '--') plain.push(...rest.splice(0));
    else if (groups?.env) env.push(pairOf(value, '='));
    else if (groups?.header) headers.push(pairOf(value, ':'));
    else if (groups?.token) headers.push(['Authorization', `Bearer \${env:${value}}`]);
    else if (groups?.type) type = value;
    else if (groups?.url) plain.push(value);
    else if (groups) continue;
    // One `-e` may take several variables.
    else if (env.length > 0 && plain.length < 2 && /^\w+=/.test(word)) env.push(pairOf(word, '='));
    else if (word.startsWith('-') && (plain.length < 2 || plain.some(isAddress))) {
      throw new Fault(`The option ${option} cannot be taken over. Leave it out, or paste the server's JSON`);
    } else plain.push(word);
  }
  const [name = '', command, ...args] = isAddress(plain[0] ?? '') ? plain.toReversed() : plain;
  if (command === undefined) throw new Fault('This line names no command and no address');
  if (verb === 'add-json') return `{${JSON.stringify(name)}: ${command}}`;
  const entry = isAddress(command)
    ? { type, url: command, headers: Object.fromEntries(headers) }
    : { command, args, env: Object.fromEntries(env) };
  return JSON.stringify({ mcpServers: { [name]: entry } });
}
