import { Fault, isRecord, valueAt } from '../base/fields';
import { splitCommandLine } from './command-line';
import { isAddress, mapValues } from './definition';
import { parseJsonDocument } from './document';
import { isEntry, parseEntryFields, parseOAuthFields, type OAuthFields } from './entry-schema';

/** An entry of VS Code's `mcp.json`. */
export type NewServer =
  | {
      readonly type: 'http' | 'sse';
      readonly url: string;
      readonly headers?: Record<string, string>;
      readonly oauth?: OAuthFields;
    }
  | {
      readonly type: 'stdio';
      readonly command: string;
      readonly args: readonly string[];
      /** Null takes an inherited variable away. */
      readonly env?: Record<string, string | null>;
      readonly cwd?: string;
      readonly envFile?: string;
      readonly sandboxEnabled?: true;
    };

export interface Addition {
  readonly server: NewServer;
  readonly suggestedName: string;
  /** The entries of `inputs` that it needs. */
  readonly inputs: readonly unknown[];
}

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const SCHEMELESS_ADDRESS =
  /^(?:[\w.-]+:\d+(?:\/\S*)?|localhost(?:\/\S*)?|(?:[\w-]+\.)+(?:[a-z]{2,}\/\S*|com|net|org|io|dev|app|ai|co|cloud))$/i;
