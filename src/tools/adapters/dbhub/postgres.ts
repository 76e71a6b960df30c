// PostgreSQL 12 and later. In the fragments, `c` is a table of pg_class, and `o` an object that one needs.
import { described, type Dialect } from './catalog';

/** Of one table. The rest are counted. */
const MOST_PARTITIONS = 100;

const TABLE = `format('%I.%I', n.nspname, c.relname)`;
const IS_TABLE = `c.relkind in ('r', 'p', 'f', 'v', 'm')`;
const CLASSES = 'pg_class c join pg_namespace n on n.oid = c.relnamespace';
const lines = (line: string, source: string, order: string, separator = `E'\\n'`): string =>
  `(select string_agg(${line}, ${separator} order by ${order}) from ${source})`;
const listed = (member: string, source: string, order: string): string => lines(member, source, order, `', '`);

/** Always true, but the planner expects few rows of it. Above a certain expected cost, it would spend seconds compiling the query. */
const fewRows = (number: string): string => `${number} = ${number} + 0`;

const TABLES = `
select json_agg(json_build_array(n.nspname, c.relname,
  case when c.relispartition then 'partition' when c.relkind in ('v', 'm') then 'view' else 'table' end, ${TABLE}, c.oid::int8))::text as answer
from ${CLASSES}
where ${IS_TABLE} and n.nspname <> 'information_schema' and left(n.nspname, 3) <> 'pg_' and has_schema_privilege(n.oid, 'USAGE')`;

/** The table, and those of which it is a partition or that are its partitions. */
const FAMILY = `
family as (
  select c.oid, row_number() over (order by (select count(*) from pg_partition_ancestors(c.oid)), c.relname) as place
  from pg_class c where c.oid = any (array(
    select wanted union select relid::oid from pg_partition_tree(wanted) union select relid::oid from pg_partition_ancestors(wanted)))
),
shown as (select * from family where place <= ${MOST_PARTITIONS + 1} and ${fewRows('place')})`;

/** Follows what an object depends on, and its own parts, but never leads to another table. The deepest is made first. */
const NEEDED = `
reached(class, id, depth) as (
  select 'pg_class'::regclass::oid, oid, 0 from shown
  union
  select next.class, next.id, depth + 1 from reached o, lateral (
    select refclassid, refobjid from pg_depend where classid = o.class and objid = o.id
      and (deptype in ('n', 'e') or deptype = 'i' and classid = 'pg_type'::regclass)
      and refclassid <> all (array['pg_constraint', 'pg_namespace', 'pg_language', 'pg_am']::regclass[])
      and (refclassid <> 'pg_class'::regclass or (select relkind from pg_class where oid = refobjid) = 'S')
    union all
    select classid, objid from pg_depend where refclassid = o.class and refobjid = o.id and deptype in ('a', 'i')
      and (classid = any (array['pg_constraint', 'pg_attrdef', 'pg_trigger', 'pg_rewrite', 'pg_policy']::regclass[])
        and (o.class <> 'pg_constraint'::regclass)
        or classid = 'pg_class'::regclass and (select relkind from pg_class where oid = objid) in ('i', 'I', 'c'))
  ) next(class, id) where depth < 16
),
needed as (
  select class, id, max(depth) as depth, pg_describe_object(class, id, 0) as name from reached o
  where ${fewRows('depth')} and (depth = 0 or (select count(*) from pg_depend where classid = o.class and objid = o.id and deptype = 'e') = 0)
  group by class, id
)`;

const columnsOf = (oid: string): string =>
  `pg_attribute a where a.attrelid = ${oid} and a.attnum > 0 and not a.attisdropped`;
const collated = (collation: string, type: string): string => `(
  select 'COLLATE ' || case when collnamespace = 'pg_catalog'::regnamespace then '' else collnamespace::regnamespace || '.' end || quote_ident(collname)
  from pg_collation where oid = ${collation} and oid <> (select typcollation from pg_type where oid = ${type}))`;
const TYPED_NAME = `quote_ident(a.attname), format_type(a.atttypid, a.atttypmod), ${collated('a.attcollation', 'a.atttypid')}`;

const SEQUENCE_OPTIONS = `nullif(concat_ws(' ', 'INCREMENT BY ' || nullif(seqincrement, 1), 'MINVALUE ' || case when seqmin <> 1 or seqincrement < 0 then seqmin end,
  'MAXVALUE ' || nullif(seqmax, case seqtypid::regtype::text when 'smallint' then 32767 when 'integer' then 2147483647 else 9223372036854775807 end),
  'START WITH ' || case when seqstart <> seqmin or seqincrement < 0 then seqstart end, 'CACHE ' || nullif(seqcache, 1), case when seqcycle then 'CYCLE' end), '')`;
