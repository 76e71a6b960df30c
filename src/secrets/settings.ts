import { Parser } from 'htmlparser2';
import { visit } from 'jsonc-parser';
import type { Span } from '../base/span';

// Readers of configuration, which give each value with its place in the text and the names that lead to it.

export interface Setting extends Span {
  readonly path: readonly string[];
  /** It has no name of its own, as an item of a list or a line of a block. */
  readonly isItem?: boolean;
}

const DEEPEST = 6;
/** The parser's work for each tag grows with the depth. What follows deeper XML is left to the rules of plain text. */
const MOST_OPEN_TAGS = 2000;

export function jsonSettings(text: string): Setting[] {
  const settings: Setting[] = [];
  try {
    visit(text, {
      onLiteralValue(value, offset, length, _line, _column, pathOf) {
        const path = pathOf().filter((step) => typeof step === 'string');
        if (typeof value === 'string') settings.push({ path, start: offset + 1, end: offset + length - 1 });
      },
    });
  } catch (error) {
    // Text that is nested too deeply for the parser is left to the rules of plain text.
    if (!(error instanceof RangeError)) throw error;
  }
  return settings;
}

export function xmlSettings(text: string): Setting[] {
  const settings: Setting[] = [];
  const open: string[] = [];
  const add = (value: string, ...leaf: string[]): void => {
    const at = text.slice(parser.startIndex, parser.endIndex + 1).lastIndexOf(value);
    const start = parser.startIndex + at;
    if (value && at >= 0) settings.push({ path: [...open.slice(-DEEPEST), ...leaf], start, end: start + value.length });
  };
  const parser: Parser = new Parser(
    {
      onopentagname: (name) => open.push(name) > MOST_OPEN_TAGS && parser.pause(),
      onclosetag: () => open.pop(),
      onattribute: (name, value) => add(value, name),
      ontext: (value) => add(value.trim()),
    },
    { xmlMode: true, decodeEntities: false },
  );
  parser.end(text);
  return settings;
}

const LINE = /^(\ufeff?[ \t]*(?:- +)?)(?:(?:export|set|local|readonly|ENV|ARG) +)?([^\s#;].*)/gm;
const SECTION = /^\[+([\w. "-]+)\]+\s*$/;
/** `output "name" {` */
const BLOCK = /^([\w-]+) +(?:"[^"]*" +)??(?:"([^"]*)" *)?(?=\{)/;
/** A list may have a whole assignment in quotes: `- "NAME=value"`. */
const NAME = /(?:["'](?=[\w./-]+["'])|^["'](?=\w+=[^="']))?\$?(?:env:)?([\w./-]+)(?:["'](?<=["'][\w./-]+.))?/.source;
const KEY = NAME + /(?:[ \t]*[:?]?=(?!=|$)>?|:(?!\S)|:(?<=["']:|[{,] ?\w+:)| (?<=^[\w-]+ )(?= *\S+$))/.source;
const QUOTED = /"((?:[^"\\]|\\.)*)"|'([^']*)'/.source;
/** After `=`, a space ends a bare value, as in a shell. Elsewhere a comment or the next name does. */
const tokenOf = ({ source: word }: RegExp): RegExp =>
  new RegExp(
    ` [#;].*|&\\w+ |${KEY}|${QUOTED}|((?<==)${word}|${word}(?: (?![#;]|[\\w-]+(?:=|: ))${word}){0,99})|[[\\]{}]`,
    'g',
  );
/** Where a value is due, and no bracket is open, it may hold any sign. */
const VALUE = tokenOf(/(?:\{\{[^{}]*\}\}\S*|[^\s"'[\]{},](?:\S*[^\s,"'])?)/);
const TOKEN = tokenOf(/(?:\$?\{\{[^{}]*\}\}|\$\{[^{}]*\}|[^\s"'[\]{},])+/);
/** An alias, an annotation, a command or a template. */
const NO_VALUE = /^(?:[*@][a-z_-]+$|[`{]|\$[({])/;

interface Parent {
  readonly name: string;
  readonly indent: number;
  /** What it began with, if not with deeper lines: a bracket, or the mark of a block of text. */
  readonly opener?: string;
}

/**
 * YAML, TOML, INI, HCL, the variables of a script, and pieces of these or of JSON within other text. Their own parsers
 * refuse templates and pieces, and most give no offsets.
 */
export function lineSettings(text: string): Setting[] {
  const settings: Setting[] = [];
  let parents: Parent[] = [];
  /** The name that the line above left without a value. */
  let above: Parent | undefined;
  for (const { 0: line, 1: lead = '', 2: rest = '', index } of text.matchAll(LINE)) {
    const indent = lead.length;
    const section = SECTION.exec(rest)?.[1];
    if (section) parents = [{ name: section, indent: -1 }];
    while ((parents.at(-1)?.indent ?? -1) >= indent) parents.pop();
    const { 0: header = '', 1: type, 2: label } = BLOCK.exec(rest) ?? [];
    let key = header.includes('_secret"') ? 'secret' : (label ?? type);
    for (let at = header.length; ;) {
      const opener = parents.at(-1)?.opener ?? '';
      const isInBrackets = /[[{]/.test(opener);
      // Without a name, a value follows a dash, stands in a block, or has its name on the line above.
      const isItem =
        at === 0 && (lead.includes('-') || /[|>]/.test(opener) || (above !== undefined && indent > above.indent));
      const pattern = !isInBrackets && (key || isItem) ? VALUE : TOKEN;
      pattern.lastIndex = at;
      const match = pattern.exec(rest);
      if (!match) break;
      at = pattern.lastIndex;
      const { 0: token, 1: name, 2: double, 3: single, 4: bare } = match;
      const value = double ?? single ?? bare;
      if (/^[[{]$/.test(token) || (key && /^[|>][+-]?$/.test(token)))
        parents.push({ name: key ?? '', indent, opener: token });
      else if (isInBrackets && /^[\]}]$/.test(token)) parents.pop();
      else if (value && !NO_VALUE.test(token) && (key || isItem || (isInBrackets && !/[^\w+/=-]/.test(bare ?? '')))) {
        const path = [...parents.slice(-DEEPEST).map((parent) => parent.name), key ?? ''].filter(Boolean);
        const start = index + line.length - rest.length + match.index + (bare ? 0 : 1);
        settings.push({ path, start, end: start + value.length, isItem: !key });
      }
      if (!/^[ &]/.test(token)) key = name;
    }
    above = key ? { name: key, indent } : undefined;
    if (above) parents.push(above);
  }
  return settings;
}
