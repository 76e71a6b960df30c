import { Parser } from 'htmlparser2';
import { type JSONVisitor, visit } from 'jsonc-parser';
import type { Secret } from '../base/jobs';
import type { Span } from '../base/span';
import type { Syntax } from './file-kinds';
import { describeName, isIdName, kindOfPath } from './secret-names';
import { isAbout, isRandomToken, isSecretValue, isSymbol } from './secret-values';

// The secrets that only the structure of a configuration gives away. They come on top of those of its plain text.

interface Setting extends Span {
  readonly path: readonly string[];
}

const DEEPEST = 4;
/** The parser's work for each tag grows with the depth. What follows deeper XML is left to the rules of plain text. */
const MOST_OPEN_TAGS = 2000;
/** A `key` is as often that of a map or a cache, which people do not write in both cases and with digits. */
const KEY = /(?:^|[._-])(?:key|pin)$/i;
const MIXED = /^(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[a-zA-Z\d]{8,}$/;

function jsonSettings(text: string): Setting[] {
  const settings: Setting[] = [];
  const visitor: JSONVisitor = {
    onLiteralValue(value, offset, length, _line, _column, pathOf) {
      if (typeof value !== 'string') return;
      const path = pathOf().filter((step) => typeof step === 'string');
      settings.push({ path: path.slice(-DEEPEST), start: offset + 1, end: offset + length - 1 });
    },
  };
  try {
    visit(text, visitor);
  } catch (error) {
    // Text that is nested too deeply for the parser is left to the rules of plain text.
    if (!(error instanceof RangeError)) throw error;
  }
  return settings;
}

function xmlSettings(text: string): Setting[] {
  const settings: Setting[] = [];
  const open: string[] = [];
  const add = (value: string, ...leaf: string[]): void => {
    const at = text.slice(parser.startIndex, parser.endIndex + 1).lastIndexOf(value);
    const start = parser.startIndex + at;
    if (value && at >= 0) settings.push({ path: [...open.slice(-DEEPEST), ...leaf], start, end: start + value.length });
  };
  const parser: Parser = new Parser(
    {
      onopentagname(name) {
        if (open.push(name) > MOST_OPEN_TAGS) parser.pause();
      },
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
const SECTION = /^\[+([^[\]]+)\]+\s*$/;
/** `output "name" {` */
const BLOCK = /^(?:[\w-]+ +)(?:"[^"]*" +)??(?:"([^"]*)" *)?\{/;
const PAIR =
  /[\s{,]*["']?\$?(?:env:)?([\w./-]+)["']?(?:[ \t]*[:?]?=|:(?=\s|$)| (?=\s*\S+$))[ \t]*(?:[&!]\S+ +)?(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s"'`{[|>&*!#]\S*?)(?=, +[\w-]+: | +[#;}]|["']?\s*$))?/dy;
/** An item of a list, or the text of a block, which is the value of the name above it. */
const ALONE = /^(["']?)([^\s"':=]+=*)\1\s*$/;

/** YAML, TOML, INI, HCL and the variables of a script. Their parsers give no offsets, and refuse templates. */
function lineSettings(text: string): Setting[] {
  const settings: Setting[] = [];
  let parents: { readonly name: string; readonly indent: number }[] = [];
  for (const { 0: line, 1: lead = '', 2: rest = '', index } of text.matchAll(LINE)) {
    const section = SECTION.exec(rest)?.[1];
    parents = section ? [{ name: section, indent: -1 }] : parents.filter(({ indent }) => indent < lead.length);
    const block = BLOCK.exec(rest);
    if (block)
      parents.push({
        name: /_secret" /.test(rest) ? 'secret' : (block[1] ?? rest.slice(0, rest.indexOf(' '))),
        indent: lead.length,
      });
    const offset = index + line.length - rest.length;
    const { 1: quote = '', 2: alone } = ALONE.exec(rest) ?? [];
    if (alone && (lead.includes('-') || /[|>]-?\r?\n$/.test(text.slice(Math.max(0, index - 4), index)))) {
      const start = offset + quote.length;
      settings.push({ path: parents.map(({ name }) => name), start, end: start + alone.length });
      continue;
    }
    PAIR.lastIndex = block?.[0].length ?? 0;
    for (let pair = PAIR.exec(rest); pair; pair = PAIR.exec(rest)) {
      const { 1: name = '', indices } = pair;
      const value = indices?.slice(2).find(Boolean);
      parents = parents.slice(-DEEPEST);
      const path = [...parents.map((parent) => parent.name), name];
      if (value) settings.push({ path, start: offset + value[0], end: offset + value[1] });
      else parents.push({ name, indent: lead.length });
    }
  }
  return settings;
}

const READERS = { json: jsonSettings, xml: xmlSettings, lines: lineSettings };

export function findInConfiguration(text: string, syntax: Syntax, hasOnlySettings: boolean): Secret[] {
  const secrets: Secret[] = [];
  let label: { readonly parent: string; readonly name: string } | undefined;
  for (const { path, start, end } of READERS[syntax](text)) {
    const value = text.slice(start, end);
    const parent = path.slice(0, -1).join('.');
    const leaf = path.at(-1) ?? '';
    // In a pair of `name` and `value`, the first names the second.
    if (/^(?:name|(?:parameter)?key)$/i.test(leaf)) label = { parent, name: value };
    const ownLabel = /^(?:parameter)?value$/i.test(leaf) && label?.parent === parent ? label.name : undefined;
    const paths = ownLabel ? [path, [ownLabel]] : [path];
    const kind = paths.map(kindOfPath).find((each) => each && isSecretValue(value, each, true));
    if (kind && !isSymbol(value) && !isAbout(leaf, value))
      secrets.push({ start, end, kind: describeName(paths.flat().join('.')) });
    else if (
      hasOnlySettings &&
      (isRandomToken(value) || (KEY.test(leaf) && MIXED.test(value))) &&
      !paths.some(isIdName)
    ) {
      secrets.push({ start, end, kind: 'random value', isGuess: true });
    }
  }
  return secrets;
}
