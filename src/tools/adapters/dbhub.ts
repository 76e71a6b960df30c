// @bytebase/dbhub
import * as z from 'zod';
import type { ReadRequest } from '../../base/connection';
import { Failure, isFailure, messageOf } from '../../base/failure';
import type { ResourceEntry } from '../../base/resource';
import { mapInSlices } from '../../base/slices';
import type { ToolValues } from '../../base/tool';
import { formatNumber, someOf } from '../../base/wording';
import { type Adapter, type AdapterKind, type ReadingTools, SharedAnswer, understood, uriOf } from '../adapter';
import { QUERIES, type Queries } from './dbhub-queries';

const PREFIX = 'table://';
const mimeType = 'application/sql';
const KINDS = ['table', 'view'] as const;
/** The most that `search_objects` gives. */
const LIMIT = 1000;

const answerOf = <T>(data: z.ZodType<T>): z.ZodType<T> => z.object({ data }).transform((answer) => answer.data);
const oneText = answerOf(
  z.object({ statements: z.tuple([z.object({ rows: z.tuple([z.object({ answer: z.string() })]) })]) }),
);
const row = z.tuple([z.string(), z.string(), z.enum(KINDS)], z.string());
const name = z.object({ name: z.string() });
const details = name.extend({
  error: z.string().optional(),
  comment: z.string().optional(),
  columns: z
    .array(
      name.extend({
        type: z.string(),
        nullable: z.boolean(),
        default: z.unknown(),
        description: z.string().optional(),
      }),
    )
    .default([]),
  indexes: z
    .array(
      name.extend({ columns: z.array(z.string().nullable()), unique: z.coerce.boolean(), primary: z.coerce.boolean() }),
    )
    .default([]),
});

/** Its schema, its name, its kind, and perhaps its definition. */
type Row = z.infer<typeof row>;

/** One of DBHub's sources. */
interface Database {
  readonly tool: string;
  /** Fails after the last page where it may have left some out. */
  rows(signal: AbortSignal): AsyncIterable<readonly Row[]>;
  definition(schema: string, table: string, request: ReadRequest): Promise<string | undefined>;
}

/** Where DBHub marks SQL as read-only, the database's own catalog gives whole definitions. */
class QueriedDatabase implements Database {
  readonly #definitions = new SharedAnswer(async (signal) => {
    const byName = new Map<string, string | undefined>();
    const rows = await this.#query(this.queries.definitions, signal);
    await mapInSlices(rows, ([schema, table, , text]) => byName.set(`${schema}\0${table}`, text));
    return byName;
  });

  constructor(
    private readonly tools: ReadingTools,
    readonly tool: string,
    private readonly queries: Queries,
  ) {}

  async *rows(signal: AbortSignal): AsyncGenerator<Row[]> {
    yield this.#query(this.queries.names, signal);
  }

  async definition(schema: string, table: string, request: ReadRequest): Promise<string | undefined> {
    return (await this.#definitions.get(request)).get(`${schema}\0${table}`);
  }

  async #query(sql: string, signal: AbortSignal): Promise<Row[]> {
    const { statements } = await this.tools.data(this.tool, { sql }, oneText, signal);
    const rows = understood(this.tool, z.custom<unknown[]>(Array.isArray), statements[0].rows[0].answer);
    return mapInSlices(rows, (each) => understood(this.tool, row, each));
  }
}

function identifier(text: string | null): string {
  if (text === null) return '<expression>';
  return /^[a-z_][a-z\d_]*$/.test(text) ? text : `"${text.replaceAll('"', '""')}"`;
}

function sketchOf(kind: string, schema: string, found: z.infer<typeof details>, remedy: string): string {
  const table = `${identifier(schema)}.${identifier(found.name)}`;
  const comment = (text: string | undefined, indent = ''): string[] =>
    text ? text.split(/\r\n?|\n/).map((line) => `${indent}-- ${line}`) : [];
  const listed = (columns: readonly (string | null)[]): string => `(${columns.map(identifier).join(', ')})`;
  const columns = found.columns.map((column) => {
    const fallback = typeof column.default === 'string' ? column.default : JSON.stringify(column.default ?? undefined);
    const words = [
      identifier(column.name),
      column.type,
      fallback && `DEFAULT ${fallback}`,
      !column.nullable && 'NOT NULL',
    ];
    return [...comment(column.description, '  '), `  ${words.filter(Boolean).join(' ')}`].join('\n');
  });
  const keys = found.indexes.filter(({ primary }) => primary).map((key) => `  PRIMARY KEY ${listed(key.columns)}`);
  const indexes = found.indexes
    .filter(({ primary }) => !primary)
    .map(
      (index) =>
        `CREATE ${index.unique ? 'UNIQUE ' : ''}INDEX ${identifier(index.name)} ON ${table} ${listed(index.columns)};`,
    );
  const lack =
    kind === 'view'
      ? "the view's query"
      : 'foreign keys, check constraints, triggers, partitioning, how columns are generated, and details of types and indexes';
  return [
    `-- Partial: DBHub's search leaves out ${lack}.`,
    ...comment(remedy.trim()),
    ...comment(found.comment),
    `CREATE ${kind.toUpperCase()} ${table} (\n${[...columns, ...keys].join(',\n')}\n);`,
    ...indexes.sort(),
  ].join('\n');
}

