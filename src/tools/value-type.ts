import * as z from 'zod';
import { exactJson, longNumberIn, parseExactJson, parseJson } from '../base/exact-json';
import { isRecord } from '../base/fields';
import { outside, someOf } from '../base/wording';

// Enough of JSON Schema to give typed text its type. The server judges the rest: a `pattern` could stall the editor.

const MOST = { alternatives: 50, choices: 1000 };
const NUMBER = /^-?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;
const TYPE_NAMES = {
  string: 'text',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list, with commas or as JSON',
  object: 'a JSON object',
  null: 'null',
};

const optional = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> => schema.optional().catch(undefined);
const list = z.custom<unknown[]>(Array.isArray);
const bound = optional(z.number());
const keywords = z
  .object({
    type: optional(z.union([z.string().transform((type): unknown[] => [type]), list])),
    description: optional(z.string()),
    default: z.unknown(),
    const: z.unknown(),
    enum: optional(list),
    items: z.unknown(),
    minimum: bound,
    maximum: bound,
    minLength: bound,
    maxLength: bound,
    $ref: optional(z.string()),
    anyOf: optional(list),
    oneOf: optional(list),
    allOf: optional(list),
  })
  .partial()
  .catch({});
type Keywords = z.infer<typeof keywords>;

export function referredTo(reference: string, root: unknown): unknown {
  const [start, ...path] = reference.split('/');
  const step = (parent: unknown, name: string): unknown =>
    isRecord(parent) ? parent[name.replaceAll('~1', '/').replaceAll('~0', '~')] : undefined;
  return start === '#' ? path.reduce(step, root) : undefined;
}

/** The plain schemas of which a value must fit one. What is too intricate to take apart allows anything. */
function alternativesOf(schema: unknown, root: unknown): Keywords[] {
  const found: Keywords[] = [];
  const waiting = [keywords.parse(schema)];
  for (const [index, { $ref, anyOf, oneOf, allOf, ...own }] of waiting.entries()) {
    const inner = $ref === undefined ? (anyOf ?? oneOf ?? allOf) : [referredTo($ref, root)];
    if (index + (inner?.length ?? 0) > MOST.alternatives) return [{}];
    if (inner?.length) waiting.push(...inner.map((each) => ({ ...own, ...keywords.parse(each) })));
    else found.push(own.const === undefined ? own : { ...own, enum: [own.const] });
  }
  return found;
}

function typeOf(value: unknown): string {
  if (value === null) return 'null';
  const digits = typeof value === 'number' ? String(value) : longNumberIn(value);
  if (digits !== undefined) return /^-?\d+$/.test(digits) ? 'integer' : 'number';
  return Array.isArray(value) ? 'array' : typeof value;
}

function hasType({ type }: Keywords, value: unknown): boolean {
  const own = typeOf(value);
  return !type || type.includes(own) || (own === 'integer' && type.includes('number'));
}

/** A value as it is typed, and as it stands in a URI. */
export function textOfValue(value: unknown): string {
  return typeof value === 'string' ? value : exactJson(value);
}

