import * as z from 'zod';
import { isRecord } from '../../base/fields';
import { maskText, maskUri } from '../../secrets/mask';
import type { ProblemSite, Problems } from './problems';
import { checkShape, SHAPES } from './shapes';

const SCHEME = /^[a-z][a-z\d+.-]*:/i;
const NOT_IN_URI = /[^\w\-.~:/?#[\]@!$&'()*+,;=%]|%(?![\da-f]{2})/iu;
/** Unlike a URI, the literal part of a template may hold any letter. */
const NOT_IN_TEMPLATE = /[\p{Cc} "<>\\^`|]|%(?![\da-f]{2})/iu;
const EXPRESSION = /\{[^{}]*\}/g;
const VARIABLE = /^(?:\w|%[\da-f]{2})+(?:\.(?:\w|%[\da-f]{2})+)*(?::[1-9]\d{0,3}|\*)?$/i;
const MEDIA_TYPE = /^[\w!#$&^.+-]+\/[\w!#$&^.+-]+\s*(?:;|$)/;
const timestamp = z.iso.datetime({ offset: true });

export function checkUri(problems: Problems, place: ProblemSite, uri: string): void {
  const stray = NOT_IN_URI.exec(uri)?.[0];
  if (!SCHEME.test(uri)) problems.add('invalid-uri', place, 'The URI has no scheme.');
  else if (stray === '{') {
    problems.add(
      'invalid-uri',
      place,
      'The URI holds "{". If it is a template, it belongs in resources/templates/list.',
    );
  } else if (stray) problems.add('invalid-uri', place, `The URI holds ${problems.quote(stray)} without encoding it.`);
}

export function checkMediaType(problems: Problems, place: ProblemSite, mimeType: unknown): void {
  if (typeof mimeType !== 'string' || MEDIA_TYPE.test(mimeType)) return;
  problems.add('invalid-mime-type', place, `"mimeType" is ${problems.quote(mimeType)}.`);
}

function templateFault(problems: Problems, template: string): string | undefined {
  const literal = template.replace(EXPRESSION, '');
  if (/[{}]/.test(literal)) return 'A brace has no partner.';
  const isValid = (expression: string): boolean =>
    expression
      .slice(1, -1)
      .replace(/^[+#./;?&]/, '')
      .split(',')
      .every((variable) => VARIABLE.test(variable));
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

function checkHints(problems: Problems, place: ProblemSite, entry: Readonly<Record<string, unknown>>): void {
  const { annotations, icons, mimeType } = entry;
  checkMediaType(problems, place, mimeType);
  const lastModified = isRecord(annotations) ? annotations.lastModified : undefined;
  if (typeof lastModified === 'string' && !timestamp.safeParse(lastModified).success) {
    problems.add('invalid-timestamp', place, `"annotations.lastModified" is ${problems.quote(lastModified)}.`);
  }
  const sources = (Array.isArray(icons) ? icons : []).map((icon: unknown) => (isRecord(icon) ? icon.src : undefined));
  const unsafe = sources.find((src) => typeof src === 'string' && SCHEME.test(src) && !/^(?:https|data):/i.test(src));
  if (unsafe) problems.add('unsafe-icon', place, `An icon is at ${problems.quote(unsafe)}.`);
}

/** Checks the entries of one list, and keeps those that have an address, by that address. */
export class EntryChecker {
  readonly entries = new Map<string, Readonly<Record<string, unknown>>>();
  #count = 0;

  constructor(
    private readonly problems: Problems,
    private readonly method: string,
    private readonly kind: 'resource' | 'template',
    private readonly secrets: readonly string[],
  ) {}

  readonly check = (value: unknown): void => {
    const { problems, method, kind } = this;
    const entry = isRecord(value) ? value : {};
    const written = kind === 'resource' ? entry.uri : entry.uriTemplate;
    const uri = typeof written === 'string' ? written : undefined;
    this.#count++;
    const name = typeof entry.name === 'string' && !uri ? ` (${problems.quote(entry.name)})` : '';
    const place = uri ? { method, uri } : { method, position: `entry ${this.#count}${name}` };
    checkShape<unknown>(problems, place, SHAPES[kind], value);
    checkHints(problems, place, entry);
    if (uri === undefined) return;
    if (this.entries.has(uri)) {
      problems.add('duplicate-uri', place, `Entry ${this.#count} has the address of an earlier one.`);
      return;
    }
    this.entries.set(uri, entry);
    if (kind === 'resource') checkUri(problems, place, uri);
    else checkTemplateText(problems, place, uri);
    const holdsOwnSecret = this.secrets.some((secret) => uri.includes(secret)) && maskText(uri, this.secrets) !== uri;
    if (holdsOwnSecret || maskUri(uri) !== uri)
      problems.add('credentials-in-uri', place, 'The URI holds a credential.');
  };
}
