// mongodb-mcp-server
import * as z from 'zod';
import { markdownCode, markdownText } from '../../base/escape';
import { Failure, isFailure, messageOf } from '../../base/failure';
import { groupedBy } from '../../base/groups';
import type { ResourceEntry } from '../../base/resource';
import type { ToolValues } from '../../base/tool';
import { counted, formatNumber } from '../../base/wording';
import { type Adapter, type AdapterKind, type ReadingTools, SAMPLE_ROWS, sampleLink, uriOf } from '../adapter';

const PREFIX = 'collection://';
const mimeType = 'text/markdown';
const OWN_DATABASES = ['admin', 'config', 'local'];
/** The server draws at random. A large sample gives the same fields each time, but for the rarest. */
const SAMPLE = { sampleSize: 1000, responseBytesLimit: 16 << 20 };

/** From version 2 on, each call names its connection. This one is that of the server's configuration. */
const CONNECTION = { connectionId: 'preconfigured' };
const ANY_KEY = '<key>';
/** An e-mail address, an address of the web, a number, a date or an id. */
const DATA_KEY = /.@.|:\/\/|^[+-]?\d[\d\s.:,/TZ_-]*$|[\da-f]{12}|\d{5}/i;
/** A document inside another with more fields than this is a map. */
const MOST_FIELDS = { ofOneType: 60, ofAnyType: 300 };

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
const collectionList = z.object({ collections: names });
const indexes = z.object({
  classicIndexes: z.array(z.object({ name: z.string(), key: z.unknown() })),
  searchIndexes: z.array(z.object({ name: z.string(), type: z.string(), latestDefinition: z.unknown() })).default([]),
});

function typeNames(types: readonly FieldType[]): string {
  const names = types.map(({ bsonType, types: members = [] }) =>
    members.length > 0 ? `${bsonType} of (${typeNames(members)})` : bsonType,
  );
  return names.sort().join(' or ');
}

/** The keys of a map are data. They differ from one sample to the next, and may be people's addresses. */
function foldedFields(documents: readonly Fields[], isTop: boolean): Fields {
  const all = documents.flatMap((each) => Object.entries(each));
  const kinds = new Set(all.flatMap(([, { types }]) => types.map(({ bsonType }) => bsonType)));
  kinds.delete('Null');
  const count = new Set(all.map(([name]) => name)).size;
  const isMap = !isTop && count > (kinds.size > 1 ? MOST_FIELDS.ofAnyType : MOST_FIELDS.ofOneType);
  const byName = groupedBy(all, ([name]) => (isMap || DATA_KEY.test(name) ? ANY_KEY : name));
  const typesOf = (same: typeof all): FieldType[] => merged(same.flatMap(([, { types }]) => types));
  return Object.fromEntries([...byName].map(([name, same]) => [name, { types: typesOf(same) }]));
}

/** One of each type, with the fields and members of all. */
function merged(types: readonly FieldType[]): FieldType[] {
  return [...new Set(types.map(({ bsonType }) => bsonType))].sort().map((bsonType) => {
    const same = types.filter((type) => type.bsonType === bsonType);
    const documents = same.flatMap(({ fields }) => (fields ? [fields] : []));
    const members = same.flatMap(({ types }) => types ?? []);
    return { bsonType, fields: foldedFields(documents, false), types: merged(members) };
  });
}

/** With MongoDB's dotted paths, and sorted, since the order of a sample is chance. */
function fieldLines(found: Fields, parent = ''): string[] {
  const within = (types: readonly FieldType[], path: string): string[] =>
    types.flatMap((type) => [...fieldLines(type.fields ?? {}, `${path}.`), ...within(type.types ?? [], path)]);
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
        const { collections } = await this.#ask('list-collections', { database }, collectionList, signal);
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
    const lines = fieldLines(foldedFields([schema], true));
    const folds = lines.some((line) => line.includes(ANY_KEY)) ? ` \`${ANY_KEY}\` stands for the keys of a map.` : '';
    const sample = `Inferred from a sample of at most ${formatNumber(SAMPLE.sampleSize)} documents, so rare fields may be missing.${folds}`;
    const blocks = [
      `# ${markdownText(`${database}.${collection}`)}`,
      '## Fields',
      lines.length > 0 ? `${sample}\n\n${lines.join('\n')}` : 'It has no documents to infer them from.',
      '## Indexes',
      indexText,
    ];
    const rows = { ...this.#connectionFor('find'), database, collection, limit: String(SAMPLE_ROWS) };
    const links = this.tools.has('find', 'limit') ? [sampleLink('find', rows)] : [];
    const entry = { uri: uriOf(PREFIX, path), name: collection, mimeType, links };
    const items = [{ text: `${blocks.join('\n\n')}\n`, mimeType }];
    return { items, tool: 'collection-schema, collection-indexes', entry };
  }

  valuesOf([database = '', collection = '']: readonly string[]): Map<string, string> {
    return new Map(Object.entries({ ...CONNECTION, database, collection }));
  }

  #ask<T>(tool: string, values: ToolValues, schema: z.ZodType<T>, signal: AbortSignal): Promise<T> {
    return this.tools.data(tool, { ...this.#connectionFor(tool), ...values }, schema, signal);
  }

  #connectionFor(tool: string): Record<string, string> {
    return this.tools.has(tool, 'connectionId') ? CONNECTION : {};
  }
}

export const mongodb: AdapterKind = {
  prefix: PREFIX,
  roles: ['sample'],
  recognise: (tools) =>
    tools.has('list-databases') &&
    tools.has('list-collections', 'database') &&
    ['collection-schema', 'collection-indexes'].every((name) => tools.has(name, 'database', 'collection')) &&
    new Collections(tools),
};
