import { applyEdits, modify } from 'jsonc-parser';
import { splitCommandLine } from './command-line';
import { isAddress } from './definition';
import { parseJsonDocument } from './document';
import { decodeText, encodeLike } from './encoding';
import { Fault, isRecord, spellingOf, valueAt } from './fields';
import { FORMATS } from './formats';

export type NewServer =
  | { readonly type: 'http'; readonly url: string }
  | {
      readonly type: 'stdio';
      readonly command: string;
      readonly args: readonly string[];
      readonly env?: Record<string, string>;
    };

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const LAUNCHERS =
  /^(?:npx|pnpx|bunx|uvx?|pipx|node|deno|bun|python[\d.]*|docker|podman|dotnet|java|go|cargo|cmd|run|tool|dlx|c)$/;

/** The entry for what the user typed, or a sentence that says what is missing. */
export function parseNewServer(typed: string, platform: NodeJS.Platform): NewServer | string {
  const text = typed.trim();
  if (isAddress(text) && !/\s/.test(text)) return { type: 'http', url: text };
  if (/^(?:\w+:\/\/|[\w.-]+:\d+(?:\/|$))/.test(text))
    return 'An address starts with http:// or https:// and has no spaces.';
  if (text.startsWith('{')) return 'To add a server that is written as JSON, paste it into mcp.json.';
  const words = splitCommandLine(text, platform);
  const start = words.findIndex((word) => !ASSIGNMENT.test(word));
  const [command, ...args] = start < 0 ? [] : words.slice(start);
  if (!command) return 'Type a command or an address.';
  const env = words
    .slice(0, start)
    .map((word): [string, string] => [word.replace(ASSIGNMENT, '$1'), word.replace(ASSIGNMENT, '$2')]);
  return { type: 'stdio', command, args, ...(start > 0 && { env: Object.fromEntries(env) }) };
}

export function suggestName(server: NewServer): string {
  if (server.type === 'http') {
    const labels = new URL(server.url).hostname.split('.');
    return labels.find((label) => /^[a-z]/.test(label) && !/^(?:www|api|mcp)$/.test(label)) ?? 'server';
  }
  const names = [server.command, ...server.args]
    .filter((word) => !word.startsWith('-'))
    .map((word) => word.replace(/^.*[/\\]/s, '').replace(/[@:=].*|\.\w{1,3}$/s, ''));
  const name = names.find((word) => !LAUNCHERS.test(word) && !/^[A-Z\d_]*$/.test(word)) ?? '';
  return name.replace(/^(?:mcp[-_])?(?:server[-_])?|(?:[-_]mcp)?(?:[-_]server)?$/g, '') || 'server';
}

/** An `mcp.json` with one more server and nothing lost. Throws a `Fault` rather than touch a broken file or entry. */
export function withServer(file: Uint8Array, name: string, server: NewServer): Uint8Array {
  const text = decodeText(file);
  const { value } = parseJsonDocument(text);
  if (!isRecord(value)) throw new Fault('the file must hold one object in { }');
  const keys = FORMATS.vscode.sections.map((section) => spellingOf(section, Object.keys(value)));
  const section = keys.find((key) => key !== undefined) ?? 'servers';
  const servers = valueAt(value, section);
  if (section in value && !isRecord(servers)) throw new Fault(`"${section}" must be an object in { }`);
  if (isRecord(servers) && name in servers) throw new Fault(`it already has a server named "${name}"`);
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '\t';
  const edits = modify(text, [section, name], server, {
    formattingOptions: {
      insertSpaces: !indent.startsWith('\t'),
      tabSize: indent.length,
      eol: text.includes('\r\n') ? '\r\n' : '\n',
    },
    // At the end, it would come between the last server and a comment that follows it on its line.
    getInsertionIndex: () => 0,
  });
  return encodeLike(file, applyEdits(text, edits));
}
