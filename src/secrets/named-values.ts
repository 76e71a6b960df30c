import type { Secret } from '../base/jobs';
import type { Span } from '../base/span';
import { collectionAt } from './collections';
import { describeName, endsWithSecret, isAttributeName, NAME_STEM, nameKind, type NameKind } from './secret-names';
import { isAbout, isSecretValue, isStandIn, isSymbol, looksRandom } from './secret-values';

// Values that only their name gives away: `password = hunter22`, in each syntax that people write it in.

interface Name extends Span {
  readonly text: string;
  readonly kind: NameKind;
  /** The text just before it. */
  readonly before: string;
}

interface Syntax {
  /** What the text up to the end of the name has to end with. */
  readonly lead?: RegExp;
  /** What follows the name. The value is the last group that takes part. */
  readonly rest: RegExp;
  /** A `literal` is a value for certain, `bare` may also be code, and in `prose` it may be any word. */
  readonly place: 'parameter' | 'literal' | 'bare' | 'prose';
  /** The punctuation of a sentence or a call may cling to the value. */
  readonly isInText?: true;
}

const CONTEXT_LENGTH = 100;
/** A value longer than this is not searched for further names, which keeps the time linear. */
const LONG_VALUE = 256;

const sticky = (...parts: RegExp[]): RegExp => new RegExp(parts.map(({ source }) => `(?:${source})`).join(''), 'diy');
const afterLead = (lead: RegExp): RegExp => new RegExp(`(?:${lead.source})[\\w.-]*[^\\s\\w]*$`);

