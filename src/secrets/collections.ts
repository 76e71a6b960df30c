import type { Secret } from '../base/jobs';
import type { Span } from '../base/span';
import { isStandIn } from './secret-values';

// The values in a list or a map of JSON or YAML, read from the text as it stands, since it is often a fragment.

export interface Member extends Span {
  /** Empty in a list. */
  readonly key: string;
}

export interface Collection {
  readonly members: readonly Member[];
  readonly end: number;
}

const IN_BRACKETS = /\s*(?:([[{])|([\]}])|(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s"'[\]{},:=]+))(\s*(?::|=>?))?|,)/dy;
const LINE =
  /[ \t]*(?:#.*)?[\r\n]+([ \t]*)(- +)?(?:(["']?[\w./-]+["']?):(?=\s|$) *)?(?:"(.*)"|'(.*)'|([^#\s](?:\S| (?![#\s]))*))?/dy;

function inBrackets(text: string, start: number): Collection {
  const members: Member[] = [];
  let [end, depth, key] = [start, 0, ''];
  do {
    IN_BRACKETS.lastIndex = end;
    const match = IN_BRACKETS.exec(text);
    if (!match) break;
    end = IN_BRACKETS.lastIndex;
    const { 1: opens, 2: closes, 5: bare, 6: isKey, indices } = match;
    const span = indices?.[3] ?? indices?.[4] ?? indices?.[5];
    if (opens) depth++;
    if (closes) [depth, key] = [depth - 1, ''];
    if (span && isKey) key = text.slice(...span);
    // Without quotes, a word is likely to be code.
    else if (span && (bare === undefined || /\d|\w-\w+-/.test(bare)))
      members.push({ key, start: span[0], end: span[1] });
  } while (depth > 0);
  return { members, end };
}

function indented(text: string, start: number, column: number): Collection {
  const members: Member[] = [];
  let [end, key] = [start, ''];
  for (LINE.lastIndex = start; ; end = LINE.lastIndex) {
    const match = LINE.exec(text);
    if (!match) break;
    const { 1: indent = '', 2: dash, 3: ownKey, indices } = match;
    const span = indices?.[4] ?? indices?.[5] ?? indices?.[6];
    if ((ownKey ?? span) && indent.length + (dash ? 1 : 0) <= column) break;
    // The items of an inner list belong to the key above them.
    key = ownKey ?? (indent.length > column + 2 ? key : '');
    if (span && !/^[|>][+-]?$/.test(text.slice(...span))) members.push({ key, start: span[0], end: span[1] });
  }
  return { members, end };
}

/** The collection that starts at `offset`, as the value of the name at `nameStart`. */
export function collectionAt(text: string, offset: number, nameStart: number): Collection {
  if (/[[{]/.test(text.charAt(offset))) return inBrackets(text, offset);
  const lead = /(?:^|[\r\n\ufeff])([ \t]*(?:- +)?)["']?$/.exec(
    text.slice(Math.max(0, nameStart - 100), nameStart),
  )?.[1];
  return lead === undefined ? { members: [], end: offset } : indented(text, offset, lead.length);
}

const SECRET_KIND = /\bkind["']?: *["']?Secret(?:List)?\b/;

/** All under `data` and `stringData`, in each document that holds a Kubernetes Secret. */
export function findKubernetesSecrets(text: string): Secret[] {
  const secrets: Secret[] = [];
  if (!SECRET_KIND.test(text)) return secrets;
  let offset = 0;
  for (const document of text.split(/^(?=---|```)/m)) {
    const fields = /\b(?:data|stringData)["']?: */g;
    const isSecret = SECRET_KIND.test(document);
    for (let field = isSecret && fields.exec(document); field; field = fields.exec(document)) {
      const { members, end } = collectionAt(document, fields.lastIndex, field.index);
      fields.lastIndex = end;
      for (const member of members) {
        if (member.end === member.start || isStandIn(document.slice(member.start, member.end))) continue;
        secrets.push({ start: offset + member.start, end: offset + member.end, kind: 'value of a Kubernetes Secret' });
      }
    }
    offset += document.length;
  }
  return secrets;
}