/** DBHub's search knows columns and indexes, and no more. */
class SearchedDatabase implements Database {
  constructor(
    private readonly tools: ReadingTools,
    readonly tool: string,
    private readonly remedy: string,
  ) {}

  async *rows(signal: AbortSignal): AsyncGenerator<Row[]> {
    const schemas = await this.#search({ object_type: 'schema' }, name, signal);
    let mayBeCut = schemas.length === LIMIT;
    for (const { name: schema } of schemas) {
      for (const kind of KINDS) {
        const found = await this.#search({ object_type: kind, schema }, name, signal);
        mayBeCut ||= found.length === LIMIT;
        yield found.map((each) => [schema, each.name, kind]);
      }
    }
    if (mayBeCut) {
      throw new Failure('too-large', `DBHub's search stops at ${formatNumber(LIMIT)} tables a schema.${this.remedy}`);
    }
  }

  async definition(schema: string, table: string, { signal }: ReadRequest): Promise<string | undefined> {
    // A pattern has no escapes, and `_` matches any one character.
    const wanted = { schema, pattern: table.replaceAll('%', '_'), detail_level: 'full' };
    for (const kind of KINDS) {
      const matches = await this.#search({ ...wanted, object_type: kind }, details, signal).catch((error: unknown) => {
        if (messageOf(error).includes('SCHEMA_NOT_FOUND')) return [];
        throw error;
      });
      const found = matches.find((each) => each.name === table);
      if (found?.error !== undefined) throw new Failure('upstream', `The server says: ${found.error}`);
      if (found) return sketchOf(kind, schema, found, this.remedy);
    }
    return undefined;
  }

  async #search<T>(values: ToolValues, result: z.ZodType<T>, signal: AbortSignal): Promise<T[]> {
    const schema = answerOf(z.object({ results: z.array(result) }));
    return (await this.tools.data(this.tool, { ...values, limit: LIMIT }, schema, signal)).results;
  }
}

/** By source. The tools of several end in their ids, and the only one has no name. */
function databasesOf(tools: ReadingTools): Map<string, Database> {
  const databases = new Map<string, Database>();
  for (const { name: tool, title = '' } of tools.all) {
    const [, base, source = ''] = /^(search_objects|execute_sql)(?:_(\w+))?$/.exec(tool) ?? [];
    const queries = QUERIES.get(/^(?:Execute SQL|Search Database Objects)\b.*\((\w+)\)$/.exec(title)?.[1] ?? '');
    if (base === 'execute_sql' && queries && tools.has(tool, 'sql')) {
      databases.set(source, new QueriedDatabase(tools, tool, queries));
    } else if (base === 'search_objects' && !databases.has(source) && tools.has(tool, 'object_type', 'detail_level')) {
      const remedy = queries ? " To see all, set readonly = true for execute_sql in DBHub's configuration." : '';
      databases.set(source, new SearchedDatabase(tools, tool, remedy));
    }
  }
  return databases;
}

class Tables implements Adapter {
  constructor(private readonly databases: ReadonlyMap<string, Database>) {}

  /** One database that is down does not cost the others. */
  async *list(signal: AbortSignal): AsyncGenerator<ResourceEntry[], void> {
    const failures: string[] = [];
    for (const [source, database] of this.databases) {
      const entryOf = ([schema, table, kind]: Row): ResourceEntry => ({
        uri: uriOf(PREFIX, source ? [source, schema, table] : [schema, table]),
        name: table,
        description: `A ${kind} in ${source ? `${source}.` : ''}${schema}`,
        mimeType,
      });
      try {
        for await (const rows of database.rows(signal)) yield mapInSlices(rows, entryOf);
      } catch (error) {
        if (!source || isFailure(error, 'cancelled')) throw error;
        failures.push(`${source}: ${messageOf(error)}`);
      }
    }
    if (failures.length > 0) throw new Failure('upstream', someOf(failures));
  }

  async read(path: readonly string[], request: ReadRequest): ReturnType<Adapter['read']> {
    const [schema = '', table = ''] = path.slice(-2);
    const database = this.databases.get(path.slice(0, -2).join('/'));
    const text = schema && table ? await database?.definition(schema, table, request) : undefined;
    if (!database || text === undefined)
      throw new Failure('not-found', `There is no table or view "${path.join('.')}".`);
    return { item: { text: `${text}\n`, mimeType }, tool: database.tool };
  }
}

export const dbhub: AdapterKind = {
  prefix: PREFIX,
  recognise(tools) {
    const databases = databasesOf(tools);
    return databases.size > 0 ? new Tables(databases) : undefined;
  },
};
