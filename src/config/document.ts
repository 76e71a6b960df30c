import { load as parseYaml, YAMLException } from 'js-yaml';
import * as jsonc from 'jsonc-parser';
import { parse as parseToml, TomlError } from 'smol-toml';
import { Fault, spellingOf } from '../base/fields';
import { firstIndexWhere } from '../base/span';
import { parseJson } from '../base/exact-json';

export interface Document {
  readonly value: unknown;
  /** The zero-based line of the value at `path`, or of the nearest value around it. */
  lineOf(path: readonly PropertyKey[]): number;
}

const LARGE_JSON = 500_000;
const LINE_END = /\r\n?|\n/g;
const JSON_FAULTS: Readonly<Record<string, string>> = {
  CommaExpected: 'a comma is missing before this',
  ColonExpected: 'a colon is missing',
  ValueExpected: 'a value is missing',
  PropertyNameExpected: 'a name in double quotes is expected',
  CloseBraceExpected: 'a closing } is missing',
  CloseBracketExpected: 'a closing ] is missing',
  EndOfFileExpected: 'text follows the last closing brace',
  UnexpectedEndOfString: 'a closing quote is missing',
  UnexpectedEndOfComment: 'a comment is not closed',
  InvalidEscapeCharacter: 'a backslash must be written twice',
  InvalidUnicode: 'a backslash must be written twice',
  InvalidCharacter: 'a string holds a tab or another control character',
  InvalidSymbol: 'this is not JSON, where text needs straight double quotes and comments start with //',
};

/** Finds a node's children by key or index, each in constant time after the first. */
function childFinder(): (parent: jsonc.Node, step: PropertyKey) => jsonc.Node | undefined {
  const byParent = new Map<jsonc.Node, Map<string, jsonc.Node | undefined>>();
  return (parent, step) => {
    if (parent.type !== 'object') return typeof step === 'number' ? parent.children?.[step] : undefined;
    const values =
      byParent.get(parent) ??
      new Map(parent.children?.map(({ children: [key, value] = [] }) => [String(key?.value), value]));
    byParent.set(parent, values);
    const name = String(step);
    return values.get(name) ?? values.get(spellingOf(name, [...values.keys()]) ?? name);
  };
}

function lineFinder(text: string): (offset: number) => number {
  const ends: number[] = [];
  for (const { index } of text.matchAll(LINE_END)) ends.push(index);
  return (offset) => firstIndexWhere(ends.length, (at) => (ends[at] ?? 0) >= offset);
}

/** A merge that was left unfinished is the cause, whatever the parser stumbled on first. */
function syntaxFault(text: string, cause: string, line: number): Fault {
  const marker = text.search(/^(?:<{7}|={7}|>{7})(?: |$)/m);
  if (marker < 0) return new Fault(cause, line);
  return new Fault("this is one of git's conflict markers, so finish the merge first", lineFinder(text)(marker));
}

function parseJsonWithLines(text: string): Document {
  const lineAt = lineFinder(text);
  const childOf = childFinder();
  const errors: jsonc.ParseError[] = [];
  const root = jsonc.parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const cause = JSON_FAULTS[jsonc.printParseErrorCode(errors[0].error)] ?? 'this is not valid JSON';
    throw syntaxFault(text, cause, lineAt(errors[0].offset));
  }
  if (!root) return { value: {}, lineOf: () => 0 };
  const lineBelow = (node: jsonc.Node, [step, ...rest]: readonly PropertyKey[]): number => {
    const child = step === undefined ? undefined : childOf(node, step);
    return child ? lineBelow(child, rest) : lineAt((node.parent?.type === 'property' ? node.parent : node).offset);
  };
  return { value: jsonc.getNodeValue(root), lineOf: (path) => lineBelow(root, path) };
}

/**
 * Claude Code's file holds megabytes of history and is rewritten all the time. Finding every value's place would hold
 * the editor up for a second each time, so of a large file in plain JSON only the lines that are asked for are found.
 */
export function parseJsonDocument(text: string): Document {
  const value = text.length < LARGE_JSON ? undefined : parseJson(text);
  return value === undefined ? parseJsonWithLines(text) : { value, lineOf: indentedLineFinder(text) };
}

/** For JSON as programs indent it, by two spaces a level. In any other, it gives the first line. */
function indentedLineFinder(text: string): Document['lineOf'] {
  const lineAt = lineFinder(text);
  return (path) => {
    let offset = 0;
    for (const [depth, key] of path.entries()) {
      const found = text.indexOf(`\n${'  '.repeat(depth + 1)}${JSON.stringify(key)}:`, offset);
      if (found < 0) break;
      offset = found + 1;
    }
    return lineAt(offset);
  };
}

/** The first line of each dotted key and of each table around it, since the TOML parser keeps no positions. */
function tomlLines(text: string): Map<string, number> {
  const lines = new Map<string, number>();
  const keysOf = (dotted: string): string[] => dotted.split('.').map((key) => key.trim().replace(/["']/g, ''));
  let table: string[] = [];
  text.split(LINE_END).forEach((content, line) => {
    const [, header, key] = /^(?:\[+([^[\]]+)\]|([^#=[]+)=)/.exec(content.trim()) ?? [];
    if (header) table = keysOf(header);
    const path = key ? [...table, ...keysOf(key)] : table;
    for (const depth of [1, 2, 3, 4]) {
      const dotted = path.slice(0, depth).join('.');
      if (!lines.has(dotted)) lines.set(dotted, line);
    }
  });
  return lines;
}

function parseTomlDocument(text: string): Document {
  try {
    const value = parseToml(text, { integersAsBigInt: 'asNeeded' });
    const lines = tomlLines(text);
    const lineOf = (path: readonly PropertyKey[]): number =>
      path.length === 0 ? 0 : (lines.get(path.join('.')) ?? lineOf(path.slice(0, -1)));
    return { value, lineOf };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the parser's message quotes the file.
    const [cause = ''] = error.message.replace('Invalid TOML document: ', '').split('\n');
    throw syntaxFault(text, `this is not valid TOML (${cause})`, error.line - 1);
  }
}

function parseYamlDocument(text: string): Document {
  try {
    const value = parseYaml(text) ?? {};
    // The parser keeps no positions. A server stands where its name does.
    const lines = new Map<string, number>();
    text.split(LINE_END).forEach((content, line) => {
      const name = /^[ -]+name: *["']?([^"'#]*)/.exec(content)?.[1];
      if (name) lines.set(name.trim(), line);
    });
    return { value, lineOf: (path) => lines.get(String(path[1])) ?? 0 };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // The rest of the reason may quote the file.
    const { reason, mark } = error as { reason: string; mark?: { line: number } };
    throw syntaxFault(text, `this is not valid YAML (${reason.replace(/ ?["!:].*/s, '')})`, mark?.line ?? 0);
  }
}

export function isYaml(path: string): boolean {
  return /\.ya?ml$/i.test(path);
}

export function parseDocument(path: string, text: string): Document {
  if (isYaml(path)) return parseYamlDocument(text);
  return /\.toml$/i.test(path) ? parseTomlDocument(text) : parseJsonDocument(text);
}