const SHELL_OPERATOR = /&&|\|\|?|\$\(|`|;(?=\s|$)|(?<=\s)(?:\d?>>?(?:&\d)?|<(?=\s)|&(?=\s|$))/;
const LAUNCHERS =
  /^(?:npx|pnpx|bunx|npm|pnpm|yarn|uvx?|pipx|node|tsx|deno|bun|python[\d.]*|docker|podman|dotnet|java|go|cargo|cmd|run|tool|dlx|exec|c|mcp-remote)$/;
/** Parts of a path or a host that say nothing about the server. */
const NAMELESS =
  /^(?:|\.+|~|index|main|__main__|server|mcp|app|cli|start|dist|build|out|src|bin|lib|www|api|localhost)$/i;

function nameInAddress(url: string): string | undefined {
  const labels = URL.canParse(url) ? new URL(url).hostname.split('.') : [];
  return labels.find((label) => /^[a-z]/.test(label) && !NAMELESS.test(label));
}

function nameInWord(word: string): string | undefined {
  if (isAddress(word)) return nameInAddress(word);
  const parts = word.split(/[/\\]/).map((part) => part.replace(/^@/, '').replace(/[@:=].*|\.\w{1,3}$/s, ''));
  const last = parts.at(-1) ?? '';
  if (word.startsWith('-') || word.includes('=') || LAUNCHERS.test(last) || /^[A-Z\d_]+$/.test(last)) return undefined;
  return parts
    .map((part) => part.replace(/^(?:mcp[-_])?(?:server[-_])?|(?:[-_]mcp)?(?:[-_]server)?$/g, ''))
    .findLast((part) => /^[\p{L}\d_.-]+$/u.test(part) && !NAMELESS.test(part));
}

function suggestName(server: NewServer): string {
  const names =
    server.type === 'stdio' ? [server.command, ...server.args].map(nameInWord) : [nameInAddress(server.url)];
  return names.find((name) => name !== undefined) ?? 'server';
}

function wordsOf(line: string, platform: NodeJS.Platform): string[] {
  const operator = SHELL_OPERATOR.exec(line.replace(/"[^"]*"|'[^']*'|\\./g, '_'))?.[0];
  if (operator)
    throw new Fault(`No shell runs this, so ${operator} would not work. Give one program and its arguments`);
  const variable = /\$\{?([A-Z_][A-Z\d_]*)\b/.exec(line.replace(/'[^']*'/g, '_'))?.[1];
  if (variable) throw new Fault(`No shell runs this. Write \${env:${variable}} for that variable`);
  // In a box of one line, what is left of a continued line is a backslash between spaces.
  return splitCommandLine(line.replace(/(?<=\s)\\(?=\s|--?\w)/g, ''), platform);
}

function programOf(words: readonly string[]): NewServer {
  const start = words.findIndex((word) => !ASSIGNMENT.test(word));
  const [command, ...args] = start < 0 ? [] : words.slice(start);
  if (!command) throw new Fault('Type a command or an address');
  const env = words
    .slice(0, start)
    .map((word): [string, string] => [word.replace(ASSIGNMENT, '$1'), word.replace(ASSIGNMENT, '$2')]);
  return { type: 'stdio', command, args, ...(start > 0 && { env: Object.fromEntries(env) }) };
}

/** The options of `claude`, `codex` and `gemini mcp add` that take a value. Those without a field mean nothing here. */
const OPTIONS =
  /^(?:(?<env>-e|--env)|(?<header>-H|--header)|(?<type>-t|--transport)|(?<url>--url)|(?<token>--bearer-token-env-var)|-s|--scope|--timeout|--description)$/;

function pairOf(text: string, separator: string): [string, string] {
  const at = text.indexOf(separator);
  if (at < 1) throw new Fault(`Write "${text}" as NAME${separator}value`);
  return [text.slice(0, at), text.slice(at + 1).trimStart()];
}

/** The JSON that a README's `claude mcp add …`, or the like, stands for. Undefined for any other command. */
function snippetOfAddCommand(words: readonly string[]): string | undefined {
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

/** The entries at any depth, since each client's snippet wraps them in sections of its own. */
function entriesIn(value: unknown, name?: string): { name: string | undefined; entry: unknown }[] {
  if (isEntry(value)) return [{ name, entry: value }];
  return isRecord(value) ? Object.entries(value).flatMap(([key, inner]) => entriesIn(inner, key)) : [];
}

/** Other clients write `${NAME}` for an environment variable. */
function withEditorVariables(value: string): string {
  const withDefault = /\$\{\w+:-[^}]*\}/.exec(value)?.[0];
  if (withDefault) throw new Fault(`mcp.json has no defaults for variables; replace ${withDefault} with a value`);
  return value.replace(/\$\{([A-Z_][A-Z\d_]*)\}/g, '$${env:$1}');
}

function unlessEmpty<Fields extends object>(fields: Fields): Fields | undefined {
  return Object.keys(fields).length > 0 ? fields : undefined;
}

function serverOf(entry: unknown): NewServer {
  const fields = parseEntryFields(entry);
  const { command, args, env, cwd, envFile } = fields;
  if (fields.headersHelper ?? fields.http_headers_helper) {
    throw new Fault('mcp.json cannot run a helper for the headers; write them under "headers"');
  }
  if (command) {
    return {
      type: 'stdio',
      command: withEditorVariables(command),
      args: args.map(withEditorVariables),
      env: unlessEmpty(mapValues(env, (value) => value && withEditorVariables(value))),
      cwd,
      envFile,
      sandboxEnabled: fields.sandboxEnabled || undefined,
    };
  }
  const url = fields.httpUrl ?? fields.url ?? fields.serverUrl;
  if (!url) throw new Fault('this server needs a "command" to run, or a "url" to connect to');
  const headers = unlessEmpty(mapValues({ ...fields.headers, ...fields.http_headers }, withEditorVariables));
  const oauth = unlessEmpty(parseOAuthFields(entry, 'oauth'));
  return { type: fields.type === 'sse' ? 'sse' : 'http', url: withEditorVariables(url), headers, oauth };
}

function parseSnippet(text: string): Addition {
  // A README often gives only the lines that go inside the section.
  const { value } = parseJsonDocument(text.startsWith('{') ? text.replace(/,$/, '') : `{${text}}`);
  const [first, ...others] = entriesIn(value);
  if (!first) throw new Fault('no server with a "command" or a "url" is in it');
  if (others.length > 0) throw new Fault(`it holds ${others.length + 1} servers; paste one at a time`);
  const server = serverOf(first.entry);
  const inputs = valueAt(value, 'inputs') ?? valueAt(value, 'mcp', 'inputs');
  const name = first.name ?? valueAt(first.entry, 'name');
  return {
    server,
    suggestedName: typeof name === 'string' ? name : suggestName(server),
    inputs: Array.isArray(inputs) ? inputs : [],
  };
}

/** The entry for a command line, an address or a README's JSON, or else a sentence that says what is wrong with it. */
export function parseNewServer(typed: string, platform: NodeJS.Platform): Addition | string {
  const text = typed.trim().replace(/^\$ /, '');
  const isJson = /^(?:\{|"[^"]*"\s*:)/.test(text);
  const isUrl = isAddress(text) && !/\s/.test(text);
  if (!isUrl && (/^\w+:\/\//.test(text) || SCHEMELESS_ADDRESS.test(text))) {
    return 'An address starts with http:// or https:// and has no spaces.';
  }
  try {
    if (isJson) return parseSnippet(text);
    const words = isUrl ? [] : wordsOf(text, platform);
    const snippet = snippetOfAddCommand(words);
    if (snippet) return parseSnippet(snippet);
    const server: NewServer = isUrl ? { type: 'http', url: text } : programOf(words);
    return { server, suggestedName: suggestName(server), inputs: [] };
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return isJson ? `This JSON cannot be used: ${error.message}.` : `${error.message}.`;
  }
}
