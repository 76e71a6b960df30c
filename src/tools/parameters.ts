import { isRecord } from '../base/fields';
import type { Tool, ToolValues } from '../base/tool';
import { referredTo, ValueType } from './value-type';

const MOST = { parameters: 200, schemas: 2000, ways: 20, depth: 3 };

/** An object as a schema describes it, through `$ref`, `allOf`, `anyOf` and `oneOf`. */
interface Shape {
  readonly fields: ReadonlyMap<string, unknown>;
  /** One of these lists of names must be given whole. */
  readonly demands: readonly (readonly string[])[];
  /** The schema of the fields that it does not list, `false` where it takes none. */
  readonly others: unknown;
}

const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value.slice(0, MOST.parameters) : []);

/** With too many alternatives, only the names that all of them require are checked here. */
function fewWays(demands: Shape['demands']): Shape['demands'] {
  if (demands.length <= MOST.ways) return demands;
  return [demands.reduce((common, names) => common.filter((name) => names.includes(name)))];
}

function combined(shapes: readonly Shape[], keyword: 'allOf' | 'anyOf'): Shape {
  const fields = new Map<string, unknown>();
  for (const [name, schema] of shapes.flatMap((shape) => [...shape.fields])) {
    const known = fields.get(name);
    // Of two that both hold, the first has the type, and the second only narrows it.
    fields.set(name, known !== undefined && keyword === 'anyOf' ? { anyOf: [known, schema] } : (known ?? schema));
  }
  const both = (all: Shape['demands'], { demands }: Shape): Shape['demands'] =>
    fewWays(all.flatMap((names) => demands.map((more) => [...new Set([...names, ...more])].slice(0, MOST.parameters))));
  const demands = keyword === 'allOf' ? shapes.reduce(both, [[]]) : fewWays(shapes.flatMap((shape) => shape.demands));
  return { fields, demands, others: shapes.find(({ others }) => others !== undefined)?.others };
}

const isRequired = ({ demands }: Shape, name: string): boolean => demands.every((names) => names.includes(name));

/** The values that a tool takes. The fields of an object among them go by their paths: `filter.status`. */
export class Parameters {
  /** What is asked for. */
  readonly required: string[] = [];
  readonly optional: string[] = [];
  /** Also the objects whose fields are asked for, which a URI may give whole. */
  readonly #known = new Map<string, { readonly path: readonly string[]; readonly schema: unknown }>();
  readonly #shapes: { readonly path: readonly string[]; readonly shape: Shape; readonly isRequired: boolean }[] = [];
  #schemasLeft = MOST.schemas;

  constructor(private readonly root: Tool['inputSchema']) {
    this.#addFields(this.#shapeOf(root, []), [], true);
  }

  /** Undefined for a name that the tool does not take. An unlisted name counts as a typo unless the schema allows others. */
  typeOf(name: string): ValueType | undefined {
    const known = this.#known.get(name);
    if (known) return new ValueType(known.schema, this.root);
    const { others = this.#known.size === 0 && !this.root.properties } = this.#shapes[0]?.shape ?? {};
    return others === false ? undefined : new ValueType(others, this.root);
  }

  /** Puts each value in its place. A required object is there even when none of its fields is given. */
  nested(given: ReadonlyMap<string, unknown>): ToolValues {
    const values = Object.create(null) as Record<string, unknown>;
    const objectAt = (path: readonly string[]): Record<string, unknown> =>
      path.reduce((parent, name) => {
        const child = Object.hasOwn(parent, name) && isRecord(parent[name]) ? parent[name] : {};
        return (parent[name] = Object.assign(Object.create(null) as Record<string, unknown>, child));
      }, values);
    for (const { path } of this.#shapes.filter((each) => each.isRequired)) objectAt(path);
    const placed = [...given].map(([name, value]) => ({ path: this.#known.get(name)?.path ?? [name], value }));
    // A field is laid over an object that is given whole.
    for (const { path, value } of placed.sort((a, b) => a.path.length - b.path.length)) {
      objectAt(path.slice(0, -1))[path.at(-1) ?? ''] = value;
    }
    return values;
  }

  /** For the first object that lacks any, the names that would complete it, in each of the ways that it allows. */
  missingIn(values: ToolValues): string[][] {
    for (const { path, shape } of this.#shapes) {
      const object = path.reduce<unknown>((parent, name) => (isRecord(parent) ? parent[name] : undefined), values);
      if (!isRecord(object)) continue;
      const ways = shape.demands.map((names) => names.filter((name) => !Object.hasOwn(object, name)));
      if (ways.some(({ length }) => length === 0)) continue;
      return ways.map((names) => names.map((name) => [...path, name].join('.')));
    }
    return [];
  }

  #addFields(shape: Shape, parent: readonly string[], isParentRequired: boolean): void {
    this.#shapes.push({ path: parent, shape, isRequired: isParentRequired });
    const names = [...new Set([...shape.fields.keys(), ...shape.demands.flat()])].filter(Boolean);
    const hasDots = names.some((name) => name.includes('.'));
    for (const name of names) {
      const [path, schema] = [[...parent, name], shape.fields.get(name)];
      const isNeeded = isParentRequired && isRequired(shape, name);
      if (this.#known.size >= (isNeeded ? 2 : 1) * MOST.parameters) continue;
      this.#known.set(path.join('.'), { path, schema });
      const mayOpen = !hasDots && path.length < MOST.depth && new ValueType(schema, this.root).isObject;
      const inner = mayOpen ? this.#shapeOf(schema, []) : undefined;
      if (!inner?.fields.size) (isNeeded ? this.required : this.optional).push(path.join('.'));
      else {
        if (inner.others) this.optional.push(path.join('.'));
        this.#addFields(inner, path, isNeeded);
      }
    }
  }

  /** `outer` are the schemas that it is a part of, to which a reference may lead back. */
  #shapeOf(schema: unknown, outer: readonly unknown[]): Shape {
    const isFollowed = isRecord(schema) && !outer.includes(schema) && outer.length < 20 && this.#schemasLeft-- > 0;
    const { properties, required, additionalProperties, $ref, allOf, anyOf, oneOf } = isFollowed
      ? schema
      : ({} as Record<string, unknown>);
    const shapesOf = (parts: readonly unknown[]): Shape[] =>
      parts
        .filter((part) => isRecord(part) && part.type !== 'null')
        .map((part) => this.#shapeOf(part, [...outer, schema]));
    const own: Shape = {
      fields: new Map(isRecord(properties) ? Object.entries(properties).slice(0, MOST.parameters) : []),
      demands: [listIn(required).filter((name) => typeof name === 'string')],
      others: additionalProperties,
    };
    const parts = shapesOf([typeof $ref === 'string' && referredTo($ref, this.root), ...listIn(allOf)]);
    const choices = [anyOf, oneOf].map((each) => shapesOf(listIn(each))).filter(({ length }) => length > 0);
    return combined([own, ...parts, ...choices.map((shapes) => combined(shapes, 'anyOf'))], 'allOf');
  }
}