const OWNED_SEQUENCES = `pg_depend d join pg_sequence on seqrelid = d.objid
  where d.refclassid = 'pg_class'::regclass and d.refobjid = c.oid and d.classid = 'pg_class'::regclass`;

const TYPE = `(select case t.typtype
  when 'e' then format('CREATE TYPE %s AS ENUM (%s);', t.oid::regtype, ${listed('quote_literal(enumlabel)', 'pg_enum where enumtypid = t.oid', 'enumsortorder')})
  when 'd' then concat_ws(' ', 'CREATE DOMAIN', t.oid::regtype, 'AS', format_type(t.typbasetype, t.typtypmod), ${collated('t.typcollation', 't.typbasetype')},
    'DEFAULT ' || pg_get_expr(t.typdefaultbin, 0, true), case when t.typnotnull then 'NOT NULL' end,
    ${lines(`format('CONSTRAINT %I %s', conname, pg_get_constraintdef(oid, true))`, `pg_constraint where contypid = t.oid and contype = 'c'`, 'conname', `' '`)}) || ';'
  when 'r' then (select format('CREATE TYPE %s AS RANGE (%s);', t.oid::regtype, concat_ws(', ', 'SUBTYPE = ' || rngsubtype::regtype,
    'SUBTYPE_DIFF = ' || nullif(rngsubdiff, 0)::regproc, 'CANONICAL = ' || nullif(rngcanonical, 0)::regproc,
    replace(${collated('rngcollation', 'rngsubtype')}, 'COLLATE ', 'COLLATION = '))) from pg_range where rngtypid = t.oid)
  when 'c' then case when (select relkind from pg_class where oid = t.typrelid) = 'c'
    then format('CREATE TYPE %s AS (%s);', t.oid::regtype, ${listed(`concat_ws(' ', ${TYPED_NAME})`, columnsOf('t.typrelid'), 'a.attnum')}) end
  else case when t.typtype = 'm' or t.typelem <> 0 then '' end
  end from pg_type t where t.oid = o.id)`;

/** Empty for the parts of a table, which stand with it. What cannot be written out is named. */
const PREREQUISITES = lines(
  `nullif(coalesce(case o.class::regclass::text
    when 'pg_type' then ${TYPE}
    when 'pg_extension' then (select format('CREATE EXTENSION IF NOT EXISTS %I;', extname) from pg_extension where oid = o.id)
    when 'pg_proc' then (select rtrim(pg_get_functiondef(oid), E'\\n') || ';' from pg_proc where oid = o.id and prokind <> 'a')
    when 'pg_class' then coalesce((select concat_ws(' ', 'CREATE SEQUENCE', seqrelid::regclass, 'AS ' || nullif(seqtypid::regtype::text, 'bigint'), ${SEQUENCE_OPTIONS}) || ';'
      from pg_sequence where seqrelid = o.id), '')
    else case when o.class::regclass::text in ('pg_constraint', 'pg_attrdef', 'pg_trigger', 'pg_rewrite', 'pg_policy') then '' end
    end, '-- Needed, and not shown: ' || translate(o.name, E'\\r\\n', '  ')), '')`,
  'needed o',
  `o.class <> 'pg_extension'::regclass, o.depth desc, o.name`,
);

const COLUMNS = lines(
  `'  ' || concat_ws(' ', ${TYPED_NAME},
    case a.attidentity when 'a' then 'GENERATED ALWAYS AS IDENTITY' when 'd' then 'GENERATED BY DEFAULT AS IDENTITY' end,
    case when a.attidentity <> '' then (select '(' || ${SEQUENCE_OPTIONS} || ')' from ${OWNED_SEQUENCES} and d.refobjsubid = a.attnum and d.deptype = 'i') end,
    (select format(
      case a.attgenerated when 's' then 'GENERATED ALWAYS AS (%s) STORED' when 'v' then 'GENERATED ALWAYS AS (%s)' else 'DEFAULT %s' end,
      pg_get_expr(adbin, adrelid, a.attgenerated <> '')) from pg_attrdef where adrelid = c.oid and adnum = a.attnum),
    case when a.attnotnull then 'NOT NULL' end)`,
  `${columnsOf('c.oid')} and a.attislocal`,
  'a.attnum',
  `E',\\n'`,
);

/** A partition has a copy of each key, index and trigger of its table, and a foreign key has one for each partition that it leads to. */
const isCopy = (catalog: string, oid: string): string =>
  `exists (select from pg_depend where classid = '${catalog}'::regclass and objid = ${oid} and deptype = 'P')`;
