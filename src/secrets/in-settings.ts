import type { Secret } from '../base/jobs';
import { firstEndingAfter } from '../base/span';
import { describeName, endsWithSecret, isIdName, kindOfPath, type Name } from './secret-names';
import { isAbout, isMadeOfNames, isRandomToken, isSecretValue, isStandIn, isSymbol } from './secret-values';
import { lineSettings, type Setting } from './settings';

// The secrets that only the structure of a text gives away.

/** A `key` is as often that of a map or a cache, which people do not write in both cases and with digits. */
const KEY = /(?:^|[._-])(?:key|pin)$/i;
const MIXED = /^(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[a-zA-Z\d]{8,}$/;
/** What follows a name whose value is a list, a map or a block, stands on the next line, or is in the next field. */
const LEADS_ON =
  /^(?:["']?\s*[:=]>?\s*[[{|>]|" \{|["']?:[ \t]*(?:#.*)?\r?\n[ \t-]|["']?,?\s*["']?\w*value["']? *[:=])/i;
const KUBERNETES_SECRET = /\bkind["']?: *["']?Secret(?:List)?\b/;

/** In a configuration, a random value counts under any name but an id's. */
export function findInSettings(text: string, settings: readonly Setting[], isConfiguration: boolean): Secret[] {
  const secrets: Secret[] = [];
  let label: { readonly parent: string; readonly name: string } | undefined;
  for (const { path, isItem, start, end } of settings) {
    const value = text.slice(start, end);
    const parent = path.slice(0, -1).join('.');
    const leaf = path.at(-1) ?? '';
    // In a pair of `name` and `value`, the first names the second.
    const paths = /^(?:parameter)?value$/i.test(leaf) && label?.parent === parent ? [path, [label.name]] : [path];
    if (/^(?:parameter)?(?:name|key)$|^field$/i.test(leaf)) label = { parent, name: value };
    // People put any word into a password, but a list of `secrets` mostly names them.
    const listsNames = isItem && /secrets$/i.test(leaf);
    const kinds = paths.flatMap((each) => kindOfPath(each) ?? []);
    const isWeak = isConfiguration && !listsNames && kinds.includes('password') && isMadeOfNames(value);
    const isNamed = isWeak || kinds.some((kind) => isSecretValue(value, listsNames ? 'token' : kind, true));
    const isRandom = isConfiguration && (isRandomToken(value) || (KEY.test(leaf) && MIXED.test(value)));
    if (isNamed && !isAbout(leaf, value) && !(isSymbol(value) && (value.includes('.') || endsWithSecret(value)))) {
      secrets.push({ start, end, kind: describeName(paths.flat().join('.')) });
    } else if (isRandom && !paths.some(isIdName)) secrets.push({ start, end, kind: 'random value', isGuess: true });
  }
  return secrets;
}

function findInDocument(text: string): Secret[] {
  const settings = lineSettings(text);
  // A value right beside a secret's name has been judged by its syntax. Without quotes, a member may be code.
  const members = settings.filter(({ path, isItem, start, end }) => {
    const isCode = /^[a-z_.]+ ?[\]}]|^[.@]?[^"'!#%^&*]*\(/i.test(text.slice(start, end + 2));
    return !isCode && (isItem === true || !kindOfPath(path.slice(-1)));
  });
  const isData = ({ path }: Setting): boolean => path.includes('data') || path.includes('stringData');
  return (KUBERNETES_SECRET.test(text) ? settings.filter(isData) : [])
    .filter(({ start, end }) => !isStandIn(text.slice(start, end)))
    .map(({ start, end }) => ({ start, end, kind: 'value of a Kubernetes Secret' }))
    .concat(findInSettings(text, members, false));
}

/** In plain text: what a list, a map or a block holds under one of these `names`, and the data of a Kubernetes Secret. */
export function findMembers(text: string, names: readonly Name[]): Secret[] {
  const leading = names.filter(
    ({ text: name, end, before }) =>
      LEADS_ON.test(text.slice(end, end + 200)) || KUBERNETES_SECRET.test(before.slice(-10) + name),
  );
  let end = 0;
  return (leading.length > 0 ? text.split(/^(?=---|```)/m) : []).flatMap((document) => {
    const offset = end;
    end += document.length;
    const hasName = (leading[firstEndingAfter(leading, offset)]?.start ?? end) < end;
    const found = hasName ? findInDocument(document) : [];
    return found.map((secret) => ({ ...secret, start: offset + secret.start, end: offset + secret.end }));
  });
}
