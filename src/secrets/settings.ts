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
const NAME = /(?:["'](?=[\w./-]+["'])|^["'](?=\w+=[^="']))?\$?(?:env:)?([\w./-]+)["']?/.source;
const KEY = NAME + /(?:[ \t]*[:?]?=(?!=|$)>?|:(?![^\s"'[{])| (?<=^[\w-]+ )(?= *\S+$))/.source;
const WORD = /(?:\$?\{\{[^{}]*\}\}|\$\{[^{}]*\}|[^\s"'[\]{},]|(?<=\w)["'[\]{},](?=[\w!@#$%^&*]))+/.source;
/** After `=`, a space ends the value, as in a shell. */
const BARE = `(?<==)${WORD}|${WORD}(?: (?![#;]|[\\w-]+(?:=|: ))${WORD}){0,99}`;
const TOKEN = new RegExp(` [#;].*|&\\w+ |${KEY}|"((?:[^"\\\\]|\\\\.)*)"|'([^']*)'|(${BARE})|[[\\]{}]`, 'g');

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
  for (const { 0: line, 1: lead = '', 2: rest = '', index } of text.matchAll(LINE)) {
    const indent = lead.length;
    const section = SECTION.exec(rest)?.[1];
    if (section) parents = [{ name: section, indent: -1 }];
    while ((parents.at(-1)?.indent ?? -1) >= indent) parents.pop();
    const { 0: header = '', 1: type, 2: label } = BLOCK.exec(rest) ?? [];
    let key = header.includes('_secret"') ? 'secret' : (label ?? type);
    TOKEN.lastIndex = header.length;
    for (let match = TOKEN.exec(rest); match; match = TOKEN.exec(rest)) {
      const { 0: token, 1: name, 2: double, 3: single, 4: bare } = match;
      const value = double ?? single ?? bare;
      const opener = parents.at(-1)?.opener ?? '';
      if (name) key = name;
      else if (/^[[{]$/.test(token) || (key && /^[|>][+-]?$/.test(token))) {
        parents.push({ name: key ?? '', indent, opener: token });
        key = undefined;
      } else if (/^[\]}]$/.test(token) && /[[{]/.test(opener)) parents.pop();
      else if (value !== undefined) {
        const path = [...parents.slice(-DEEPEST).map((parent) => parent.name), key ?? ''].filter(Boolean);
        const start = index + line.length - rest.length + match.index + (bare ? 0 : 1);
        const isListed = token === rest.trimEnd() && lead.includes('-');
        // Without a name, a dash or a block, bare text with spaces or signs is prose or code.
        const isPlain = !/[^\w+/=-]/.test(bare ?? '') && (opener !== '' || (indent > 0 && token === rest.trimEnd()));
        // A star begins an alias, a backtick a command and a brace a template.
        if ((key || isListed || isPlain || /[|>]/.test(opener)) && !/^[*`{]/.test(token)) {
          settings.push({ path, start, end: start + value.length, isItem: !key });
        }
        key = undefined;
      }
    }
    if (key) parents.push({ name: key, indent });
  }
  return settings;
}
