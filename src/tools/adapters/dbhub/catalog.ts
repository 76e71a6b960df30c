import * as z from 'zod';
import { getOrMake } from '../../../base/groups';
import { SharedAnswer } from '../../../base/shared-work';
import type { ReadRequest } from '../../../base/connection';
import { mapInSlices } from '../../../base/slices';
import { someOf } from '../../../base/wording';
import { type ReadingTools, understood } from '../../adapter';
import { answerOf, type Database, type Definition, sqlComment, type Table, tableKind, tableName } from './database';

const MOST_NAMED_TABLES = 100;
/** After this many reads without a pause, as in a search, a batch of neighbours in the list is asked for at once. */
const BURST = { reads: 20, pauseMs: 1000, batch: 100 };

/** Only these two fields of a table go into SQL, and the database gave both. */
export interface CatalogTable extends Table {
  readonly quoted: string;
  readonly id: number;
}

export interface Sql {
  /** The first row. */
  row<T>(sql: string, schema: z.ZodType<T>): Promise<T | undefined>;
  /** The JSON in the column `answer` of the first row. */
  answer<T>(sql: string, schema: z.ZodType<T>): Promise<T | undefined>;
}

export const described = z.object({
  /** An id may have passed to another table since the list was made. */
  name: tableName,
  text: z.string(),
  refersTo: z.array(tableName),
  referredBy: z.array(tableName),
});

type Described = z.infer<typeof described>;

/** All the SQL for one kind of database. Each query gives one row, which DBHub's `max_rows` cannot cut. */
export interface Dialect {
  /** Its answer is a list of `[schema, name, kind, quoted name, id]`. */
  readonly tables: string;
  describe(table: CatalogTable, sql: Sql): Promise<Described | undefined>;
  /** Where planning the query costs more than running it. It may give none. */
  describeMany?(tables: readonly CatalogTable[], sql: Sql): Promise<(Described | null)[] | undefined>;
}

const rows = z.object({ rows: z.array(z.unknown()) });
/** Up to version 1.1.0, the rows stand alone. */
const firstStatement = answerOf(
  z.union([rows, z.object({ statements: z.tuple([rows]) }).transform(({ statements }) => statements[0])]),
);
const tableRow = z.tuple([z.string(), z.string(), tableKind, z.string(), z.int()]);
const keyOf = (schema: string, name: string): string => `${schema}\0${name}`;

/** Where DBHub marks SQL as read-only, the database's own catalog gives whole definitions. */
export class CatalogDatabase implements Database {
  /** As of the last list. */
  #known = new Map<string, { table: CatalogTable; batch: readonly CatalogTable[] }>();
  /** A batch is asked for once in a burst, and each of its answers is used once. */
  #burst = { reads: 0, lastAt: 0, batches: new Map<readonly CatalogTable[], Promise<Map<string, Described>>>() };
  readonly #listing = new SharedAnswer(async (signal) => {
    const found = await this.#sql(signal).answer(this.dialect.tables, z.custom<unknown[]>(Array.isArray));
    const tables = await mapInSlices(found ?? [], (row): CatalogTable => {
      const [schema, name, kind, quoted, id] = understood(this.tool, tableRow, row);
      return { schema, name, kind, quoted, id };
    });
    this.#known = new Map();
    for (let from = 0; from < tables.length; from += BURST.batch) {
      const batch = tables.slice(from, from + BURST.batch);
      for (const table of batch) this.#known.set(keyOf(table.schema, table.name), { table, batch });
    }
    return tables;
  });

  constructor(
    private readonly tools: ReadingTools,
    readonly tool: string,
    private readonly dialect: Dialect,
  ) {}

  async *tables(signal: AbortSignal): AsyncGenerator<Table[]> {
    yield this.#listing.get({ signal, refresh: true });
  }

  /** Asks about this table alone, so that it costs the same among thousands, and no other table's lock holds it up. */
  async definition(schema: string, name: string, request: ReadRequest): Promise<Definition | undefined> {
    const known = await this.#knownDefinition(keyOf(schema, name), request);
    if (known) return known;
    await this.#listing.get({ ...request, refresh: true });
    return this.#knownDefinition(keyOf(schema, name), request);
  }

  async #fromBatch(key: string, batch: readonly CatalogTable[], signal: AbortSignal): Promise<Described | undefined> {
    if (Date.now() - this.#burst.lastAt > BURST.pauseMs) this.#burst = { reads: 0, lastAt: 0, batches: new Map() };
    const burst = this.#burst;
    burst.lastAt = Date.now();
    if (++burst.reads <= BURST.reads) return undefined;
    const ask = async (): Promise<Map<string, Described>> => {
      // Where it fails, each table is asked for alone, and fails alone.
      const all = await this.dialect.describeMany?.(batch, this.#sql(signal)).catch(() => undefined);
      burst.lastAt = Date.now();
      return new Map(all?.flatMap((each) => (each ? [[keyOf(...each.name), each]] : [])));
    };
    const answers = await getOrMake(burst.batches, batch, ask);
    const found = answers.get(key);
    answers.delete(key);
    return found;
  }

  async #knownDefinition(key: string, { signal, refresh }: ReadRequest): Promise<Definition | undefined> {
    const { table, batch } = this.#known.get(key) ?? {};
    if (!table || !batch) return undefined;
    const batched = refresh ? undefined : await this.#fromBatch(key, batch, signal);
    const found = batched ?? (await this.dialect.describe(table, this.#sql(signal)));
    if (!found || keyOf(...found.name) !== key) return undefined;
    const others = (names: readonly (readonly [string, string])[]): [string, string][] =>
      [...new Set(names.map((name) => keyOf(...name)))]
        .filter((other) => other !== key)
        .sort()
        .map((other) => other.split('\0') as [string, string]);
    const referring = others(found.referredBy).map(([schema, name]) =>
      schema === table.schema ? name : `${schema}.${name}`,
    );
    const note =
      referring.length > 0 ? `\n${sqlComment(`Referenced by: ${someOf(referring, MOST_NAMED_TABLES)}`)}` : '';
    const neighbours = others([...found.refersTo, ...found.referredBy]);
    return { table, text: found.text + note, neighbours, quoted: table.quoted };
  }

  #sql(signal: AbortSignal): Sql {
    const row: Sql['row'] = async (sql, schema) => {
      const [first] = (await this.tools.data(this.tool, { sql }, firstStatement, signal)).rows;
      return first === undefined ? undefined : understood(this.tool, schema, first);
    };
    return {
      row,
      answer: async (sql, schema) => {
        const answer = (await row(sql, z.object({ answer: z.unknown() })))?.answer ?? undefined;
        return answer === undefined ? undefined : understood(this.tool, schema, answer);
      },
    };
  }
}
