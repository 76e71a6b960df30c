// @bytebase/dbhub
import type { ReadRequest } from '../../../base/connection';
import { Failure, isFailure, messageOf } from '../../../base/failure';
import type { NamedLink, ResourceEntry } from '../../../base/resource';
import { mapInSlices } from '../../../base/slices';
import { someOf } from '../../../base/wording';
import { type Adapter, type AdapterKind, type ReadingTools, SAMPLE_ROWS, sampleLink, uriOf } from '../../adapter';
import { CatalogDatabase, type Dialect } from './catalog';
import type { Database, Definition, Table } from './database';
import { mysql } from './mysql';
import { postgres } from './postgres';
import { SearchedDatabase } from './search';
import { sqlite } from './sqlite';

const PREFIX = 'table://';
const mimeType = 'application/sql';
/** By DBHub's name for the kind of database. */
const DIALECTS = new Map<string, Dialect>(Object.entries({ sqlite, postgres, mysql, mariadb: mysql }));

const CONFIGURATION_NAME = 'dbhub.toml';
const REMEDY = `To see all, give execute_sql readonly = true. ${PREFIX}${CONFIGURATION_NAME} is such a configuration.`;
const CONFIGURATION = `# With this, tables have their whole definitions, and DBHub refuses SQL that writes.
# Save it as ${CONFIGURATION_NAME}. In the server's "args", replace --dsn and its value by --config and this file's
# full path. In its "env", set DSN to that value, so that no password stands here.

[[sources]]
id = "default"
dsn = "\${DSN}"

[[tools]]
name = "execute_sql"
source = "default"
readonly = true

[[tools]]
name = "search_objects"
source = "default"
`;

/** Stands for a source that offers neither way to its tables, so that the list says why it has none. */
function closedDatabase(tool: string, dialect: string): Database {
  const refuse = (): never => {
    const message = `The tables of ${dialect} come from search_objects. Add it to [[tools]] in DBHub's configuration.`;
    throw new Failure('unavailable', message);
  };
  return { tool, tables: refuse, definition: refuse };
}

/** By source. The tools of several end in their ids, and the only one has no name. */
function databasesOf(tools: ReadingTools): Map<string, Database> {
  const databases = new Map<string, Database>();
  for (const { name: tool, title = '' } of tools.all) {
    const [, suffix, source = ''] = /^(?:search_objects|execute_sql)(_(\w+)|)$/.exec(tool) ?? [];
    if (suffix === undefined || databases.has(source)) continue;
    const kind = /^(?:Execute SQL|Search Database Objects)\b.*\((\w+)\)$/.exec(title)?.[1] ?? '';
    const dialect = DIALECTS.get(kind);
    const [execute, search] = [`execute_sql${suffix}`, `search_objects${suffix}`];
    if (dialect && tools.has(execute, 'sql')) databases.set(source, new CatalogDatabase(tools, execute, dialect));
    else if (tools.has(search, 'object_type', 'detail_level')) {
      databases.set(source, new SearchedDatabase(tools, search, kind, dialect && REMEDY));
    } else if (kind) databases.set(source, closedDatabase(tool, kind));
  }
  return databases;
}

function tableUri(source: string, schema: string, name: string): string {
  return uriOf(PREFIX, source ? [source, schema, name] : [schema, name]);
}

function entryOf(source: string, { schema, name, kind }: Table): ResourceEntry {
  const description = `A ${kind} in ${source ? `${source}.` : ''}${schema}`;
  return { uri: tableUri(source, schema, name), name, description, mimeType };
}

function linksOf(source: string, tool: string, { table, neighbours, quoted, text }: Definition): NamedLink[] {
  const links = neighbours.map(([schema, name]): NamedLink => ({
    role: 'related',
    uri: tableUri(source, schema, name),
    name: schema === table.schema ? name : `${schema}.${name}`,
  }));
  if (quoted) links.push(sampleLink(tool, { sql: `select * from ${quoted} limit ${SAMPLE_ROWS}` }));
  if (text.includes(REMEDY))
    links.push({ role: 'remedy', uri: PREFIX + CONFIGURATION_NAME, name: 'Get Whole Definitions' });
  return links;
}

class Tables implements Adapter {
  constructor(private readonly databases: ReadonlyMap<string, Database>) {}

  /** One database that is down does not cost the others. */
  async *list(signal: AbortSignal): AsyncGenerator<ResourceEntry[], void> {
    const failures: string[] = [];
    for (const [source, database] of this.databases) {
      try {
        for await (const tables of database.tables(signal)) {
          const listed = tables.filter(({ kind }) => kind !== 'partition');
          yield mapInSlices(listed, (table) => entryOf(source, table));
        }
      } catch (error) {
        if (!source || isFailure(error, 'cancelled')) throw error;
        failures.push(`${source}: ${messageOf(error)}`);
      }
    }
    if (failures.length > 0) throw new Failure('upstream', someOf(failures));
  }

  async read(path: readonly string[], request: ReadRequest): ReturnType<Adapter['read']> {
    if (path.join('/') === CONFIGURATION_NAME)
      return { items: [{ text: CONFIGURATION, mimeType: 'application/toml' }] };
    const [schema = '', name = ''] = path.slice(-2);
    const source = path.slice(0, -2).join('/');
    const database = this.databases.get(source);
    const found = schema && name ? await database?.definition(schema, name, request) : undefined;
    if (!database || !found) throw new Failure('not-found', `There is no table or view "${path.join('.')}".`);
    const entry = { ...entryOf(source, found.table), links: linksOf(source, database.tool, found) };
    return { items: [{ text: `${found.text}\n`, mimeType }], tool: database.tool, entry };
  }

  valuesOf(path: readonly string[]): Map<string, string> {
    const [schema = '', table = ''] = path.slice(-2);
    return new Map(Object.entries({ schema, table }));
  }
}

export const dbhub: AdapterKind = {
  prefix: PREFIX,
  roles: ['related', 'sample'],
  recognise(tools) {
    const databases = databasesOf(tools);
    return databases.size > 0 && new Tables(databases);
  },
};
