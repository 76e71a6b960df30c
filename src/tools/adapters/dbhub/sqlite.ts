import { described, type Dialect } from './catalog';

const TABLES = `
select json_group_array(json_array('main', name,
  case when name in (select name from pragma_table_list where type = 'shadow') then 'partition' else type end,
  '"' || replace(name, '"', '""') || '"', rowid)) as answer
from sqlite_master where type in ('table', 'view') and substr(name, 1, 7) <> 'sqlite_'`;

/** The text of a view or an index may end in a comment. */
const ENDED = `sql || case when instr(substr(sql, length(rtrim(sql, replace(sql, char(10), ''))) + 1), '--') then char(10) else '' end || ';'`;

/** Only a table whose text has the name is asked for its keys. A name with quotes in it can be spelled in several ways. */
const MAY_REFER = `(instr(lower(other.sql), lower(t.name)) or t.name glob '*[''"\`]*')`;

const definitionOf = (rowid: number): string => `
select json_object(
  'name', json_array('main', t.name),
  'text', (select group_concat(statement, char(10)) from (
    select ${ENDED} as statement from sqlite_master where tbl_name = t.name collate nocase and sql is not null
    order by type in ('index', 'trigger'), type, name)),
  'refersTo', json((select json_group_array(json_array('main', other.name))
    from pragma_foreign_key_list(t.name) k cross join sqlite_master other
    where other.type = 'table' and other.name = k."table" collate nocase)),
  'referredBy', json((select json_group_array(json_array('main', other.name)) from sqlite_master other
    where other.type = 'table' and ${MAY_REFER}
      and exists (select 1 from pragma_foreign_key_list(other.name) k where k."table" = t.name collate nocase)))
) as answer
from sqlite_master t where t.rowid = ${rowid} and t.type in ('table', 'view')`;

export const sqlite: Dialect = {
  tables: TABLES,
  describe: ({ id }, sql) => sql.answer(definitionOf(id), described),
};
