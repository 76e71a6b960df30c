// mongodb-mcp-server
import * as z from 'zod';
import { markdownCode, markdownText } from '../../base/escape';
import { Failure, isFailure, messageOf } from '../../base/failure';
import type { ResourceEntry } from '../../base/resource';
import type { ToolValues } from '../../base/tool';
import { counted, formatNumber } from '../../base/wording';
import { type Adapter, type AdapterKind, type ReadingTools, uriOf } from '../adapter';

const PREFIX = 'collection://';
const mimeType = 'text/markdown';
const OWN_DATABASES = ['admin', 'config', 'local'];
/** The server draws at random. A large sample gives the same fields each time, but for the rarest. */
const SAMPLE = { sampleSize: 1000, responseBytesLimit: 16 << 20 };

interface FieldType {
  readonly bsonType: string;
  /** Of a document. */
  readonly fields?: Fields | undefined;
  /** Of the members of an array. */
  readonly types?: readonly FieldType[] | undefined;
}
type Fields = Readonly<Record<string, { readonly types: readonly FieldType[] }>>;

const fieldType: z.ZodType<FieldType> = z.lazy(() =>
  z.object({ bsonType: z.string(), fields: fields.optional(), types: z.array(fieldType).optional() }),
);
const fields: z.ZodType<Fields> = z.record(z.string(), z.object({ types: z.array(fieldType) }));
const names = z.array(z.object({ name: z.string() }));
const indexes = z.object({
  classicIndexes: z.array(z.object({ name: z.string(), key: z.unknown() })),
  searchIndexes: z.array(z.object({ name: z.string(), type: z.string(), latestDefinition: z.unknown() })).default([]),
});

function typeName({ bsonType, types = [] }: FieldType): string {
  return types.length > 0 ? `${bsonType} of (${typeNames(types)})` : bsonType;
}

function typeNames(types: readonly FieldType[]): string {
  return types.map(typeName).sort().join(' or ');
}

/** With MongoDB's dotted paths, and sorted, since the order of a sample is chance. */
function fieldLines(found: Fields, parent = ''): string[] {
  const within = (types: readonly FieldType[], path: string): string[] =>
    types
      .toSorted((a, b) => (a.bsonType < b.bsonType ? -1 : 1))
      .flatMap((type) => [...fieldLines(type.fields ?? {}, `${path}.`), ...within(type.types ?? [], path)]);
  const sorted = Object.entries(found).sort(([a], [b]) => (a < b ? -1 : 1));
  const lines = sorted.flatMap(([name, { types }]) => [
    `- ${markdownCode(parent + name)}: ${typeNames(types)}`,
    ...within(types, parent + name),
  ]);
  return [...new Set(lines)];
}

function indexLines({ classicIndexes, searchIndexes }: z.infer<typeof indexes>): string[] {
  return [
    ...classicIndexes.map(({ name, key }) => `- ${markdownCode(name)}: ${JSON.stringify(key)}`),
    ...searchIndexes.map(
      ({ name, type, latestDefinition }) => `- ${markdownCode(name)} (${type}): ${JSON.stringify(latestDefinition)}`,
    ),
  ].sort();
}

/** Tools that take a pipeline are marked read-only, and yet run these stages. Inside a string, the quotes would be escaped. */
export function writingStageIn(values: ToolValues): string | undefined {
  return /[{,]"(\$out|\$merge)":/.exec(JSON.stringify(values))?.[1];
}

class Collections implements Adapter {
  readonly notLookups = /(?:^|-)(?:dis)?connect(?:$|-)|^switch-connection$/;

  constructor(private readonly tools: ReadingTools) {}

  async *list(signal: AbortSignal): AsyncGenerator<ResourceEntry[], void> {
    const { databases } = await this.#ask('list-databases', {}, z.object({ databases: names }), signal);
    const failures: unknown[] = [];
    for (const { name: database } of databases.filter(({ name }) => !OWN_DATABASES.includes(name))) {
      try {
        const { collections } = await this.#ask(
          'list-collections',
          { database },
          z.object({ collections: names }),
          signal,
        );
        const own = collections.map(({ name }) => name).filter((name) => !name.startsWith('system.'));
        yield own.sort().map((name) => ({ uri: uriOf(PREFIX, [database, name]), name, mimeType }));
      } catch (error) {
        if (!isFailure(error, 'upstream')) throw error;
        failures.push(error);
      }
    }
    if (failures.length > 0) {
      const count = counted(failures.length, 'database');
      throw new Failure('upstream', `${count} could not be read. ${messageOf(failures[0])}`);
    }
  }

  async read(path: readonly string[], { signal }: { signal: AbortSignal }): ReturnType<Adapter['read']> {
    const [database, collection] = path;
    const missing = new Failure('not-found', `There is no collection "${path.join('.')}".`);
    if (!database || !collection || path.length > 2) throw missing;
    const [{ schema }, indexText] = await Promise.all([
      this.#ask('collection-schema', { database, collection, ...SAMPLE }, z.object({ schema: fields }), signal),
      this.#ask('collection-indexes', { database, collection }, indexes, signal).then(
        (found) => `The server does not say which are unique, partial or expiring.\n\n${indexLines(found).join('\n')}`,
        (error: unknown) => {
          if (/is a view/.test(messageOf(error))) return 'This is a view, which has none of its own.';
          throw /does not exist/.test(messageOf(error)) ? missing : error;
        },
      ),
    ]);
    const lines = fieldLines(schema);
    const sample = `Inferred from a sample of at most ${formatNumber(SAMPLE.sampleSize)} documents, so rare fields may be missing.`;
    const blocks = [
      `# ${markdownText(`${database}.${collection}`)}`,
      '## Fields',
      lines.length > 0 ? `${sample}\n\n${lines.join('\n')}` : 'It has no documents to infer them from.',
      '## Indexes',
      indexText,
    ];
    return { item: { text: `${blocks.join('\n\n')}\n`, mimeType }, tool: 'collection-schema, collection-indexes' };
  }

  /** From version 2 on, each call names its connection. This one is that of the server's configuration. */
  #ask<T>(tool: string, values: ToolValues, schema: z.ZodType<T>, signal: AbortSignal): Promise<T> {
    const connection = this.tools.has(tool, 'connectionId') && { connectionId: 'preconfigured' };
    return this.tools.data(tool, { ...connection, ...values }, schema, signal);
  }
}

export const mongodb: AdapterKind = {
  prefix: PREFIX,
  recognise: (tools) =>
    tools.has('list-databases') &&
    tools.has('list-collections', 'database') &&
    ['collection-schema', 'collection-indexes'].every((name) => tools.has(name, 'database', 'collection'))
      ? new Collections(tools)
      : undefined,
};