const CONSTRAINTS = `pg_constraint k where conrelid = c.oid and contype in ('p', 'u', 'f', 'c', 'x') and conparentid = 0 and conislocal`;
const CONSTRAINT = `format('CONSTRAINT %I %s', conname, pg_get_constraintdef(k.oid, true))`;
const CONSTRAINT_ORDER = `position(contype::text in 'pufcx'), conname`;
/** Tables may refer to each other, so a foreign key is added afterwards. Only that way does a constraint stay NOT VALID. */
const IS_ADDED_LATER = `(contype = 'f' or not convalidated)`;
const OWN_CONSTRAINTS = lines(
  `'  ' || ${CONSTRAINT}`,
  `${CONSTRAINTS} and not ${IS_ADDED_LATER}`,
  CONSTRAINT_ORDER,
  `E',\\n'`,
);
const OPTIONS = `' WITH (' || array_to_string(c.reloptions, ', ') || ')'`;
const PARENTS = listed('inhparent::regclass::text', 'pg_inherits where inhrelid = c.oid', 'inhseqno');
const KIND = `case c.relkind when 'v' then 'VIEW' when 'm' then 'MATERIALIZED VIEW' when 'f' then 'FOREIGN TABLE' else 'TABLE' end`;

const STATEMENT = `concat('CREATE ', case c.relpersistence when 'u' then 'UNLOGGED ' end, ${KIND}, ' ', ${TABLE},
  case when c.relkind in ('v', 'm') then concat(${OPTIONS}, E' AS\\n', pg_get_viewdef(c.oid, true)) else concat(
    case when c.relispartition
      then concat(' PARTITION OF ', ${PARENTS}, E' (\\n' || ${OWN_CONSTRAINTS} || E'\\n)', ' ', pg_get_expr(c.relpartbound, c.oid))
      else concat(E' (\\n', concat_ws(E',\\n', ${COLUMNS}, ${OWN_CONSTRAINTS}), E'\\n)', ' INHERITS (' || ${PARENTS} || ')') end,
    ' PARTITION BY ' || pg_get_partkeydef(c.oid), ${OPTIONS},
    (select concat(' SERVER ', quote_ident(srvname), ' OPTIONS (' || ${listed(`format('%I %L', option_name, option_value)`, 'pg_options_to_table(ftoptions)', 'option_name')} || ')')
      from pg_foreign_table join pg_foreign_server s on s.oid = ftserver where ftrelid = c.oid), ';') end)`;

const altered = (change: string): string => `'ALTER TABLE ' || ${TABLE} || ' ' || ${change} || ';'`;
const switched = (state: string, kind: string, name: string): string =>
  `E'\\n' || ${altered(`case ${state} when 'D' then 'DISABLE' when 'R' then 'ENABLE REPLICA' when 'A' then 'ENABLE ALWAYS' end || ' ${kind} ' || quote_ident(${name})`)}`;

const INHERITED = `${columnsOf('c.oid')} and not a.attislocal`;
const defaultOf = (column: string): string =>
  `(select pg_get_expr(adbin, adrelid) from pg_attrdef where adrelid = ${column}.attrelid and adnum = ${column}.attnum)`;
const inNoParent = (condition: string): string =>
  `not exists (select from pg_inherits join pg_attribute p on p.attrelid = inhparent where inhrelid = c.oid and p.attname = a.attname and ${condition})`;

