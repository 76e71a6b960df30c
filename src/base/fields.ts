/** A mistake in a file. The message never quotes the file's values, which may be secrets. */
export class Fault extends Error {
  constructor(
    message: string,
    /** The keys that lead to it from the entry, or its zero-based line. */
    readonly at: readonly PropertyKey[] | number = [],
  ) {
    super(message);
  }
}

export function isRecord(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Equal for `envFile`, `EnvFile` and `env_file`. */
export function looseName(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, '');
}

/** The one of `keys` that spells `name`, exactly if there is such a one. */
export function spellingOf(name: string, keys: readonly string[]): string | undefined {
  const loose = looseName(name);
  return keys.includes(name) ? name : keys.find((key) => looseName(key) === loose);
}

export function valueAt(value: unknown, ...path: readonly string[]): unknown {
  return path.reduce((parent, name) => {
    if (!isRecord(parent)) return undefined;
    const key = Object.hasOwn(parent, name) ? name : spellingOf(name, Object.keys(parent));
    return key === undefined ? undefined : (parent[key] ?? undefined);
  }, value);
}

/** The named fields of an object under their proper spelling. A `null` counts as absent. */
export function pickFields(value: unknown, names: readonly string[]): unknown {
  return isRecord(value) ? Object.fromEntries(names.map((name) => [name, valueAt(value, name)])) : value;
}
