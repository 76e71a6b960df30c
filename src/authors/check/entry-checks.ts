import { isRecord } from '../../base/fields';
import { maskText, maskUri } from '../../secrets/mask';
import type { Examination, Fields, Refusal } from './examination';
import type { ProblemSite, Problems } from './problems';
import { checkShape, SCHEME, SHAPES } from './shapes';

const NOT_IN_URI = /[^\w\-.~:/?#[\]@!$&'()*+,;=%]|%(?![\da-f]{2})/iu;
/** Unlike a URI, the literal part of a template may hold any letter. */
const NOT_IN_TEMPLATE = /[\p{Cc} "<>\\^`|]|%(?![\da-f]{2})/iu;
const EXPRESSION = /\{[^{}]*\}/g;
const VARIABLE = /^(?:\w|%[\da-f]{2})+(?:\.(?:\w|%[\da-f]{2})+)*(?::[1-9]\d{0,3}|\*)?$/i;

export function checkUri(problems: Problems, place: ProblemSite, uri: string): void {
  const invalid = (what: string): void => problems.add('invalid-uri', place, `The URI ${what}`);
  const stray = NOT_IN_URI.exec(uri)?.[0];
  if (!SCHEME.test(uri)) invalid('has no scheme.');
  else if (stray === '{') invalid('holds "{". If it is a template, it belongs in resources/templates/list.');
  else if (stray) invalid(`holds ${problems.quote(stray)} without encoding it.`);
}

function templateFault(problems: Problems, template: string): string | undefined {
  const literal = template.replace(EXPRESSION, '');
  if (/[{}]/.test(literal)) return 'A brace has no partner.';
  const variablesIn = (expression: string): string[] => expression.replace(/^\{[+#./;?&]?|\}$/g, '').split(',');
  const isValid = (expression: string): boolean => variablesIn(expression).every((name) => VARIABLE.test(name));
  const invalid = template.match(EXPRESSION)?.find((expression) => !isValid(expression));
  if (invalid) return `${problems.quote(invalid)} is no valid expression.`;
  const stray = NOT_IN_TEMPLATE.exec(literal)?.[0];
  return stray && `It holds ${problems.quote(stray)} without encoding it.`;
}

function checkTemplateText(problems: Problems, place: ProblemSite, template: string): void {
  const fault = templateFault(problems, template);
  if (fault) problems.add('invalid-template', place, fault);
  else if (!template.includes('{')) {
    const [, name] = /\/(?::|<)(\w+)/.exec(template) ?? [];
    const hint = name ? ` Write {${name}} for that part.` : '';
    problems.add('template-without-variable', place, `It has no variable.${hint}`);
  }
  if (!/^(?:[a-z][a-z\d+.-]*)?[:{]/i.test(template)) problems.add('invalid-uri', place, 'The template has no scheme.');
}

/** Checks the entries of one list. Gives those that have an address, by that address, and the refusal if no page came. */
export async function checkList(
  exam: Examination,
  list: ProblemSite,
  field: 'resources' | 'resourceTemplates',
  patience?: AbortSignal,
): Promise<{ entries: Map<string, Fields>; refusal: Refusal | undefined }> {
  const { problems, secrets } = exam;
  const { method } = list;
  const isResource = field === 'resources';
  const entries = new Map<string, Fields>();
  const check = (value: unknown, number: number): void => {
    const entry = isRecord(value) ? value : {};
    const written = isResource ? entry.uri : entry.uriTemplate;
    const uri = typeof written === 'string' ? written : undefined;
    const name = typeof entry.name === 'string' && !uri ? ` (${problems.quote(entry.name)})` : '';
    const place = uri ? { method, uri } : { method, position: `entry ${number}${name}` };
    checkShape<unknown>(problems, place, isResource ? SHAPES.resource : SHAPES.template, value);
    if (uri === undefined) return;
    if (entries.has(uri)) {
      problems.add('duplicate-uri', place, `Entry ${number} has the address of an earlier one.`);
      return;
    }
    entries.set(uri, entry);
    if (isResource) checkUri(problems, place, uri);
    else checkTemplateText(problems, place, uri);
    const holdsOwnSecret = secrets.some((secret) => uri.includes(secret)) && maskText(uri, secrets) !== uri;
    if (holdsOwnSecret || maskUri(uri) !== uri)
      problems.add('credentials-in-uri', place, 'The URI holds a credential.');
  };
  return { entries, refusal: await exam.walk(list, field, check, patience) };
}
