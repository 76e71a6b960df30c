// MySQL and MariaDB
import * as z from 'zod';
import { described, type Dialect } from './catalog';

const quoted = (column: string): string => `concat('\`', replace(${column}, '\`', '\`\`'), '\`')`;
/** A name that the catalog gave, as its bytes. What a backslash means in a quoted text depends on the server's mode. */
const constant = (name: string): string => `_utf8mb4 0x${Buffer.from(name).toString('hex')}`;
const listOf = (member: string, source: string): string =>
  `json_extract(coalesce((select json_arrayagg(${member}) from ${source}), '[]'), '$')`;

const TABLES = `
select json_arrayagg(json_array(table_schema, table_name, if(table_type = 'VIEW', 'view', 'table'),
  concat(${quoted('table_schema')}, '.', ${quoted('table_name')}), 0)) as answer
from information_schema.tables where table_schema not in ('information_schema', 'performance_schema', 'mysql', 'sys')`;

const TRIGGER = `json_array(action_order, concat_ws(' ', 'CREATE TRIGGER', ${quoted('trigger_name')}, action_timing,
  event_manipulation, 'ON', ${quoted('event_object_table')}, 'FOR EACH ROW', action_statement))`;
const OWN_GRANT = `privilege_type = 'TRIGGER' and replace(grantee, '''', '') = current_user()`;

function surroundingsOf(schema: string, name: string): string {
  // MariaDB shows `referential_constraints` only to a user who may do more than read.
  const keys = 'information_schema.key_column_usage';
  return `
select json_object(
  'name', json_array(table_schema, table_name),
  'triggers', ${listOf(TRIGGER, `information_schema.triggers where event_object_schema = ${schema} and event_object_table = ${name}`)},
  'triggerGrants', (select count(*) from information_schema.user_privileges where ${OWN_GRANT})
    + (select count(*) from information_schema.schema_privileges where ${OWN_GRANT} and ${schema} like table_schema)
    + (select count(*) from information_schema.table_privileges where ${OWN_GRANT} and table_schema = ${schema} and table_name = ${name}),
  'refersTo', ${listOf('json_array(referenced_table_schema, referenced_table_name)', `${keys} where table_schema = ${schema} and table_name = ${name} and referenced_table_name is not null`)},
  'referredBy', ${listOf('json_array(table_schema, table_name)', `${keys} where referenced_table_schema = ${schema} and referenced_table_name = ${name}`)}
) as answer
from information_schema.tables where table_schema = ${schema} and table_name = ${name}`;
}

const surroundings = described
  .omit({ text: true })
  .extend({ triggers: z.array(z.tuple([z.number(), z.string()])), triggerGrants: z.number() });
const creation = z.object({ 'Create Table': z.string().optional(), 'Create View': z.string().optional() });

export const mysql: Dialect = {
  tables: TABLES,
  async describe(table, sql) {
    const found = await sql.answer(surroundingsOf(constant(table.schema), constant(table.name)), surroundings);
    const created = found && (await sql.row(`show create table ${table.quoted}`, creation));
    if (!found || !created) return undefined;
    const { 'Create Table': statement = '', 'Create View': view } = created;
    if (view !== undefined) return { ...found, text: `${view};` };
    // The next number changes with each new row.
    const withoutCount = statement.replace(/^(\) ENGINE=\w+) AUTO_INCREMENT=\d+/m, '$1');
    const triggers = found.triggers.sort(([order, a], [other, b]) => order - other || (a < b ? -1 : 1));
    const lines = [withoutCount, ...triggers.map(([, trigger]) => trigger)].map((line) => line.replace(/;?$/, ';'));
    if (triggers.length + found.triggerGrants === 0) {
      lines.push("-- Its triggers may be missing: the database's user has no TRIGGER privilege of its own.");
    }
    return { ...found, text: lines.join('\n') };
  },
};
