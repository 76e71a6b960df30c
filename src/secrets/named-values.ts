import type { Secret } from '../base/jobs';
import type { Span } from '../base/span';
import { describeName, type Name, nameKind } from './secret-names';
import { isAbout, isSecretValue, isStandIn, looksRandom } from './secret-values';

// Values that only their name gives away: `password = hunter22`, in each syntax that people write it in.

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

/** A value longer than this is not searched for further names, which keeps the time linear. */
const LONG_VALUE = 256;

const sticky = (...parts: RegExp[]): RegExp => new RegExp(parts.map(({ source }) => `(?:${source})`).join(''), 'diy');
const afterLead = (lead: RegExp): RegExp => new RegExp(`(?:${lead.source})[\\w.-]*[^\\s\\w]*$`);

/** `: `, `" = `, `"] = `, `=> `, `:** ` and `: string = `. */
const ASSIGNS = /(?:["'`]\]?|\*\*)?[ \t]*(?:: ?[\w&]{3,10} = |:=|=>|=(?![=~] |>)|:(?!:|\/\/)(?:\*\*)?|：)[ \t]*/;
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
  // "pin": 1234
  { rest: sticky(/": ?(\d{1,99})(?=\s{0,99}[,}])/), place: 'literal' },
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
  for (const { lead, rest, place, isInText } of SYNTAXES) {
    rest.lastIndex = name.end;
    const span = rest.exec(text)?.indices?.findLast(Boolean);
    if (!span || lead?.test(name.before + name.text) === false) continue;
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

/** With `isWary`, any parameter of an address that has a secret's name counts, however little it looks like one. */
export function findNamedValues(text: string, names: readonly Name[], isWary: boolean): Secret[] {
  const secrets: Secret[] = [];
  let searchedTo = 0;
  for (const name of names) {
    const value = name.start >= searchedTo && valueOf(text, name, isWary);
    if (!value) continue;
    const { start, end, isSecret } = value;
    if (isSecret) secrets.push({ start, end, kind: describeName(name.text) });
    if (isSecret || /^[^\s"]{256}/.test(text.slice(start, end))) searchedTo = end;
  }
  return secrets;
}
