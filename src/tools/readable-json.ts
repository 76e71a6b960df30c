import { type Node, parseTree } from 'jsonc-parser';
import { codeSpan, markdownBlock } from '../base/escape';
import type { ReadableText } from '../base/resource';

// JSON as Markdown, with every value as it was written: rows as a table, texts as blocks, and the rest under its path.

/** A row with more than this in one cell reads better field by field. */
const LONGEST_CELL = 300;
/** An object or a list up to this length stays on one line. */
const LONGEST_INLINE = 100;
const DEEPEST = 12;
/** What Markdown would not show as it stands. An underscore inside a word is safe. */
const MARKUP = /[\\`*[\]<>&~$]|(?<![\p{L}\d])_|_(?![\p{L}\d])| {2}/u;
/** A text that could be taken for another value, or whose ends or controls would not show, keeps its quotes. */
const NEEDS_QUOTES = /^(?:|true|false|null|-?\d+(?:\.\d+)?(?:e[+-]?\d+)?)$|^[\s"[{]|\s$|\p{Cc}/iu;

type Field = readonly [name: string, value: Node];

function fieldsOf({ children = [] }: Node): Field[] {
  return children.flatMap(({ children: [name, value] = [] }) => (name && value ? [[String(name.value), value]] : []));
}

const isText = (node: Node): boolean => node.type === 'string' && String(node.value).trim().includes('\n');
const verbatim = (line: string): string => (MARKUP.test(line) ? codeSpan(line) : line);
const spelled = (text: string): string => (NEEDS_QUOTES.test(text) ? JSON.stringify(text) : text);
const rowOf = (cells: readonly string[]): string =>
  `| ${cells.map((cell) => verbatim(cell).replaceAll('|', '\\|')).join(' | ')} |`;

class Writer {
  readonly made = new Set<string>();
  text = '';

  constructor(private readonly json: string) {}

  write(node: Node, path: string, depth: number): void {
    const caption = path && `${codeSpan(path)}:\n\n`;
    const table = this.#table(node);
    if (table) this.#addBlock(caption + table, 'rows as a table');
    else if (isText(node)) this.#addBlock(caption + markdownBlock(String(node.value)), 'texts unescaped');
    else this.#writeValues(node, path, depth);
  }

  #writeValues(node: Node, path: string, depth: number): void {
    const children = depth < DEEPEST ? this.#childrenOf(node, path) : [];
    const line = children.length > 0 && path === '' ? undefined : this.#inline(node);
    if (line !== undefined && (children.length === 0 || (line.length <= LONGEST_INLINE && !/\\n|\[\{/.test(line)))) {
      this.text += `- ${codeSpan(path)}: ${verbatim(line)}\n`;
    } else for (const [childPath, child] of children) this.write(child, childPath, depth + 1);
  }

  #childrenOf(node: Node, path: string): Field[] {
    if (node.type === 'array') {
      const members = node.children ?? [];
      const isPlain = members.every((member) => !member.children && !isText(member));
      return isPlain ? [] : members.map((member, index) => [`${path}[${index}]`, member]);
    }
    const step = (name: string): string => (/^[\p{L}_$@][\p{L}\d_$@-]*$/u.test(name) ? name : JSON.stringify(name));
    return fieldsOf(node).map(([name, value]) => [`${path && `${path}.`}${step(name)}`, value]);
  }

  #addBlock(block: string, change: string): void {
    this.text += `${this.text && !this.text.endsWith('\n\n') ? '\n' : ''}${block}\n\n`;
    this.made.add(change);
  }

  #inline(node: Node): string {
    if (node.type === 'string') return spelled(String(node.value));
    return this.json.slice(node.offset, node.offset + node.length).replace(/("[^"\\]*(?:\\.[^"\\]*)*")|\s+/g, '$1');
  }

  /** An empty cell is a field that the row lacks. The first column counts, since the scan for secrets takes it for labels. */
  #table({ type, children: members = [] }: Node): string | undefined {
    if (type !== 'array' || members.some((member) => member.type !== 'object')) return undefined;
    const rows = members.map((member) => new Map(fieldsOf(member).map(([name, value]) => [name, this.#inline(value)])));
    const columns = [...new Set(rows.flatMap((row) => [...row.keys()]))];
    const filled = rows.reduce((sum, row) => sum + row.size, 0);
    const fits = (row: Map<string, string>, index: number): boolean =>
      row.size === members[index]?.children?.length && [...row.values()].every(({ length }) => length <= LONGEST_CELL);
    if (filled === 0 || 2 * filled < rows.length * columns.length || !rows.every(fits)) return undefined;
    const lines = rows.map((row, index) => rowOf([String(index + 1), ...columns.map((name) => row.get(name) ?? '')]));
    return [rowOf(['#', ...columns.map(spelled)]), `|${' - |'.repeat(columns.length + 1)}`, ...lines].join('\n');
  }
}

/** Undefined for JSON with neither rows nor texts, which reads well as it is. */
export function readableJson(json: string): ReadableText | undefined {
  const writer = new Writer(json);
  try {
    const root = parseTree(json);
    if (root) writer.write(root, '', 0);
  } catch (error) {
    // The parser calls itself for each level.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
  if (writer.made.size === 0) return undefined;
  return {
    text: `${writer.text.trimEnd().toWellFormed()}\n`,
    change: `JSON as Markdown with ${[...writer.made].join(' and ')}`,
  };
}
