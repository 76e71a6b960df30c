import hljs from 'highlight.js/lib/common';
import dart from 'highlight.js/lib/languages/dart';
import elixir from 'highlight.js/lib/languages/elixir';
import groovy from 'highlight.js/lib/languages/groovy';
import protobuf from 'highlight.js/lib/languages/protobuf';
import scala from 'highlight.js/lib/languages/scala';
import { scopedSpans } from '../base/highlighted';
import type { Secret } from '../base/jobs';
import { firstEndingAfter, type Span } from '../base/span';
import { withinMs } from '../base/time-limit';
import type { Candidate } from './detector';
import { describeName, endsWithSecret, NAME_STEM, nameKind } from './secret-names';
import { mayHoldVendorToken } from './secret-shapes';
import { isDistinctive, isIdentifier, isSecretValue, isSymbol, looksRandom } from './secret-values';

for (const [name, grammar] of Object.entries({ dart, elixir, groovy, gradle: groovy, protobuf, scala })) {
  hljs.registerLanguage(name, grammar);
}

/** A comment, the inside of a whole literal, or a fragment: an annotation, or a template between two expressions. */
interface Token extends Span {
  readonly type: 'comment' | 'literal' | 'fragment';
}

/** Many times what real code takes. Each grammar has some odd text on which its time is quadratic. */
const PARSING_MS = { least: 1000, perCharacter: 0.005 };
const QUOTES = /^[a-z@$#]{0,3}("""|'''|["'`])/i;

/** Undefined where the text is not of that language. */
function tokensOf(text: string, language: string): Token[] | undefined {
  // The grammar of C# refuses some valid generic types.
  const ignoreIllegals = language === 'csharp';
  // The grammars take quadratic time on a long word.
  const { value, illegal } = hljs.highlight(text.replace(/([\w$.]{80})[\w$.]/g, '$1 '), { language, ignoreIllegals });
  if (illegal) return undefined;
  const runs = scopedSpans(value, (classes) => {
    const innermost = classes.findLast((each) => /^hljs-(?:string|comment|subst|meta)$/.test(each));
    return innermost === 'hljs-subst' ? undefined : innermost?.slice('hljs-'.length);
  });
  return runs.map(({ start, end, scope }): Token => {
    if (scope !== 'string') return { type: scope === 'comment' ? scope : 'fragment', start, end };
    const { 0: opener = '', 1: quote = '' } = QUOTES.exec(text.slice(start, start + 6)) ?? [];
    const closer = /(?:"""|'''|["'`])$/.exec(text.slice(Math.max(start + opener.length, end - 3), end))?.[0] ?? '';
    const type = quote && closer.endsWith(quote) ? 'literal' : 'fragment';
    return { type, start: start + opener.length, end: end - (type === 'literal' ? quote : closer).length };
  });
}

const NAME = /(?<![\w.-])([\w.-]+)/.source;
const ASSIGNED = `${NAME}["'\\]]*(?:\\[\\d*\\]|\\??: ?[\\w&.<>[\\]|?' ]{1,30}?| string| \\{ get;[\\w ;]+\\})? *(?::?=|=>|<-|:|\\|\\|=|\\?\\?=)\\s*`;
const OR_ELSE = /\s*(?:\|\||\?\?|\?:| or |\.(?:unwrap_or\w*|orElse|getOrElse)\((?:\|\w*\| )?|\) \{)\s*/.source;
/** What stands before a literal that is given to a name. A `strict` place may as well hold a label or another name. */
const GIVEN = [
  { place: 'value', lead: `${ASSIGNED}(?:(?:\\[\\]byte|Buffer\\.from|String::from|Secret\\w*|Some)?\\(\\s*)?` },
  { place: 'fallback', lead: `${NAME}["'\\])]*(?:\\.ok\\(\\))?${OR_ELSE}` },
  {
    place: 'fallback',
    lead: `${ASSIGNED}[^\\n,;=]{0,100}?(?:${OR_ELSE}|[,(] *default(?:Value)? ?[=:] ?|(?:env|get|fetch|config)\\w*\\(["'][\\w.]+["'], *)`,
  },
  {
    place: 'fallback',
    lead: `(?:env|get|fetch|define|config|argument)[\\w.]*\\(\\s*["':]${NAME}["']?,\\s*(?:default ?[=:] ?)?`,
  },
  { place: 'value', lead: `#define +${NAME} +|\\b(?:set|with)(\\w+)\\(|["']--([\\w-]+)["'], *` },
  { place: 'value', lead: `\\b(jwt)\\.(?:sign|verify|encode|decode)\\([^()\\n]{1,80}, *|\\b(auth)=\\([^(),]{1,40}, *` },
  { place: 'list', lead: `${ASSIGNED}\\[\\s*` },
  { place: 'strict', lead: `[([]\\s*["']${NAME}["'],\\s*|${NAME}(?:\\(| +| *===? *|\\.equals\\()` },
].map(({ place, lead }) => ({ place, lead: new RegExp(`(?:${lead})$`, 'i') }));
const SCHEME = /^(?:bearer|basic|token) +/i;

/** A message, a prompt or a format, as `'Password: '` and `'%s is wrong\n'`. */
const MESSAGE = /^(?=.*\s).*(?:\s$|\\n|%[sdvw]|\{\w*\})/;
const NOISE = /^(?=[ -~]{32,128}$)(?!.*(?:\\[sdw]|https?:|(?: [^ ]*){7}))/;
const MACHINE_MADE = /^[\w+/.~|:!@#*-]+=*$/;

function isGivenSecret(name: string, value: string, place: string): boolean {
  const kind = nameKind(name);
  if (!kind || (place === 'list' && !looksRandom(value))) return false;
  // Such as the salts of WordPress, with their spaces and brackets.
  if (kind !== 'key' && NOISE.test(value) && looksRandom(value.replaceAll(' ', ''))) return true;
  // `tokenFilter` and `PASSWORD_RESET` are about a secret more often than they hold one.
  const takesAny = kind === 'password' && place !== 'strict' && endsWithSecret(name);
  if (!isSecretValue(value, kind, takesAny) || MESSAGE.test(value)) return false;
  return takesAny
    ? (place === 'fallback' && !value.includes('.')) || !isSymbol(value)
    : MACHINE_MADE.test(value) && !isIdentifier(value);
}

/** Each quote is taken to open a literal. The grammar later says which do. */
const QUOTED =
  /(?<!\\)(?:\b[a-z]{1,2}#?|[@$]{1,2})?(?:("""|''')(?=([^]{4,16384}?)\1)|(["'`])(?=((?:(?!\3)[^\\\n]|\\.){4,16384})\3))/gi;

function givenSecret(text: string, { 0: opener, 2: block, 4: line, index }: RegExpExecArray): Secret | never[] {
  const inside = block ?? line ?? '';
  const before = text.slice(Math.max(0, index - 160), index);
  if (!NAME_STEM.test(before)) return [];
  const value = inside.replace(SCHEME, '');
  const end = index + opener.length + inside.length;
  for (const { place, lead } of GIVEN) {
    // Of `config.jwt.key` the last two steps count, and of any other path the last.
    const name = /(?:[\w-]+\.(?=key$))?[\w-]+$/i.exec(lead.exec(before)?.findLast(Boolean) ?? '')?.[0] ?? '';
    if (isGivenSecret(name, value, place)) return { start: end - value.length, end, kind: describeName(name) };
  }
  return [];
}

/** The secrets of source code, given the `candidates` of its plain text. Where it does not parse, all of those count. */
export function findInCode(text: string, language: string, candidates: readonly Candidate[]): Secret[] {
  const given = [...text.matchAll(QUOTED)].flatMap((literal) => givenSecret(text, literal));
  // A grammar takes ten times as long as all the rest, and most files have nothing to ask it about.
  if (given.length + candidates.length === 0) return [];
  const mostMs = Math.round(PARSING_MS.least + PARSING_MS.perCharacter * text.length);
  const tokens = hljs.getLanguage(language) && withinMs(mostMs, () => tokensOf(text, language));
  if (!tokens) return given.concat(candidates);
  const literalEnds = new Set(tokens.flatMap(({ type, end }) => (type === 'literal' ? end : [])));
  const secrets = given.filter(({ end }) => literalEnds.has(end));
  for (const { start, end, kind, isNamed } of candidates) {
    let index = firstEndingAfter(tokens, start);
    const first = tokens[index];
    const value = text.slice(start, end);
    if (!first || start < first.start) {
      if (!isNamed && mayHoldVendorToken(value)) secrets.push({ start, end, kind });
      continue;
    }
    // Within a literal, such as a connection string, a name and its value stand together.
    const lead = text.slice(first.start, Math.min(start, first.start + 20));
    const hasName = /\S/.test(lead.replace(SCHEME, ''));
    const standsOut = first.type === 'literal' ? isDistinctive(value) : !isIdentifier(value);
    const counts = first.type === 'comment' || (hasName && standsOut);
    if (isNamed && (!counts || end > first.end + 1)) continue;
    // A private key may be joined from many literals.
    for (let token = tokens[index]; token && token.start < end; token = tokens[++index]) {
      secrets.push({ start: Math.max(start, token.start), end: Math.min(end, token.end), kind });
    }
  }
  return secrets;
}
