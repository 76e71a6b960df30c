import { createScanner, type Node, parseTree } from 'jsonc-parser';
import { spellingOf } from '../base/fields';
import { WORKSPACE } from '../servers/workspace/workspace';
import { type SetMember, SETS_VERSION } from './set-file';

// jsonc-parser's own `modify` moves a comment to the next item, and deletes those beside what it removes. These edits
// touch only the characters that they must. Each takes the text of a file that parses.

/** The first character after `offset` that is neither white space nor in a comment. */
function nextToken(text: string, offset: number): number {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  return scanner.getTokenOffset();
}

const endOf = (node: Node): number => node.offset + node.length;
const lineEndOf = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');
const lineStart = (text: string, offset: number): number => text.lastIndexOf('\n', offset - 1) + 1;
const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(lineStart(text, offset)))?.[0] ?? '';

function splice(text: string, start: number, end: number, inserted = ''): string {
  return text.slice(0, start) + inserted + text.slice(end);
}

/** Of properties with one name, the last counts. `loosely` allows another letter case. */
function property(object: Node | undefined, name: string, loosely = true): Node | undefined {
  const properties = object?.children ?? [];
  const keys = properties.map(({ children }) => String(children?.[0]?.value));
  return properties[keys.lastIndexOf((loosely ? spellingOf(name, keys) : undefined) ?? name)];
}

const valueOf = (node: Node | undefined): Node | undefined => node?.children?.[1];
const rootOf = (text: string): Node | undefined => parseTree(text, [], { allowTrailingComma: true });
const setsOf = (text: string): Node | undefined => valueOf(property(rootOf(text), 'sets'));
const setOf = (text: string, name: string): Node | undefined => property(setsOf(text), name, false);
const itemsOf = (text: string, name: string): Node | undefined =>
  valueOf(property(valueOf(setOf(text, name)), 'items'));

/** Adds lines at the end of an object or a list, after any comments there. */
function append(text: string, container: Node | undefined, ...added: readonly string[]): string {
  if (!container || added.length === 0) return text;
  const last = container.children?.at(-1);
  const close = endOf(container) - 1;
  const end = text.slice(0, close).trimEnd().length;
  const outer = indentAt(text, container.offset);
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const isOnOwnLine = last && lineStart(text, last.offset) > container.offset;
  const eol = lineEndOf(text);
  const closing = text.slice(end, close).includes('\n') ? text.slice(end, close) : eol + outer;
  const lead = eol + (isOnOwnLine ? indentAt(text, last.offset) : outer + step);
  const edited = splice(text, end, close, added.map((line) => lead + line).join(',') + closing);
  return last && text[nextToken(text, endOf(last))] !== ',' ? splice(edited, endOf(last), endOf(last), ',') : edited;
}

/** Takes a value out with its comma, and with its line if nothing else stands there. */
function remove(text: string, node: Node | undefined): string {
  if (!node) return text;
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const after = nextToken(text, endOf(node));
  const hasComma = text[after] === ',';
  let edited = splice(hasComma ? splice(text, after, after + 1) : text, node.offset, endOf(node));
  const start = lineStart(edited, node.offset);
  const blank = /^[ \t]*\r?\n/.exec(edited.slice(start))?.[0] ?? '';
  edited = splice(edited, start, start + blank.length);
  if (hasComma || !previous) return edited;
  const before = nextToken(text, endOf(previous));
  return splice(edited, before, before + 1);
}

function written({ server, uri, section, prefix, note }: SetMember): string {
  const address = server === WORKSPACE.name ? { file: uri ?? (prefix || './') } : { server, uri, prefix };
  const fields = Object.entries({ ...address, section, note }).filter(([, value]) => value !== undefined);
  return `{ ${fields.map(([name, value]) => `"${name}": ${JSON.stringify(value)}`).join(', ')} }`;
}

/** Makes the file's frame and the set where they are missing. */
export function withMembers(source: string, name: string, members: readonly SetMember[]): string {
  let text = source;
  if (!rootOf(text)) {
    const eol = lineEndOf(text);
    text = `${text.trimEnd()}${text.trim() && eol}{}${eol}`;
  }
  if (!property(rootOf(text), 'version')) text = append(text, rootOf(text), `"version": ${SETS_VERSION}`);
  // A `null` counts as absent.
  if (setsOf(text)?.type === 'null') text = remove(text, property(rootOf(text), 'sets'));
  if (!setsOf(text)) text = append(text, rootOf(text), '"sets": {}');
  if (!setOf(text, name)) {
    text = append(text, setsOf(text), `${JSON.stringify(name)}: {}`);
    text = append(text, valueOf(setOf(text, name)), '"items": []');
  }
  return append(text, itemsOf(text, name), ...members.map(written));
}

/** From the last to the first, so that the offsets of the others stay true. */
export function withoutItems(source: string, name: string, indexes: readonly number[]): string {
  const items = itemsOf(source, name)?.children ?? [];
  let text = source;
  for (const index of [...new Set(indexes)].sort((a, b) => b - a)) text = remove(text, items[index]);
  return text;
}

export function withoutSet(text: string, name: string): string {
  return remove(text, setOf(text, name));
}

export function withSetRenamed(text: string, name: string, newName: string): string {
  const key = setOf(text, name)?.children?.[0];
  return key ? splice(text, key.offset, endOf(key), JSON.stringify(newName)) : text;
}
