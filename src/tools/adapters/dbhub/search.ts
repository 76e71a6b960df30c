import * as z from 'zod';
import type { ReadRequest } from '../../../base/connection';
import { Failure, messageOf } from '../../../base/failure';
import type { ToolValues } from '../../../base/tool';
import { formatNumber } from '../../../base/wording';
import type { ReadingTools } from '../../adapter';
import { answerOf, type Database, type Definition, sqlComment, type Table } from './database';

/** The most that `search_objects` gives. */
const LIMIT = 1000;
const LACKS =
  'foreign keys, check constraints, triggers, partitioning, how columns are generated, and details of types and indexes';
/** The search gives these types without the details that they need, so a column gets a stand-in. */
const STAND_INS: Readonly<Record<string, string>> = {
  ARRAY: 'text[]',
  'USER-DEFINED': 'text',
  enum: 'varchar(255)',
  set: 'varchar(255)',
  varchar: 'varchar(255)',
  varbinary: 'varbinary(255)',
  char: 'char(255)',
  binary: 'binary(255)',
};

/** MySQL allows a key 3,072 bytes, of which a character takes four. The rest is left for its other columns. */
const KEY_CHARACTERS = 700;

function membersOfArray(literal: string): string[] {
  const members = literal.slice(1, -1).matchAll(/"((?:[^"\\]|\\.)*)"|[^,]+/g);
  return [...members].map(([plain, quoted]) => quoted?.replace(/\\(.)/g, '$1') ?? plain);
}

const named = z.object({ name: z.string() });
const column = named.extend({
  type: z.string(),
  nullable: z.boolean(),
  default: z.union([z.string(), z.number().transform(String)]).nullish(),
  description: z.string().optional(),
});
const index = named.extend({
  // Earlier versions pass on PostgreSQL's own spelling: `{a,"b c"}`.
  columns: z.union([z.array(z.string().nullable()), z.string().transform(membersOfArray)]),
  unique: z.coerce.boolean(),
  primary: z.coerce.boolean(),
});
type Column = z.infer<typeof column>;
type Index = z.infer<typeof index>;

/** What the search knows of a table, as SQL that the database would take. */
class Sketch {
  constructor(private readonly dialect: string) {}

  ofView({ schema, name }: Table, columns: readonly Column[]): string {
    const lines = columns.map((each) => `  ${this.#quoted(each.name)} ${each.type}`);
    const heading = `The view ${this.#quoted(schema)}.${this.#quoted(name)} has these columns:`;
    return sqlComment([heading, ...lines].join('\n'));
  }

  ofTable({ schema, name }: Table, columns: readonly Column[], indexes: readonly Index[]): string {
    const own = this.#quoted(name);
    const table = this.dialect === 'sqlite' ? own : `${this.#quoted(schema)}.${own}`;
    const sized = columns.filter(({ type }) => Object.hasOwn(STAND_INS, type)).map((each) => each.name);
    const widest = Math.max(1, ...indexes.map((each) => sized.filter((name) => each.columns.includes(name)).length));
    const length = this.#isMysql ? Math.min(255, Math.floor(KEY_CHARACTERS / widest)) : 255;
    const members = columns.map((each) => this.#column(each, length));
    const statements: string[] = [];
    // MySQL indexes these only by a prefix or by words, and the search does not say which.
    const long = columns.filter(({ type }) => this.#isMysql && /(?:text|blob)$/.test(type)).map((each) => each.name);
    for (const { name, columns, unique, primary } of indexes) {
      const list = `(${columns.map((each) => this.#quoted(each ?? '')).join(', ')})`;
      const quoted = this.#quoted(name);
      if (columns.length === 0 || columns.some((each) => each === null)) {
        statements.push(sqlComment(`The index ${quoted} is on an expression.`));
      } else if (columns.some((each) => long.includes(each ?? ''))) {
        statements.push(sqlComment(`The ${unique ? 'unique ' : ''}index ${quoted} is on parts of ${list}.`));
      } else if (primary) members.push(`  PRIMARY KEY ${list}`);
      else if (name.startsWith('sqlite_autoindex_')) members.push(`  UNIQUE ${list}`);
      else statements.push(`CREATE ${unique ? 'UNIQUE ' : ''}INDEX ${quoted} ON ${table} ${list};`);
    }
    return [`CREATE TABLE ${table} (\n${members.join(',\n')}\n);`, ...statements.sort()].join('\n');
  }

  get #isMysql(): boolean {
    return this.dialect === 'mysql' || this.dialect === 'mariadb';
  }

  /** Each database reserves other words, so every name is quoted. */
  #quoted(name: string): string {
    const quote = this.#isMysql ? '`' : '"';
    return quote + name.replaceAll(quote, quote + quote) + quote;
  }

