import hljs from 'highlight.js/lib/common';
import dart from 'highlight.js/lib/languages/dart';
import elixir from 'highlight.js/lib/languages/elixir';
import groovy from 'highlight.js/lib/languages/groovy';
import protobuf from 'highlight.js/lib/languages/protobuf';
import scala from 'highlight.js/lib/languages/scala';
import { scopedSpans } from '../base/highlighted';
import type { Secret } from '../base/jobs';
import { firstEndingAfter, type Span } from '../base/span';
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
  /** Where its opening quote starts. */
  readonly opening: number;
}

const QUOTES = /^[a-z@$#]{0,3}("""|'''|["'`])/i;

/** Undefined where the text is not of that language. */
function tokensOf(text: string, language: string): Token[] | undefined {
  // The grammar of C# refuses some valid generic types.
  const ignoreIllegals = language === 'csharp';
  // The grammars take quadratic time on a long word.
  const { value, illegal } = hljs.highlight(text.replace(/(\w{80})\w/g, '$1 '), { language, ignoreIllegals });
  if (illegal) return undefined;
  const runs = scopedSpans(value, (classes) => {
    const innermost = classes.findLast((each) => /^hljs-(?:string|comment|subst|meta)$/.test(each));
    return innermost === 'hljs-subst' ? undefined : innermost?.slice('hljs-'.length);
  });
  return runs.map(({ start, end, scope }): Token => {
    if (scope !== 'string') return { type: scope === 'comment' ? scope : 'fragment', opening: start, start, end };
    const { 0: opener = '', 1: quote = '' } = QUOTES.exec(text.slice(start, start + 6)) ?? [];
    const closer = /(?:"""|'''|["'`])$/.exec(text.slice(Math.max(start + opener.length, end - 3), end))?.[0] ?? '';
    const type = quote && closer.endsWith(quote) ? 'literal' : 'fragment';
    return {
      type,
      opening: start,
      start: start + opener.length,
      end: end - (type === 'literal' ? quote : closer).length,
    };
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

function givenSecret(text: string, { opening, start, end }: Token): Secret | undefined {
  const before = text.slice(Math.max(0, opening - 160), opening);
  if (end - start < 4 || !NAME_STEM.test(before)) return undefined;
  const value = text.slice(start, end).replace(SCHEME, '');
  for (const { place, lead } of GIVEN) {
    // Of `config.jwt.key` the last two steps count, and of any other path the last.
    const name = /(?:[\w-]+\.(?=key$))?[\w-]+$/i.exec(lead.exec(before)?.findLast(Boolean) ?? '')?.[0] ?? '';
    if (isGivenSecret(name, value, place)) return { start: end - value.length, end, kind: describeName(name) };
  }
  return undefined;
}

/** The secrets of source code, given the `candidates` of its plain text. Undefined where it does not parse. */
export function findInCode(text: string, language: string, candidates: readonly Candidate[]): Secret[] | undefined {
  const tokens = hljs.getLanguage(language) && tokensOf(text, language);
  if (!tokens) return undefined;
  const secrets = tokens.flatMap((token) => (token.type === 'literal' && givenSecret(text, token)) || []);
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
