import { parseTemplate } from 'url-template';
import { Failure } from '../../base/failure';

export interface Variable {
  readonly name: string;
  /** Leaving it out still gives a whole URI: a query parameter, a fragment or a trailing segment. */
  readonly isOptional: boolean;
  /** It is the value of a query parameter that the template writes out, as in `?page={page}`. */
  readonly mayBeEmpty: boolean;
  /** Written `{name*}`: it takes several values. */
  readonly isList: boolean;
}

/** A skipped variable has no value. */
export type Values = ReadonlyMap<string, string | undefined>;

interface Spec extends Variable {
  readonly prefixLength: number | undefined;
}

interface Expression {
  readonly source: string;
  readonly operator: string;
  readonly specs: readonly Spec[];
}

const EXPRESSION = /(\{[^{}]*\})/;
const SPEC = /^((?:[\p{L}\p{N}_.$-]|%[\da-f]{2})+)(?::([1-9]\d{0,3})|(\*))?$/iu;
const OPTIONAL_OPERATORS = new Set('?&;#/.');

function malformed(fault: string): Failure {
  const message = `This template is not valid: ${fault}. Use Open Resource and type the whole URI.`;
  return new Failure('invalid-argument', message);
}

function parseExpression(source: string, mayBeEmpty: boolean): Expression {
  const [, operator = '', list = ''] = /^\{([+#./;?&]?)([^]*)\}$/.exec(source) ?? [];
  const specs = list.split(',').map((text): Spec => {
    const [, name, prefix, explode] = SPEC.exec(text.trim()) ?? [];
    if (name === undefined) throw malformed(`${source} is not an RFC 6570 expression`);
    const prefixLength = prefix === undefined ? undefined : Number(prefix);
    return {
      name,
      prefixLength,
      mayBeEmpty,
      isList: explode !== undefined,
      isOptional: OPTIONAL_OPERATORS.has(operator),
    };
  });
  return { source, operator, specs };
}

function expandExpression({ operator, specs }: Expression, values: Values): string {
  // The library gets plain stand-in names and values already cut: it encodes names twice and cuts emoji in half.
  const context: Record<string, string | string[]> = {};
  const standIns = specs.map(({ name, isList, prefixLength }, index) => {
    const value = values.get(name)?.toWellFormed();
    if (value === undefined) return `v${index}`;
    // In a path, people type the segments of a list as a path.
    const parts = value.split(operator === '/' ? /[/,]/ : ',');
    context[`v${index}`] = isList ? parts : Array.from(value).slice(0, prefixLength).join('');
    return `v${index}${isList ? '*' : ''}`;
  });
  const isReserved = operator === '+' || operator === '#';
  for (const [key, value] of isReserved ? Object.entries(context) : []) {
    const escapeStray = (text: string): string => text.replace(/%(?![\da-f]{2})/gi, '%25');
    context[key] = typeof value === 'string' ? escapeStray(value) : value.map(escapeStray);
  }
  const expanded = parseTemplate(`{${operator}${standIns.join(',')}}`).expand(context);
  if (!/[?&;]/.test(operator)) return expanded;
  return expanded.replace(/(?<=[?&;])v(\d+)/g, (_, index: string) => specs[Number(index)]?.name ?? '');
}

/** An RFC 6570 template. Its literal parts go out exactly as the server wrote them. */
export class UriTemplate {
  readonly #parts: readonly (string | Expression)[];
  readonly variables: readonly Variable[];

  constructor(source: string) {
    let isInQuery = false;
    this.#parts = source.split(EXPRESSION).map((part, index, parts) => {
      isInQuery ||= part.includes('?');
      if (index % 2 === 1) return parseExpression(part, isInQuery && (parts[index - 1] ?? '').endsWith('='));
      if (/[{}]/.test(part)) throw malformed('a brace has no partner');
      return part;
    });
    const specs = this.#parts.flatMap((part) => (typeof part === 'string' ? [] : part.specs));
    const variables = new Map<string, Variable>();
    for (const spec of specs) {
      const { name } = spec;
      const earlier = variables.get(name) ?? spec;
      variables.set(name, {
        name,
        isOptional: spec.isOptional && earlier.isOptional,
        mayBeEmpty: spec.mayBeEmpty && earlier.mayBeEmpty,
        isList: spec.isList || earlier.isList,
      });
    }
    this.variables = [...variables.values()];
  }

  /** An expression none of whose variables has been asked yet stays as written. */
  expand(values: Values): string {
    const text = (part: string | Expression): string => {
      if (typeof part === 'string') return part;
      return part.specs.some(({ name }) => values.has(name)) ? expandExpression(part, values) : part.source;
    };
    return this.#parts.map(text).join('');
  }
}

/** Whether the literal parts of a template occur in a URI, in order and at both ends. */
export function couldProduce(template: string, uri: string): boolean {
  const [first = '', ...rest] = template.split(/\{[^{}]*\}/);
  const last = rest.pop();
  if (last === undefined) return uri === first;
  let from = first.length;
  for (const literal of rest) {
    const at = uri.indexOf(literal, from);
    if (at < 0) return false;
    from = at + literal.length;
  }
  return uri.startsWith(first) && uri.endsWith(last) && from <= uri.length - last.length;
}
