// The test of a definition is the database itself: our texts, run in an empty database, must give the same catalog.
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { bin, CAN_RUN, dbhub, install, mysql, postgres, psql, sqlite } from './real-databases';
import { folderWith } from './support';

const schemaOf = (dialect: string) => readFileSync(join(import.meta.dirname, `schemas/${dialect}.sql`), 'utf8');

async function definitionsAt(dsn: string, isReadOnly = true) {
  const { list, text } = await dbhub({ shop: [dsn, isReadOnly] });
  const texts = new Map<string, string>();
  for (const { uri, name } of (await list()).resources.entries) texts.set(name, await text(uri));
  return texts;
}

/** A view may come before its table, so what fails is tried again after the rest. */
async function runAll(texts: Iterable<string>, run: (sql: string) => unknown) {
  const failed: string[] = [];
  for (const text of texts)
    await Promise.resolve(text)
      .then(run)
      .catch(() => failed.push(text));
  for (const text of failed) await run(text);
}

describe.skipIf(!CAN_RUN)('definitions give the catalog that they came from', () => {
  beforeAll(install, 900_000);

  test('PostgreSQL', async () => {
    const dsn = await postgres();
    psql(dsn(), `create database copy; create database alone; ${schemaOf('postgres')}`);
    const texts = await definitionsAt(dsn());
    expect([...texts.keys()].filter((name) => name.startsWith('scans'))).toEqual(['scans']);
    expect(texts.get('notes')?.match(/REFERENCES/g)).toHaveLength(1);
    expect(texts.get('scans')).toMatch(/^-- Referenced by: notes$/m);
    expect(texts.get('parcels')).toMatchSnapshot();
    expect(texts.get('totals')).toMatch(/^-- Needed, and not shown: function product\(numeric\)$/m);

    // One table has all that it needs, in an order that runs.
    psql(dsn('alone'), `create schema "Sales Dept"; ${texts.get('parcels')}`);

    // Tables share types and refer to each other, so each statement gets several turns.
    const unwritten = schemaOf('postgres').match(/^create (?:schema|aggregate|foreign data wrapper|server) .*/gm)!;
    const input = [...unwritten, ...texts.values()].join('\n').repeat(3);
    spawnSync(bin('psql'), [dsn('copy'), '-q'], { input });
    const dump = (database: string) =>
      execFileSync(bin('pg_dump'), ['-s', '--restrict-key=a', dsn(database)]).toString();
    expect(dump('copy')).toBe(dump('postgres'));
  });

  test('SQLite', async () => {
    const [original, copy, sketched] = ['a', 'b', 'c'].map((name) => join(folderWith(), `${name}.db`));
    const dsn = sqlite(original, schemaOf('sqlite'));
    const texts = await definitionsAt(dsn);
    expect(texts.get('Buyer "One"')).toMatch(/^-- Referenced by: order$/m);
    await runAll(texts.values(), (sql) => sqlite(copy, sql));
    const script = `console.log(new (require('node:sqlite').DatabaseSync)(process.argv[1]).prepare('select type, name, tbl_name, trim(sql, char(10)) from sqlite_master order by name').all())`;
    const catalog = (file: string) => execFileSync(bin('node'), ['--no-warnings', '-e', script, file]).toString();
    expect(catalog(copy)).toBe(catalog(original));

    const sketches = await definitionsAt(dsn, false);
    sqlite(sketched, [...sketches.values()].join(''));
    expect(sketches.get('order')).toContain(`"desc" TEXT DEFAULT '' NOT NULL`);
  });

  test('MySQL', { timeout: 180_000 }, async () => {
    const { dsn, query } = await mysql();
    const empty = 'drop database if exists shop; create database shop; use shop; set foreign_key_checks = 0;';
    const views = {
      tables: 'table_schema',
      columns: 'table_schema',
      statistics: 'table_schema',
      partitions: 'table_schema',
      views: 'table_schema',
      key_column_usage: 'table_schema',
      referential_constraints: 'constraint_schema',
      check_constraints: 'constraint_schema',
      triggers: 'trigger_schema',
    };
    const COUNTED = /_TIME$|_LENGTH$(?<!MAXIMUM_LENGTH)|^(?:CREATED|TABLE_ROWS|AUTO_INCREMENT|CARDINALITY|DATA_FREE)$/;
    const catalog = async () => {
      const results = await query(
        Object.entries(views)
          .map(([view, column]) => `select * from information_schema.${view} where ${column} = 'shop'`)
          .join(';'),
      );
      return results
        .flat()
        .map((row: object) => JSON.stringify(row, (key, value) => (COUNTED.test(key) ? undefined : value)))
        .sort();
    };
    await query(empty + schemaOf('mysql'));
    const original = await catalog();
    const texts = await definitionsAt(dsn('shop'));
    expect(texts.get('user')).toMatchSnapshot();

    await query(`create user reader; grant select, show view on shop.* to reader`);
    const forReader = (await definitionsAt(dsn('shop', 'reader'))).get('user');
    expect(forReader).toMatch(/^-- Its triggers may be missing.*\n-- Referenced by: it's /m);

    await query(`set global log_output = 'table', global general_log = on`);
    const sketches = await definitionsAt(dsn('shop'), false);
    expect(await query(`select argument from mysql.general_log where argument like concat('%COUNT', '(*)%')`)).toEqual(
      [],
    );
    expect(sketches.get('user')).toMatchSnapshot();

    await query(empty);
    await runAll(texts.values(), query);
    expect(await catalog()).toEqual(original);
    await query(empty + [...sketches.values()].join(''));
  });
});
