import type { RemoteLaunch } from '../base/configured-server';
import type { Reference, Template } from './interpolation';

export interface Program<Value> {
  readonly transport: 'stdio';
  readonly command: Value;
  readonly args: readonly Value[];
  readonly cwd?: Value;
  /** `null` removes an inherited variable. */
  readonly env: Readonly<Record<string, Value | null>>;
  readonly envFile?: Value;
  /** Inherited variables that it gets even where its format withholds credentials. */
  readonly inherits: readonly string[];
  readonly sandboxed: boolean;
}

export interface Endpoint<Value> extends RemoteLaunch<Value> {
  /** A shell command that prints further headers as JSON. */
  readonly headersHelper?: string;
}

/** How to reach a server, in the same terms whichever format it was written in. */
export type Definition<Value = Template> = Program<Value> | Endpoint<Value>;

export function isAddress(text: string): boolean {
  return /^(?:https?:\/\/[^/\s]|(?:unix|pipe):\/)/i.test(text) && URL.canParse(text);
}

export function mapValues<From, To>(
  record: Readonly<Record<string, From>>,
  map: (value: From) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, map(value)]));
}

export function mapDefinition<To>(definition: Definition, map: (value: Template) => To): Definition<To> {
  if (definition.transport === 'stdio') {
    const { command, args, cwd, env, envFile } = definition;
    return {
      ...definition,
      command: map(command),
      args: args.map(map),
      cwd: cwd && map(cwd),
      env: mapValues(env, (value) => value && map(value)),
      envFile: envFile && map(envFile),
    };
  }
  const { url, headers, oauth } = definition;
  return {
    ...definition,
    url: map(url),
    headers: mapValues(headers, map),
    oauth: oauth && {
      ...oauth,
      clientId: oauth.clientId && map(oauth.clientId),
      clientSecret: oauth.clientSecret && map(oauth.clientSecret),
    },
  };
}

/** Each variable once, in order of appearance. */
export function referencesIn(definition: Definition): Reference[] {
  const references = new Map<string, Reference>();
  mapDefinition(definition, (template) => {
    for (const part of template) if (typeof part !== 'string') references.set(part.written, part);
  });
  return [...references.values()];
}