const PARTS = [
  `'-- Inherited: ' || translate(${listed(`concat_ws(' ', ${TYPED_NAME})`, `${INHERITED} and not c.relispartition`, 'a.attnum')}, E'\\r\\n', '  ')`,
  lines(
    altered(`'ALTER ' || quote_ident(a.attname) || ' SET DEFAULT ' || ${defaultOf('a')}`),
    `${INHERITED} and a.atthasdef and a.attgenerated = '' and ${inNoParent(`${defaultOf('p')} = ${defaultOf('a')}`)}`,
    'a.attnum',
  ),
  lines(
    altered(`'ALTER ' || quote_ident(a.attname) || ' SET NOT NULL'`),
    `${INHERITED} and a.attnotnull and ${inNoParent('p.attnotnull')}`,
    'a.attnum',
  ),
  lines(
    `format('ALTER SEQUENCE %s OWNED BY %s.%I;', seqrelid::regclass, ${TABLE}, (select attname from ${columnsOf('c.oid')} and attnum = d.refobjsubid))`,
    `${OWNED_SEQUENCES} and d.deptype = 'a' and seqrelid in (select id from needed)`,
    'd.refobjsubid',
  ),
  lines(altered(`'ADD ' || ${CONSTRAINT}`), `${CONSTRAINTS} and ${IS_ADDED_LATER}`, CONSTRAINT_ORDER),
  lines(
    `replace(pg_get_indexdef(indexrelid), ' ON ONLY ' || ${TABLE}, ' ON ' || ${TABLE}) || case when indisvalid then ';' else '; -- INVALID: queries do not use it.' end`,
    `pg_index where indrelid = c.oid and not ${isCopy('pg_class', 'indexrelid')}
      and not exists (select from pg_constraint where conrelid = c.oid and conindid = indexrelid and contype in ('p', 'u', 'x'))`,
    'indexrelid::regclass::text',
  ),
  lines(
    `concat(pg_get_triggerdef(g.oid, true), ';', ${switched('tgenabled', 'TRIGGER', 'tgname')})`,
    `pg_trigger g where tgrelid = c.oid and not tgisinternal and not ${isCopy('pg_trigger', 'g.oid')}`,
    'tgname',
  ),
  lines(
    `concat(pg_get_ruledef(r.oid, true), ${switched('ev_enabled', 'RULE', 'rulename')})`,
    `pg_rewrite r where ev_class = c.oid and rulename <> '_RETURN'`,
    'rulename',
  ),
  altered(`case when c.relrowsecurity then 'ENABLE ROW LEVEL SECURITY' end`),
  altered(`case when c.relforcerowsecurity then 'FORCE ROW LEVEL SECURITY' end`),
  lines(
    `concat_ws(' ', 'CREATE POLICY', quote_ident(polname), 'ON', ${TABLE}, case when not polpermissive then 'AS RESTRICTIVE' end,
      'FOR ' || case polcmd when 'r' then 'SELECT' when 'a' then 'INSERT' when 'w' then 'UPDATE' when 'd' then 'DELETE' end,
      'TO ' || nullif(array_to_string(polroles::regrole[], ', '), '-'),
      'USING (' || pg_get_expr(polqual, polrelid, true) || ')', 'WITH CHECK (' || pg_get_expr(polwithcheck, polrelid, true) || ')') || ';'`,
    'pg_policy where polrelid = c.oid',
    'polname',
  ),
];

const COMMENTS = lines(
  `format('COMMENT ON %s %s IS %L;', upper(regexp_replace(i.type, '^.* (?=column$|constraint$)', '')),
    case i.type when 'domain constraint' then replace(i.identity, ' on ', ' on domain ') else i.identity end, description)`,
  `needed o join pg_description on objoid = o.id and classoid = o.class, pg_identify_object(o.class, o.id, objsubid) i
    where o.class <> 'pg_extension'::regclass`,
  'o.depth, o.name, objsubid',
);

/** A partition stands for its table. */
const tablesAmong = (oids: string): string => `(
  select coalesce(json_agg(json_build_array(n.nspname, c.relname)), '[]') from ${CLASSES}
  where c.oid = any (array(select coalesce(pg_partition_root(id)::oid, id) from (${oids}) found(id))))`;
/** No index of pg_constraint leads from the table that is referred to. */
const REFERRING = `select (select conrelid from pg_constraint where oid = objid and contype = 'f' and confrelid = refobjid) from pg_depend
  where refclassid = 'pg_class'::regclass and refobjid = any (array(select oid from family)) and classid = 'pg_constraint'::regclass`;

/** Of the table whose oid is `wanted`. */
const DEFINITION = `
with recursive ${FAMILY}, ${NEEDED}
select json_build_object(
  'name', json_build_array(n.nspname, c.relname),
  'text', concat_ws(E'\\n', ${PREREQUISITES},
    (select string_agg((select concat_ws(E'\\n', ${STATEMENT}, ${PARTS.join(', ')}) from ${CLASSES} where c.oid = shown.oid), E'\\n' order by place) from shown),
    (select '-- Not shown: ' || nullif(count(*), 0) || ' more partitions.' from family where oid not in (select oid from shown)),
    ${COMMENTS}),
  'refersTo', ${tablesAmong(`select confrelid from pg_constraint where conrelid = any (array(select oid from family)) and contype = 'f'`)},
  'referredBy', ${tablesAmong(REFERRING)}
)
from ${CLASSES} where c.oid = wanted and ${IS_TABLE}`;

/** One locked table would hold up all the others of its query. */
const NONE_LOCKED = `not exists (select from pg_locks where mode = 'AccessExclusiveLock' and locktype = 'relation')`;

export const postgres: Dialect = {
  tables: TABLES,
  describe: ({ id }, sql) =>
    sql.answer(`select (${DEFINITION})::text as answer from (select ${id}::oid) given(wanted)`, described),
  describeMany: (tables, sql) =>
    sql.answer(
      `select json_agg((${DEFINITION}))::text as answer
      from unnest('{${tables.map(({ id }) => id).join()}}'::oid[]) with ordinality given(wanted, n) where ${fewRows('n')} and ${NONE_LOCKED}`,
      described.nullable().array(),
    ),
};