/** What else than itself a text can stand for. */
function readingsOf(text: string): unknown[] {
  const trimmed = text.trim();
  if (!NUMBER.test(trimmed) && !/^(?:[[{]|(?:true|false|null)$)/.test(trimmed)) return [];
  // JSON has no `007`, `.5` or `5.`.
  const json = NUMBER.test(trimmed)
    ? trimmed.replace(/^(-?)0*(\d*)/, (_, sign: string, whole: string) => sign + (whole || '0')).replace(/\.(?!\d)/, '')
    : trimmed;
  const value = parseJson(json, parseExactJson);
  return value === undefined || value === Infinity || value === -Infinity ? [] : [value];
}

/** The type of one value of a tool. */
export class ValueType {
  readonly #alternatives: readonly Keywords[];

  constructor(
    private readonly schema: unknown,
    private readonly root: unknown,
  ) {
    this.#alternatives = alternativesOf(schema, root);
  }

  get description(): string | undefined {
    return keywords.parse(this.schema).description ?? this.#alternatives[0]?.description;
  }

  get default(): string | undefined {
    const value = keywords.parse(this.schema).default ?? undefined;
    return value === undefined ? undefined : textOfValue(value);
  }

  /** Whether it takes an object, and nothing else but null. */
  get isObject(): boolean {
    const allowsOnly = ({ type, enum: choices }: Keywords): boolean =>
      !choices && (type ?? []).every((each) => each === 'object' || each === 'null');
    return this.#alternatives.every(allowsOnly);
  }

  /** Of a list, those of its members. */
  get choices(): string[] {
    const ownChoices = (each: Keywords): unknown[] =>
      each.enum ?? (each.type?.includes('boolean') ? [true, false] : []);
    const members = this.#alternatives.flatMap(({ items }) => (items ? alternativesOf(items, this.root) : []));
    const choices = [...this.#alternatives, ...members].flatMap((each) => ownChoices(each).slice(0, MOST.choices));
    return [...new Set(choices.filter((choice) => choice !== null).map(textOfValue))];
  }

  /** Text stays text where text is allowed, so that `007` does not become 7. */
  parse(text: string): { readonly value: unknown } | { readonly problem: string } {
    const readings = readingsOf(text);
    const isJson = /^\s*[[{]/.test(text);
    const candidates = isJson ? [...readings, text] : [text, ...readings];
    const asList = this.#alternatives.find(({ type }) => type?.includes('array'));
    if (asList && !isJson) candidates.push(this.#split(text, new ValueType(asList.items, this.root)));
    const fitting = candidates.findIndex((value) => this.#allows(value));
    return fitting < 0 ? { problem: `It takes ${this.#expectation(candidates)}.` } : { value: candidates[fitting] };
  }

  #split(text: string, member: ValueType): unknown[] {
    const parts = text.split(',').map((part) => part.trim());
    return parts
      .filter(Boolean)
      .map((part) => [part, ...readingsOf(part)].find((each) => member.#allows(each)) ?? part);
  }

  #allows(value: unknown): boolean {
    return this.#alternatives.some((each) => hasType(each, value) && this.#demandOf(each, value) === undefined);
  }

  /** What a value of the right type still lacks. */
  #demandOf(schema: Keywords, value: unknown): string | undefined {
    const isPlain = typeof value !== 'object' || value === null;
    if (schema.enum && isPlain && !schema.enum.includes(value)) return oneOf(schema.enum);
    if (typeof value === 'number' || longNumberIn(value)) {
      return outside(Number(textOfValue(value)), schema.minimum, schema.maximum);
    }
    if (typeof value === 'string') {
      const length = outside(Array.from(value).length, schema.minLength, schema.maxLength);
      return length && `${length} characters`;
    }
    if (!Array.isArray(value) || !schema.items) return undefined;
    const member = new ValueType(schema.items, this.root);
    const misfits = (value as unknown[]).filter((each) => !member.#allows(each));
    return misfits.length > 0 ? `a list of which each member is ${member.#expectation(misfits)}` : undefined;
  }

  #expectation(candidates: readonly unknown[]): string {
    const wishes = this.#alternatives.flatMap((each) => {
      const typed = candidates.findIndex((value) => hasType(each, value));
      if (typed >= 0) return this.#demandOf(each, candidates[typed]) ?? [];
      if (each.enum) return oneOf(each.enum);
      return Object.entries(TYPE_NAMES).flatMap(([type, name]) => (each.type?.includes(type) ? name : []));
    });
    return (
      [...new Set(wishes)].filter((wish) => wish !== TYPE_NAMES.null).join(', or ') || 'no value that can be typed'
    );
  }
}

function oneOf(choices: readonly unknown[]): string {
  return `one of ${someOf(choices.slice(0, MOST.choices).map(textOfValue), 8)}`;
}
