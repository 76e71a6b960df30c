import { applyEdits, type JSONPath, modify } from 'jsonc-parser';
import { parseJsonDocument } from './document';
import { decodeText, encodeLike } from './encoding';
import { Fault, isRecord, spellingOf, valueAt } from '../base/fields';
import { isEntry } from './entry-schema';
import { FORMATS } from './formats';
import type { Addition, NewServer } from './new-server';

interface Layout {
  readonly section: string;
  readonly names: readonly string[];
  readonly inputsKey: string;
  readonly inputIds: readonly unknown[];
}

/** Where an `mcp.json` keeps its servers and inputs. Throws a `Fault` for a file to which nothing can be added. */
export function layoutOf(file: Uint8Array, usualSection = 'servers'): Layout {
  const { value } = parseJsonDocument(decodeText(file));
  if (!isRecord(value)) throw new Fault('the file must hold one object in { }');
  const keyOf = (name: string): string | undefined => spellingOf(name, Object.keys(value));
  // A `.mcp.json` may list its servers without a section, and a new one would hide them.
  const isBare = usualSection !== 'servers' && Object.values(value).some(isEntry);
  if (isBare) throw new Fault(`its servers must stand under "${usualSection}"`);
  const section = FORMATS.vscode.sections.map(keyOf).find((key) => key !== undefined) ?? usualSection;
  const inputsKey = keyOf('inputs') ?? 'inputs';
  const { [section]: servers = {}, [inputsKey]: inputs = [] } = value;
  if (!isRecord(servers)) throw new Fault(`"${section}" must be an object in { }`);
  if (!Array.isArray(inputs)) throw new Fault(`"${inputsKey}" must be a list in [ ]`);
  return { section, names: Object.keys(servers), inputsKey, inputIds: inputs.map((input) => valueAt(input, 'id')) };
}

function inserted(text: string, path: JSONPath, value: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '\t';
  const edits = modify(text, path, value, {
    formattingOptions: {
      insertSpaces: !indent.startsWith('\t'),
      tabSize: indent.length,
      eol: text.includes('\r\n') ? '\r\n' : '\n',
    },
    // At the end, it would come between the last server and a comment that follows it on its line.
    getInsertionIndex: () => 0,
    isArrayInsertion: true,
  });
  return applyEdits(text, edits);
}

/** The entry as Copilot's files spell it. Undefined where they cannot say it: they have no inputs, and few variables. */
export function asPortable({ server, inputs }: Addition, scope: 'user' | 'workspace'): NewServer | undefined {
  const text = JSON.stringify(server);
  const needsEditor = inputs.length > 0 || /\$(?!\{env:\w+\})[{A-Za-z_]|:null\b/.test(text);
  const needsUserFile = server.type === 'sse' || (server.type === 'stdio' && server.cwd !== undefined);
  const hasOwnFields = server.type === 'stdio' ? (server.envFile ?? server.sandboxEnabled) : server.oauth;
  if (needsEditor || hasOwnFields || (needsUserFile && scope !== 'user')) return undefined;
  return JSON.parse(text.replaceAll('${env:', '${')) as NewServer;
}

/** An `mcp.json` with one more server and nothing lost. Throws a `Fault` rather than touch a broken file or entry. */
export function withServer(
  file: Uint8Array,
  name: string,
  { server, inputs }: Addition,
  usualSection?: string,
): Uint8Array {
  const { section, names, inputsKey, inputIds } = layoutOf(file, usualSection);
  if (names.includes(name)) throw new Fault(`it already has a server named "${name}"`);
  let text = inserted(decodeText(file), [section, name], server);
  for (const input of inputs.toReversed()) {
    if (!inputIds.includes(valueAt(input, 'id'))) text = inserted(text, [inputsKey, 0], input);
  }
  return encodeLike(file, text);
}