/** `: `, `" = `, `"] = `, `=> `, `:** ` and `: string = `. */
const ASSIGNS = /(?:["'`]\]?|\*\*)?[ \t]*(?:: ?[\w&]{3,10} = |:=|=>|=(?![=~] |>)|:(?!:|\/\/)(?:\*\*)?|：)[ \t]*/;
/** The name is itself a value, and the secret is that of the next field: Kubernetes, .NET, Maven, property lists. */
const NEXT_FIELD = /["']?,?\s{0,99}["']?\bvalue["']?\s?[:=] */;
const SCHEME = /(?:(?:bearer|basic|token|bot|api-?key|oauth|ssws|splunk|negotiate|ntlm) +)?/;
const QUOTED = new RegExp(
  `(?:[bru]|@)?(?:(?:"""|''')(.{1,16384}?)(?:"""|''')|"${SCHEME.source}((?:[^"\\\\\\n]|\\\\.){0,16384})"|'${SCHEME.source}((?:[^'\\\\\\n]|\\\\.|''){0,16384})'|\`${SCHEME.source}([^\`\\n]{0,16384})\`)`,
);
/** In `"Password: " + x + "…"` the quote closes a string. */
const OPENS_STRING = /(?!["'](?:\s|[,)}\]:;+][\s"'{[,]|[,)}\]:;]+["']))/;
const ELEMENT_TEXT = /\s{0,99}(?:<!\[CDATA\[([^\n]{1,256}?)\]\]>|([^<\s](?:[^<\n]{0,16384}[^<\s])?))\s{0,99}<\//;
/** The line ends here, or the JSON string that holds it does. */
const LINE_END = /(?=[ \t]{0,99}(?:[\r\n]|$|"[,}\]])|[ \t]{1,99}#)/;
const WORD = /(?!["'`]|(?<=\s)#)((?:[^\s"]|"(?![\s,}\]]|$)){1,16384})/;
const WORDS = /(?!(?<=\s)#)([^\s"'`]{1,99}(?: [^\s"#=\\-][^\s"=\\]{0,40}){1,12})/;
/** In running text a word also ends at an escape, a closing tag or the next field. */
const WORD_IN_TEXT =
  /(?!["'`])((?:[^\s"'`\\<&;,]|\\+(?![\\nrt"'])|["'`](?=\w)|<(?!\/|br)|[&;,](?![\w.-]{1,40}(?: \w{1,20}){0,2}[=:]|["'])){1,16384})/;
/** People do not encode their passwords, so only the next parameter ends one. */
const PARAMETER = /((?:[^\s"'`<>\\&;)#]|#(?!\w{1,40}=)|\)(?=\w)|[&;](?![\w .[\]%-]{1,40}=|amp;|[\s"']|$)){1,16384})/;
const LINE_START = /(?:^|[\n\r\ufeff])[ \t]*(?:(?:[-*#>]|export|set|ENV|ARG) +)?/;
const OWN_LINE = afterLead(LINE_START);
const VARIABLE = new RegExp(`${LINE_START.source}[A-Z][A-Z\\d_]*$`);
const OPTION = /(?:^|[\s"'`])--[\w-]+$|\bENV +\w+$|\blogin (?!and |or )\S+\s+password$|\brequirepass$|_header +[\w-]+$/;

/** The first that fits gives the value. */
const SYNTAXES: readonly Syntax[] = [
  // ?token=x
  {
    lead: afterLead(/[?&#]|&amp;|[/?=]\S*;|[?&]\w+\[/),
    rest: sticky(/\]?(?:\[\w*\])?=/, PARAMETER),
    place: 'parameter',
    isInText: true,
  },
  // name: TOKEN, value: x
  { rest: sticky(NEXT_FIELD, QUOTED), place: 'literal' },
  { rest: sticky(NEXT_FIELD, WORD, LINE_END), place: 'bare' },
  // <key>Token</key><string>x</string> and <token>x</token>
  { rest: sticky(/<\/(?:key|name)>\s{0,99}<(?:string|value)>/, ELEMENT_TEXT), place: 'literal' },
  {
    lead: afterLead(/<(?:\w+:)?|<\w+ (?:name|key)=["']/),
    rest: sticky(/(?:["']| [^<>]{0,200})?>/, ELEMENT_TEXT),
    place: 'literal',
  },
  // "token": "x" and token = 'x'
  { rest: sticky(/(?=["'])/, ASSIGNS, QUOTED), place: 'literal' },
  { rest: sticky(ASSIGNS, /(?:\r?\n[ \t]+)?/, OPENS_STRING, QUOTED, /(?!:)/), place: 'literal' },
  // "pin": 1234, and a variable of Terraform
  { rest: sticky(/": ?(\d{1,99})(?=\s{0,99}[,}])/), place: 'literal' },
  { lead: afterLead(/variable "/), rest: sticky(/" \{[^{}]{0,500}?\bdefault +=\s?/, QUOTED), place: 'literal' },
  // A block of YAML, and a value alone on the next line
  {
    rest: sticky(/: *[|>][+-]?\r?\n( +)([^\s"][^\r\n"]{0,4096}(?:\r?\n\1[^\r\n"]{1,4096}){0,200})/),
    place: 'literal',
  },
  { rest: sticky(/:\r?\n[ \t]+([^\s:"]{1,4096})/, LINE_END), place: 'bare' },
  // ${TOKEN:-x}
  { lead: afterLead(/\$\{/), rest: sticky(/:[-=]?([^?+{}\s][^{}\s]{0,256})\}/), place: 'literal' },
  // TOKEN=x, and token: x as a line of its own
  { lead: VARIABLE, rest: sticky(/=/, SCHEME, WORDS, LINE_END), place: 'literal' },
  { lead: VARIABLE, rest: sticky(/=/, SCHEME, WORD), place: 'literal' },
  { lead: OWN_LINE, rest: sticky(/[ \t]*[:=][ \t]+/, SCHEME, WORD, LINE_END), place: 'bare' },
  // A name with a capital before a colon labels a phrase.
  { lead: /(?:^|\W)[A-Z][a-z]+$/, rest: sticky(/: /, /(\w+) [a-z ]{1,200}/, LINE_END), place: 'prose' },
  { lead: OWN_LINE, rest: sticky(/[ \t]*[:=](?!=)[ \t]*/, WORDS, LINE_END), place: 'bare' },
  // PASSWORD 'x', setPassword("x"), define('TOKEN', 'x') and "--token", "x"
  { rest: sticky(/ +(?=["'])|\(/, OPENS_STRING, QUOTED), place: 'literal' },
  { lead: afterLead(/\( ?["']|["']--/), rest: sticky(/["'],\s{0,99}(?!.-)/, QUOTED), place: 'literal' },
  // --token x
  { lead: OPTION, rest: sticky(/ +(?!-)/, WORD_IN_TEXT), place: 'literal', isInText: true },
  // user=ada password=x
  { rest: sticky(/=(?!=)/, SCHEME, WORD_IN_TEXT), place: 'bare', isInText: true },
  // | token | x |, and: the token is x. After a slash or a colon, a name is part of an address or of an ARN.
  { rest: sticky(/[:*`]{0,3}(?: +\| *|\|(?=[^|\s]+\|))/, /[`"']?/, WORD_IN_TEXT), place: 'prose', isInText: true },
  { lead: afterLead(/^|[^/:\w.-]/), rest: sticky(ASSIGNS, SCHEME, WORD_IN_TEXT), place: 'prose', isInText: true },
  { rest: sticky(/ (?:is:?|was|to) /, /[`"']?/, WORD_IN_TEXT), place: 'prose', isInText: true },
  { rest: sticky(/ `?(?=[\w+/=-]{16})/, WORD_IN_TEXT), place: 'prose', isInText: true },
];
const BEFORE_COLLECTION = sticky(ASSIGNS);

/** A call, an index, a generic type, a literal of a list or a map, or an alias of YAML. */
const EXPRESSION =
  /^[&*!@]?[a-z_$][\w$]*(?:(?:\??\.|::|->)[a-z_$][\w$]*)*(?:[([](?![\w ]*[)\]][\w!@#$%]+$)|<[a-z]\w*[>,])|^[[{(](?:["'[{(]|[\w.]*[:,]?$|[\w.]+[:,] )|^[&*!][a-z_-]+$|^(?:await|new|yield|async|function|lambda|not|if) |^\S+ (?:[|&?+]{1,2}|or|if|as) /i;
const IDENTIFIER = /^[a-z_$][\w$]*(?:(?:\??\.|::|->)[a-z_$][\w$]*)*[!?]?[,;]?$/i;
const CODE_ROOT =
  /^(?:self|this|process|os|env|config|settings|options|props|params|args|req|request|var|local|data)\./i;

/** Without quotes, a value may be code. It is taken for a variable only where something more says so. */
function isCode(value: string, name: Name, isSpaced: boolean, next: string): boolean {
  if (looksRandom(value.replace(/[([].*/, ''))) return false;
  if (/^[\w.]*?[a-z](?!16|32|64|256|512)\d\d/i.test(value.slice(0, LONG_VALUE))) return false;
  if (EXPRESSION.test(value)) return true;
  if (!IDENTIFIER.test(value)) return false;
  const isStatement =
    /^(?:,(?!\w+=)|\)|;(?:\s|$))/.test(next) || /[,;]$/.test(value) || /\b(?:const|let|var) $/.test(name.before);
  const namesSecret = (isSpaced || /[.:>]/.test(value)) && nameKind(value.replace(/.*[.:>]/, '')) !== undefined;
  return isStatement || namesSecret || CODE_ROOT.test(value) || /^(?:self|this)\./.test(name.text);
}

/** Leaves out the punctuation of the sentence or the call that a value stands in. */
function withoutPunctuation(value: string): string {
  const closers = ['()', '[]', '{}'].map(([opener = '', closer]) => (value.includes(opener) ? '' : closer)).join('');
  let end = value.length;
  while (end > 0 && `,;.${closers}`.includes(value.charAt(end - 1))) end--;
  return value.endsWith('...') ? value : value.slice(0, end);
}

function valueOf(text: string, name: Name, isWary: boolean): (Span & { isSecret: boolean }) | undefined {
  const upToName = name.before + name.text;
  for (const { lead, rest, place, isInText } of SYNTAXES) {
    if (lead && !lead.test(upToName)) continue;
    rest.lastIndex = name.end;
    const span = rest.exec(text)?.indices?.findLast(Boolean);
    if (!span) continue;
    const [start] = span;
    const takesAny = isWary && place === 'parameter' && name.kind !== 'key';
    const value = isInText && !takesAny ? withoutPunctuation(text.slice(...span)) : text.slice(...span);
    const end = start + value.length;
    if (takesAny) return { start, end, isSecret: !isStandIn(value) };
    const mayBeCode = place === 'bare' || place === 'prose';
    if (mayBeCode && isCode(value, name, text.startsWith(' = ', name.end), text.slice(end, end + 30))) {
      return { start, end: value.length > LONG_VALUE ? end : start, isSecret: false };
    }
    return { start, end, isSecret: !isAbout(name.text, value) && isSecretValue(value, name.kind, place !== 'prose') };
  }
  return undefined;
}

function kindOf(name: string, before: string): NameKind | undefined {
  // OAuth's authorization code, and the key of an Azure function.
  if (name === 'code') return /[?&]$/.test(before) ? 'key' : undefined;
  if (/[?&#;]$/.test(before) || !/^(?:[Kk]eys?|[Ss]id|[Ss]ession)$/.test(name)) return nameKind(name);
  // Alone, these words name the entries of any map. In `API key` the word before makes the difference.
  return nameKind(`${/\w+ $/.exec(before.slice(-20))?.[0] ?? ''}${name}`) === 'password' ? 'password' : undefined;
}

function* secretNames(text: string): Generator<Name> {
  const stems = new RegExp(NAME_STEM, 'gi');
  const rest = /[\w.-]*/y;
  for (let stem = stems.exec(text); stem; stem = stems.exec(text)) {
    let start = stem.index;
    while (/[\w.-]/.test(text.charAt(start - 1))) start--;
    rest.lastIndex = stems.lastIndex;
    rest.test(text);
    const end = (stems.lastIndex = rest.lastIndex);
    const name = text.slice(Math.max(start, end - CONTEXT_LENGTH), end);
    const before = text.slice(Math.max(0, start - CONTEXT_LENGTH), start);
    const kind = kindOf(name, before);
    if (kind) yield { text: name, kind, start, end, before };
  }
}

/** The members of a list under a secret's name, or of a map under a plural such as `passwords`. */
function secretMembers(text: string, name: Name): { members: Span[]; end: number } {
  BEFORE_COLLECTION.lastIndex = name.end;
  if (name.kind === 'key' || !BEFORE_COLLECTION.test(text)) return { members: [], end: name.end };
  const isPlural = /(?:password|secret|token|key)s$/i.test(name.text);
  const { members, end } = collectionAt(text, BEFORE_COLLECTION.lastIndex, name.start);
  const kind = describeName(name.text) === 'password' ? 'password' : 'token';
  const isSecret = (key: string, value: string): boolean =>
    (key === '' || (isPlural && !isAttributeName(key))) &&
    isSecretValue(value, kind, true) &&
    !(isSymbol(value) && endsWithSecret(value));
  const secrets = members.filter((member) => isSecret(member.key, text.slice(member.start, member.end)));
  return { members: secrets, end: isPlural || end - name.end > LONG_VALUE * 64 ? end : name.end };
}

/** With `isWary`, any parameter of an address that has a secret's name counts, however little it looks like one. */
export function findNamedValues(text: string, isWary: boolean): Secret[] {
  const secrets: Secret[] = [];
  let searchedTo = 0;
  let collectedTo = 0;
  for (const name of secretNames(text)) {
    if (name.start < searchedTo) continue;
    const value = valueOf(text, name, isWary);
    const found: Span[] = value?.isSecret ? [value] : [];
    if (value && (value.isSecret || /^[^\s"]{256}/.test(text.slice(value.start, value.end)))) searchedTo = value.end;
    if (!value?.isSecret && name.start >= collectedTo) {
      const { members, end } = secretMembers(text, name);
      collectedTo = end;
      for (const member of members) found.push(member);
    }
    for (const { start, end } of found) secrets.push({ start, end, kind: describeName(name.text) });
  }
  return secrets;
}
