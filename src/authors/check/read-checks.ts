import { isRecord } from '../../base/fields';
import type { ContentItem } from '../../content/item';
import { ValidatedContent } from '../../content/validated-content';
import { messageOf } from '../../base/failure';
import type { FindingCode } from '../../base/finding';
import { LIMITS } from '../../base/limits';
import type { RawItem, ResourceEntry } from '../../base/resource';
import { DIRECTORY_TYPE, type Skill } from '../../base/skill';
import { counted } from '../../base/wording';
import { mismatchWith } from '../../servers/skills/skills';
import { couldProduce } from '../../servers/templates/uri-template';
import { checkUri } from './entry-checks';
import { type Answer, type Examination, type Fields, INVALID_PARAMS } from './examination';
import type { ProblemSite } from './problems';
import { type RuleId, RULES } from './rules';
import { checkShape, SHAPES } from './shapes';

const METHOD = 'resources/read';
const LEGACY_NOT_FOUND = -32002;
/** Longer JSON is judged by its start alone. */
const PARSED_LENGTH = 2 ** 21;

const stringOr = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

function isRule(code: FindingCode): code is FindingCode & RuleId {
  return code in RULES;
}

function checkItemShape({ problems }: Examination, place: ProblemSite, value: unknown): RawItem {
  checkShape(problems, place, SHAPES.item, value);
  if (!isRecord(value)) return {};
  const item = {
    uri: stringOr(value.uri),
    mimeType: stringOr(value.mimeType),
    text: stringOr(value.text),
    blob: stringOr(value.blob),
  };
  if (item.uri !== undefined && item.uri !== place.uri) checkUri(problems, place, item.uri);
  if (value.text === undefined && value.blob === undefined) {
    problems.add('missing-field', place, 'The item has neither "text" nor "blob".');
  }
  if (item.text !== undefined && item.blob !== undefined) problems.add('text-and-blob', place, 'The item has both.');
  // Line breaks and missing padding pass, as they do in the SDKs.
  const stray = item.blob && /[^A-Za-z\d+/=\s]|=\s*[^=\s]/.exec(item.blob)?.[0];
  if (stray) problems.add('invalid-base64', place, `"blob" holds ${problems.quote(stray)}.`);
  return item;
}

function jsonFault(item: ContentItem): string | undefined {
  const isJson = item.kind === 'text' && /^application\/(?:.*\+)?json$/.test(item.mimeType);
  if (!isJson || item.text.length > PARSED_LENGTH) return undefined;
  try {
    JSON.parse(item.text.replace(/^\ufeff/, ''));
    return undefined;
  } catch (error) {
    // The parser's own words quote the content.
    const [position] = /at position \d+/.exec(messageOf(error)) ?? [];
    return `It is ${item.mimeType}, but is not valid JSON${position ? ` ${position}` : ''}.`;
  }
}

/** Reads a resource, and holds the answer to the schema, to the checks of the preview and to its skills. A refusal is the caller's to judge. */
export async function checkRead(
  exam: Examination,
  uri: string,
  listed: Fields = {},
  skills: readonly Skill[] = [],
): Promise<Answer> {
  const place = { method: METHOD, uri };
  const answer = await exam.ask(place, { uri });
  if (answer.type !== 'result') return answer;
  const { contents } = answer.result;
  checkShape(exam.problems, place, SHAPES.read, answer.result);
  if (!Array.isArray(contents)) return answer;
  const { name, mimeType, size } = listed;
  const entry: ResourceEntry = { uri, name: stringOr(name) ?? '', mimeType: stringOr(mimeType) };
  if (contents.length === 0 && mimeType !== DIRECTORY_TYPE)
    exam.problems.add('empty-contents', place, '"contents" is empty.');
  const placeOf = (index: number): ProblemSite =>
    contents.length > 1 ? { ...place, position: `item ${index + 1}` } : place;
  const raw = contents.slice(0, LIMITS.itemsPerRead).map((value, index) => checkItemShape(exam, placeOf(index), value));
  const origin = { ref: { server: '', uri }, entry, readAt: Date.now(), way: 'read' } as const;
  const { items } = await ValidatedContent.from(raw, origin);
  for (const [index, item] of items.entries()) {
    exam.options.signal.throwIfAborted();
    if (item.kind === 'invalid') continue;
    await checkContent(exam, placeOf(index), item);
    for (const skill of skills) {
      const mismatch = await mismatchWith(skill, uri, item);
      if (mismatch) exam.problems.add('digest-mismatch', placeOf(index), mismatch);
    }
  }
  const [only] = items;
  const isComparable = items.length === 1 && only?.kind !== 'invalid' && mimeType !== DIRECTORY_TYPE;
  if (only && isComparable && typeof size === 'number' && size !== only.size) {
    const came = `Listed as ${counted(size, 'byte')}, but ${counted(only.size, 'byte')} arrived.`;
    exam.problems.add('size-mismatch', place, came);
  }
  return answer;
}

/** Asks for what cannot be there: beside a listed resource if possible, since servers treat foreign schemes apart. */
export async function readMissing(
  exam: Examination,
  listed: readonly string[],
  templates: readonly string[],
): Promise<void> {
  const name = 'no-such-resource-7f3a9c';
  // A server may fetch a web address, or ignore a query.
  const neighbour = listed.find((uri) => /^(?!https?:)[a-z][a-z\d+.-]*:[\w./:~-]*$/i.test(uri));
  const uri = [...(neighbour ? [`${neighbour}-${name}`] : []), `mcp-resources-check://${name}`].find(
    (candidate) => !templates.some((template) => couldProduce(template, candidate)),
  );
  if (uri === undefined) return;
  const place = { method: METHOD };
  const answer = await exam.ask(place, { uri });
  const code = exam.isModern ? INVALID_PARAMS : LEGACY_NOT_FOUND;
  if (answer.type === 'question' || (answer.type === 'refusal' && answer.code === code)) return;
  const isEmpty =
    answer.type === 'result' && Array.isArray(answer.result.contents) && answer.result.contents.length === 0;
  const result = isEmpty ? 'answered with empty "contents".' : 'answered with a result.';
  const what = answer.type === 'refusal' ? answer.what : result;
  const came = `Asked for ${exam.problems.quote(uri)}, the server ${what} MCP ${exam.problems.revision}, which it speaks, has error ${code} for that.`;
  exam.problems.add('missing-resource-code', place, came);
}

async function checkContent(exam: Examination, place: ProblemSite, item: ContentItem): Promise<void> {
  const { problems, coverage } = exam;
  const { findings } = await exam.inspector.inspect(item);
  for (const { code, message } of findings) {
    if (isRule(code)) problems.add(code, place, message.replace(/ Shown as .*/, ''));
    else if (code === 'scan-incomplete')
      coverage.push(`The scan of ${problems.quote(place.uri)} for secrets ran out of time.`);
  }
  const notJson = findings.some(({ code }) => code === 'mime-mismatch') ? undefined : jsonFault(item);
  if (notJson) problems.add('mime-mismatch', place, notJson);
}
