import type { Secret } from '../base/jobs';
import type { Span } from '../base/span';
import { NAME_STEM, nameKind, type NameKind } from './secret-names';
import { isSecretValue, isStandIn, looksRandom } from './secret-values';

// Values that only their name gives away: `password = hunter22`, in each syntax that people write it in.

/** A name, with the text just around it. */
interface Name extends Span {
  readonly text: string;
  readonly kind: NameKind;
  readonly before: string;
  readonly after: string;
}

interface Value extends Span {
  /** Whether nothing but a literal value can stand here. */
  readonly isPlain: boolean;
}

const CONTEXT_LENGTH = 100;
/** A value longer than this is not searched for further names, which keeps the time linear. */
const LONG_VALUE = 256;
const DESCRIPTIONS: Readonly<Record<NameKind, string>> = { password: 'password', token: 'token or key', key: 'key' };

const STARTS_LINE = /(?:^|[\n\r\ufeff])[ \t]*(?:(?:[-*#>]|export|set|ENV|ARG) +)?$/;
const STARTS_STRING = /["'`]$/;
/** `: `, `" = `, `"] = `, `=> `, `:** ` and `: string = `. */
const ASSIGNS = /^(?:["'`]\]?|\*\*)?[ \t]*(?:: ?[\w&]{3,10} = |:=|=>|=(?![=~] )|:(?!:|\/\/)(?:\*\*)?|：)[ \t]*/;
/** The name is itself a value, and the secret is that of the next field: Kubernetes, .NET, Maven, property lists. */
const NEXT_FIELD = /^["']?,?\s+["']?value["']?\s*[:=]\s*|^","value":|^<\/(?:key|name)>\s*<(?:string|value)>/i;
/** `PASSWORD 'x'`, `setPassword("x")`, `('DB_PASSWORD', 'x')` and `"--token", "x"`. */
const BEFORE_LITERAL = /^(?: +|\(|["'],\s*)(?=["'])/;
const IN_WORDS = /^( (?:is:?|was|to) |`? *\| *| )(?=`?([\w+/=.-]*))/;
/** The value may stand alone on the next line, or first in a list. */
const BEFORE_VALUE = /^(?:\r?\n[ \t]+(?=["']|[^\s:]+[ \t]*(?:[\r\n]|$))|\[\s*(?=["']))/;
const SCHEME = /^(?:bearer|basic|token|bot|api-?key|key|oauth|ssws|splunk|negotiate|ntlm) +(?=\S)/i;
const CODE = [
  /^[&*!@]?[a-z_$][\w$]*(?:(?:\??\.|::|->)[a-z_$][\w$]*)*(?:[([]|<[a-z]\w*[>,])/i,
  /^[a-z_$][\w$]*(?:(?:\??\.|::|->)[a-zA-Z_$][\w$]*)+!?$|^[A-Z][a-zA-Z]+(?:(?:\.|::)[a-zA-Z_]+)+$/,
  /^[[{(]["'[{(]|^[[{(][\w.]*[:,]?$|^[&*!][a-z_-]+$/i,
];

const QUOTED =
  /(?:"""|''')(.{1,16384}?)(?:"""|''')|"((?:[^"\\\n]|\\.){0,16384})"|'((?:[^'\\\n]|\\.|''){0,16384})'|`([^`\n]*)`/dy;
const ELEMENT_TEXT = /\s*(?:<!\[CDATA\[([^\n]{1,256}?)\]\]>|([^<\s](?:[^<\n]{0,16384}[^<\s])?))\s*<\//dy;
const YAML_BLOCK = /[|>][+-]?\r?\n( +)((?:[^\s"][^\r\n"]{0,4096})(?:\r?\n\1[^\r\n"]{1,4096}){0,200})/dy;
/** Up to white space, or the quote that closes a string around it. */
const WORD_OF_LINE = /((?:[^\s"]|"(?![\s,}\]]|$)){1,16384})/dy;
const WORDS_OF_LINE = /(\p{L}+(?: [\p{L}\d!]+){1,8})[ \t]*(?=[\r\n"]|$| #)/duy;
/** In running text it also ends at an escape, a closing tag or the next field. */
const WORD_IN_TEXT =
  /((?:[^\s"'`\\<&;,]|\\+(?![\\nrt"'])|["'`](?=\w)|<(?!\/|br)|[&;,](?![\w.-]{1,40}(?: \w{1,20}){0,2}[=:]|["'])){1,16384})/dy;
const PARAMETER = /((?:[^\s"'`<>\\&#;)]|\)(?=\w)|;(?![\w ]{1,40}=|[\s"']|$)){1,16384})/dy;
/** People do not encode their passwords, so only the next parameter ends one. */
const PASSWORD_PARAMETER = /((?:[^\s"'`<>\\&;]|[&;](?![\w .[\]%-]{1,40}=|amp;|[\s"']|$)){1,16384})/dy;

/** The last group that `pattern` captures at `offset`. */
function spanAt(text: string, offset: number, pattern: RegExp): Span | undefined {
  pattern.lastIndex = offset;
  const group = pattern.exec(text)?.indices?.findLast(Boolean);
  return group && { start: group[0], end: group[1] };
}

/** Leaves out the punctuation of the sentence or the call that a value stands in. */
function withoutPunctuation(text: string, { start, end }: Span): Span {
  const value = text.slice(start, end);
  const closers = [/\(/.test(value) ? '' : ')', /\[/.test(value) ? '' : ']', /\{/.test(value) ? '' : '}'].join('');
  let last = end;
  while (last > start && `,;.${closers}`.includes(text.charAt(last - 1))) last--;
  return value.endsWith('...') ? { start, end } : { start, end: last };
}

function isCode(value: string): boolean {
  // `Summer(2024)!` and `my.pass2024x` only start as code does.
  if (/\w[)\]][\w!@#$%]+$|^[\w.]*[a-z]\d{4}[\w.]*$/.test(value)) return false;
  return CODE.some((pattern) => pattern.test(value)) && !looksRandom(value.replace(/[([].*/, ''));
}

function isVariable({ text }: Name): boolean {
  return /^[A-Z][A-Z\d_]*$/.test(text);
}

function bareValue(text: string, offset: number, name: Name, link: string): Value | undefined {
  // A full-width colon is the punctuation of running text.
  const isOwnLine = STARTS_LINE.test(name.before) && !/^["'`：]/.test(link);
  const isShell = isVariable(name) && link === '=';
  const isWholeWord = isOwnLine && (isShell || link.includes(' '));
  const word = spanAt(text, offset, isWholeWord ? WORD_OF_LINE : WORD_IN_TEXT);
  if (!word) return undefined;
  if (isOwnLine && isShell) return { ...(spanAt(text, offset, WORDS_OF_LINE) ?? word), isPlain: true };
  const isLast = /^[ \t]*(?:[\r\n"]|$| #)/.test(text.slice(word.end, word.end + CONTEXT_LENGTH));
  const endsLine = isLast && !/[,;]/.test(text.charAt(word.end - 1));
  const span = isOwnLine && endsLine ? word : withoutPunctuation(text, word);
  const value = text.slice(span.start, span.end);
  if (isCode(value)) return { start: span.end, end: span.end, isPlain: false };
  const words = isOwnLine && name.kind === 'password' ? spanAt(text, offset, WORDS_OF_LINE) : undefined;
  if (words) return { ...words, isPlain: true };
  const isIdentifier = /^_*[a-z]+(?:[A-Z_][a-zA-Z]*)+$|^[A-Z]+(?:_[A-Z]+)+$|^(?:[A-Z][a-z]+){2,}\??$/.test(value);
  const isSetting = (isOwnLine || STARTS_STRING.test(name.before)) && endsLine && !isIdentifier;
  const isConnectionString =
    link === '=' && (/; ?$/.test(name.before) || /^;\w/.test(text.slice(span.end, span.end + 2)));
  return { ...span, isPlain: isShell || isSetting || isConnectionString || name.text.startsWith('--') };
}

function valueAt(text: string, offset: number, name: Name, link: string): Value | undefined {
  const literal = spanAt(text, offset, link.endsWith('>') && !link.includes('=>') ? ELEMENT_TEXT : QUOTED);
  const span = literal ?? spanAt(text, offset, YAML_BLOCK);
  const from = span?.start ?? offset;
  const scheme = SCHEME.exec(text.slice(from, span?.end ?? from + 20))?.[0].length ?? 0;
  if (!span) return /["'`]/.test(text.charAt(offset)) ? undefined : bareValue(text, offset + scheme, name, link);
  // In `"Password: " + x + "…"` the first quote closes a string.
  const isBetweenStrings =
    !/^["']/.test(link) && /^(?:\s|[,)}\]:;+][\s"'{[,]|[,)}\]:;]+$)/.test(text.slice(from, span.end));
  return isBetweenStrings ? undefined : { start: from + scheme, end: span.end, isPlain: true };
}

/** What joins a name to its value, if anything does. */
function linkAfter(name: Name): string | undefined {
  const { text, before, after } = name;
  const isElement = /<(?:\w+:)?$|<\w+ (?:name|key)=["']$/.test(before);
  const link = NEXT_FIELD.exec(after) ?? (isElement ? /^(?:["']| [^<>]*)?>/.exec(after) : null) ?? ASSIGNS.exec(after);
  // A part of an address or of an ARN.
  if (link?.[0] === ':' && /[/:]$/.test(before)) return undefined;
  if (link) return link[0] + (BEFORE_VALUE.exec(after.slice(link[0].length))?.[0] ?? '');
  const isOption = text.startsWith('--');
  const literal = BEFORE_LITERAL.exec(after)?.[0];
  if (literal && (isOption || !literal.includes(',') || /\( ?["']$/.test(before))) {
    return /^["']-/.test(after.slice(literal.length)) ? undefined : literal;
  }
  if (isOption || /(?:ENV|login \S+)\s+$/.test(before) || text === 'requirepass') return /^ +(?![ -])/.exec(after)?.[0];
  // In a sentence or a table, a token has to stand out by itself.
  const [, words, next = ''] = IN_WORDS.exec(after) ?? [];
  return looksRandom(next) || (name.kind === 'password' && words !== ' ') ? words : undefined;
}

function parameterOf(text: string, name: Name): Span | undefined {
  const link = /[?&#]$|&amp;$|[/?=]\S*;$|[?&]\w+\[$/.test(name.before) && /^\]?(?:\[\w*\])?=/.exec(name.after);
  return link
    ? spanAt(text, name.end + link[0].length, name.kind === 'password' ? PASSWORD_PARAMETER : PARAMETER)
    : undefined;
}

function kindOf(name: string, before: string): NameKind | undefined {
  const isParameter = /[?&#;]/.test(before.at(-1) ?? '');
  // OAuth's authorization code, and the key of an Azure function.
  if (name === 'code') return /[?&]$/.test(before) ? 'key' : undefined;
  if (isParameter || !/^(?:[Kk]ey|[Ss]id|[Ss]ession)$/.test(name)) return nameKind(name);
  // Alone, these words name the entries of any map. In `API key` the word before makes the difference.
  return nameKind(before.slice(-20) + name) === 'token' ? 'token' : undefined;
}

function* secretNames(text: string): Generator<Name> {
  const stems = new RegExp(NAME_STEM, 'gi');
  const rest = /[\w.-]*/y;
  for (let stem = stems.exec(text); stem; stem = stems.exec(text)) {
    let start = stem.index;
    while (/[\w.-]/.test(text.charAt(start - 1))) start--;
    rest.lastIndex = stems.lastIndex;
    rest.test(text);
    const end = rest.lastIndex;
    stems.lastIndex = end;
    const name = text.slice(start, end);
    const before = text.slice(Math.max(0, start - CONTEXT_LENGTH), start);
    const kind = kindOf(name, before);
    if (!kind) continue;
    yield { text: name, kind, start, end, before, after: text.slice(end, end + CONTEXT_LENGTH) };
  }
}

/** With `isWary`, any parameter of an address that has a secret's name counts, however little it looks like one. */
export function findNamedValues(text: string, isWary: boolean): Secret[] {
  const secrets: Secret[] = [];
  let searchedTo = 0;
  for (const name of secretNames(text)) {
    if (name.start < searchedTo) continue;
    const parameter = parameterOf(text, name);
    const link = parameter ? undefined : linkAfter(name);
    const assigned = link === undefined ? undefined : valueAt(text, name.end + link.length, name, link);
    const found = parameter
      ? { ...(isWary ? parameter : withoutPunctuation(text, parameter)), isPlain: true }
      : assigned;
    if (!found) continue;
    const value = text.slice(found.start, found.end);
    const isSecret =
      parameter && isWary && name.kind !== 'key' ? !isStandIn(value) : isSecretValue(value, name.kind, found.isPlain);
    if (isSecret) secrets.push({ start: found.start, end: found.end, kind: DESCRIPTIONS[name.kind] });
    const isLongWord = found.end - name.end > LONG_VALUE && !/[\s"]/.test(value);
    if (isSecret || isLongWord) searchedTo = found.end;
  }
  return secrets;
}