  #column({ name, type, nullable, default: fallback, description }: Column, length: number): string {
    const standIn =
      this.dialect !== 'sqlite' && Object.hasOwn(STAND_INS, type) && STAND_INS[type]?.replace('255', String(length));
    const words = [
      this.#quoted(name),
      standIn ? `${standIn} /* a stand-in: only "${type}" is known */` : type,
      typeof fallback === 'string' && `DEFAULT ${this.#expression(fallback, type)}`,
      !nullable && 'NOT NULL',
    ];
    return `${description ? `${sqlComment(description, '  ')}\n` : ''}  ${words.filter(Boolean).join(' ')}`;
  }

  #expression(fallback: string, type: string): string {
    const isWord = /^(?:-?[\w.]+|'[^']*')$/.test(fallback);
    if (this.dialect === 'sqlite') return isWord ? fallback : `(${fallback})`;
    // The search drops the digits of a type of time, and these must agree with them.
    if (/^current_timestamp(?:\(\d?\))?$/i.test(fallback)) return 'CURRENT_TIMESTAMP';
    if (this.dialect !== 'mysql' || /^(?:b'[01]+'|0x[\dA-F]+)$/.test(fallback)) return fallback;
    // MySQL gives a text without its quotes, and an expression without its brackets.
    const isExpression =
      /^\w+\(.*\)$|^_\w+\\'/.test(fallback) || (fallback.startsWith('(') && !/char|enum|set/.test(type));
    return isExpression ? `(${fallback.replaceAll("\\'", "'")})` : `'${fallback.replace(/['\\]/g, '$&$&')}'`;
  }
}

/** DBHub's search knows columns and indexes, and no more. Asked for a table's details, it would count the rows. */
export class SearchedDatabase implements Database {
  constructor(
    private readonly tools: ReadingTools,
    readonly tool: string,
    private readonly dialect: string,
    /** A sentence on how to get whole definitions, where there is a way. */
    private readonly remedy = '',
  ) {}

  /** Up to version 0.21.2, it knows no views. */
  get #kinds(): Table['kind'][] {
    return JSON.stringify(this.tools.find(this.tool)?.inputSchema).includes('"view"') ? ['table', 'view'] : ['table'];
  }

  async *tables(signal: AbortSignal): AsyncGenerator<Table[]> {
    const schemas = await this.#search({ object_type: 'schema' }, named, signal);
    let mayBeCut = schemas.length === LIMIT;
    for (const { name: schema } of schemas) {
      for (const kind of this.#kinds) {
        const found = await this.#search({ object_type: kind, schema }, named, signal);
        mayBeCut ||= found.length === LIMIT;
        yield found.map(({ name }) => ({ schema, name, kind }));
      }
    }
    if (mayBeCut) {
      const message = `DBHub's search stops at ${formatNumber(LIMIT)} tables a schema. ${this.remedy}`;
      throw new Failure('too-large', message.trim());
    }
  }

  async definition(schema: string, name: string, { signal }: ReadRequest): Promise<Definition | undefined> {
    const table = await this.#find(schema, name, signal);
    if (!table) return undefined;
    const isView = table.kind === 'view';
    const ofTable = { schema, table: name, detail_level: 'summary' };
    const columns = await this.#search({ ...ofTable, object_type: 'column' }, column, signal);
    // The search answers a failure of the database with an empty list.
    if (columns.length === 0) throw new Failure('upstream', `DBHub's search gives no columns for "${name}".`);
    const indexes = isView ? [] : await this.#search({ ...ofTable, object_type: 'index' }, index, signal);
    const lacks = isView ? "the view's query" : LACKS;
    const cut = columns.length === LIMIT ? ` It stops at ${formatNumber(LIMIT)} columns.` : '';
    const note = sqlComment(`Partial: DBHub's search leaves out ${lacks}.${cut}\n${this.remedy}`.trim());
    const sketch = new Sketch(this.dialect);
    const text = isView ? sketch.ofView(table, columns) : sketch.ofTable(table, columns, indexes);
    return { table, text: `${note}\n${text}`, neighbours: [] };
  }

  async #find(schema: string, name: string, signal: AbortSignal): Promise<Table | undefined> {
    // A pattern has no escapes, and `_` matches any one character.
    const wanted = { schema, pattern: name.replaceAll('%', '_') };
    for (const kind of this.#kinds) {
      const matches = await this.#search({ ...wanted, object_type: kind }, named, signal).catch((error: unknown) => {
        if (messageOf(error).includes('SCHEMA_NOT_FOUND')) return [];
        throw error;
      });
      if (matches.some((each) => each.name === name)) return { schema, name, kind };
    }
    return undefined;
  }

  async #search<T>(values: ToolValues, result: z.ZodType<T>, signal: AbortSignal): Promise<T[]> {
    const schema = answerOf(z.object({ results: z.array(result) }));
    return (await this.tools.data(this.tool, { ...values, limit: LIMIT }, schema, signal)).results;
  }
}
