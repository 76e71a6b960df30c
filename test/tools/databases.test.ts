// DBHub and mongodb-mcp-server on real databases.
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { textFormOf } from '../../src/content/text-form';
import { parseLookup } from '../../src/tools/lookup-uri';
import { bin, CAN_RUN, daemon, dbhub, freePort, install, load, postgres, psql, real, sqlite } from './real-databases';
import { folderWith, open, program } from './support';

const ODD = `it's "odd"; -- 100%`;
const ODD_IN_SQL = `"${ODD.replaceAll('"', '""')}"`;
const ODD_IN_URI = encodeURI(ODD);

describe.skipIf(!CAN_RUN)('real databases', () => {
  beforeAll(install, 900_000);

  const SHOP = `
    create table orders (id integer primary key, buyer integer not null references buyers(id), total real check (total > 0));
    create index by_buyer on ORDERS (buyer) where total > 9;
    create view big as select id from orders;
    create table ${ODD_IN_SQL} (oddity text default 'a');
    ${Array.from({ length: 1100 }, (_, i) => `create table log_${i} (line text);`).join('')}`;

  test('DBHub with read-only SQL gives every table of SQLite whole, and a change is one of the schema', async () => {
    const file = join(folderWith(), 'shop.db');
    const { list, text, read } = await dbhub({ shop: [sqlite(file, SHOP), true] });
    const { resources } = await list();
    expect([resources.entries.length, resources.isComplete]).toEqual([1103, true]);
    const orders = await text('table://main/orders');
    expect(orders).toBe(
      'CREATE TABLE orders (id integer primary key, buyer integer not null references buyers(id), total real check (total > 0));\n' +
        'CREATE INDEX by_buyer on ORDERS (buyer) where total > 9;\n',
    );
    expect(await text('table://main/big')).toBe('CREATE VIEW big as select id from orders;\n');
    expect(await text(`table://main/${ODD_IN_URI}`)).toContain('oddity');
    sqlite(file, `insert into ${ODD_IN_SQL} values ('first')`);
    const [sample] = (await read(`table://main/${ODD_IN_URI}`)).origin.entry!.links!;
    expect(parseLookup(sample.uri).texts.get('sql')).toBe(`select * from ${ODD_IN_SQL} limit 5`);
    expect(await text(sample.uri)).toContain('"oddity": "first"');
    await expect(read('table://main/log_%25')).rejects.toMatchObject({ kind: 'not-found' });

    sqlite(
      file,
      'create table buyers (id integer primary key); insert into buyers values (1); insert into orders values (1, 1, 5)',
    );
    expect(await text('table://main/orders', { refresh: true })).toBe(orders);
    sqlite(file, 'alter table orders add note text');
    expect(await text('table://main/orders', { refresh: true })).toContain('note text');
    expect(await text('mcp-tool:execute_sql?sql=select%20total%20from%20orders')).toContain('"total": 5');
  });

  test('DBHub with SQL that may write is only searched, and says what is missing', async () => {
    const { list, text, read, called } = await dbhub({ shop: [sqlite(join(folderWith(), 'shop.db'), SHOP), false] });
    const { resources } = await list();
    expect([resources.entries.length, resources.isComplete]).toEqual([1001, false]);
    expect(resources.findings[0].message).toMatch(/stops at 1,000.*readonly = true/);
    expect(await text('table://main/orders')).toMatchInlineSnapshot(`
      "-- Partial: DBHub's search leaves out foreign keys, check constraints, triggers, partitioning, how columns are generated, and details of types and indexes.
      -- To see all, give execute_sql readonly = true. table://dbhub.toml is such a configuration.
      CREATE TABLE "orders" (
        "id" INTEGER NOT NULL,
        "buyer" INTEGER NOT NULL,
        "total" REAL,
        PRIMARY KEY ("id")
      );
      CREATE INDEX "by_buyer" ON "orders" ("buyer");
      "
    `);
    expect(await text(`table://main/${ODD_IN_URI}`)).toContain(
      `CREATE TABLE ${ODD_IN_SQL} (\n  "oddity" TEXT DEFAULT 'a'\n);`,
    );
    expect(await text('table://main/big')).toMatch(/the view's query[^]*^-- +"id" INTEGER/m);
    for (const path of ['main/log%25', 'main/log.1', 'other/orders', 'orders']) {
      await expect(read(`table://${path}`), path).rejects.toMatchObject({ kind: 'not-found' });
    }
    await expect(read('mcp-tool:execute_sql?sql=select%201')).rejects.toMatchObject({ kind: 'denied' });
    expect(called()).toEqual(['search_objects']);
  });

  test('the configuration that a partial table names gives it whole', async () => {
    const dsn = sqlite(join(folderWith(), 'shop.db'), 'create table orders (total real check (total > 0))');
    const start = (...args: string[]) =>
      open(
        program(bin('node'), [join(real.packages, '@bytebase/dbhub/dist/index.js'), '--transport', 'stdio', ...args], {
          DSN: dsn,
        }),
      );
    const plain = await start('--dsn', dsn);
    const [uri] = /table:\S+/.exec(await plain.text('table://main/orders'))!;
    const whole = await start('--config', join(folderWith({ 'dbhub.toml': await plain.text(uri) }), 'dbhub.toml'));
    expect(await whole.text('table://main/orders')).toBe('CREATE TABLE orders (total real check (total > 0));\n');
    expect((await whole.list()).templates.entries.map(({ name }) => name)).toEqual(['execute_sql', 'search_objects']);
  });

  test('the many reads of a search share queries and give the same texts, also beside a locked table', async () => {
    const dsn = (await postgres())();
    const names = Array.from({ length: 40 }, (_, i) => `t${i}`);
    psql(
      dsn,
      `create table busy (a int default 1); ${names.map((name) => `create table ${name} (id serial);`).join('')}`,
    );
    const { text, server } = await dbhub({ shop: [dsn, true] });
    const readAll = (refresh: boolean) => Promise.all(names.map((name) => text(`table://public/${name}`, { refresh })));
    const oneByOne = await readAll(true);
    server.session.messages.clear();
    expect(await readAll(false)).toEqual(oneByOne);
    expect(server.session.messages.exchanges.filter(({ method }) => method === 'tools/call')).toHaveLength(21);

    const client = new (load('pg').Client)(dsn);
    await client.connect();
    onTestFinished(() => client.end());
    await client.query('begin; alter table busy add c int');
    await server.session.restart();
    expect(await readAll(false)).toEqual(oneByOne);
  });

  test('a table is read while another is locked, and after it has been made anew', async () => {
    const dsn = (await postgres())();
    psql(
      dsn,
      'create table busy (a int default 1); create table calm (b int default 2 primary key); create table gone ()',
    );
    const { text, read } = await dbhub({ shop: [dsn, true] });
    const client = new (load('pg').Client)(dsn);
    await client.connect();
    onTestFinished(() => client.end());
    await client.query('begin; alter table busy add c int');
    expect(await text('table://public/calm')).toContain('b integer DEFAULT 2');
    await client.query(
      'alter table calm rename to old; create table calm (d int references old); drop table gone; commit',
    );
    expect(await text('table://public/calm')).toContain('d integer');
    expect(await text('table://public/old')).toMatch(/^-- Referenced by: calm$/m);
    await expect(read('table://public/gone')).rejects.toMatchObject({ kind: 'not-found' });
  });

  test('DBHub serves PostgreSQL, as one of several databases', async () => {
    const dsn = (await postgres())();
    const input = `
      create schema sales;
      create type sales.state as enum ('new', 'it''s shipped');
      create table buyers (id bigint generated always as identity primary key, mail varchar(80) not null unique);
      create table sales.orders (
        id serial primary key, buyer bigint not null references buyers on delete cascade, states sales.state[],
        total numeric(9, 2) default 0 check (total >= 0), cents numeric generated always as (total * 100) stored, old int);
      alter table sales.orders drop old;
      create index by_buyer on sales.orders (buyer) where total > 9;
      create trigger quiet before update on sales.orders for each row execute function suppress_redundant_updates_trigger();
      comment on table sales.orders is 'One for each sale';
      comment on column sales.orders.total is 'With tax';
      create materialized view sales.big as select id from sales.orders;
      create domain recent as date not null check (value > '2000-01-01');
      create table events (at date, due recent) partition by range (at);
      create table events_26 partition of events for values from ('2026-01-01') to ('2027-01-01');
      create table ${ODD_IN_SQL} ();`;
    psql(dsn, input);
    const { uris, text, read } = await dbhub({ 'live-db': [dsn, true], plain: [dsn, false] });
    const tables = ['public/buyers', 'public/events', `public/${ODD_IN_URI}`, 'sales/orders'];
    expect(await uris()).toEqual(
      [
        ...[...tables, 'sales/big'].map((path) => `table://live_db/${path}`),
        ...[...tables, 'public/events_26'].map((path) => `table://plain/${path}`),
      ].sort(),
    );
    expect(await text('table://live_db/sales/orders')).toMatchInlineSnapshot(`
      "CREATE SEQUENCE sales.orders_id_seq AS integer;
      CREATE TYPE sales.state AS ENUM ('new', 'it''s shipped');
      CREATE TABLE sales.orders (
        id integer DEFAULT nextval('sales.orders_id_seq'::regclass) NOT NULL,
        buyer bigint NOT NULL,
        states sales.state[],
        total numeric(9,2) DEFAULT 0,
        cents numeric GENERATED ALWAYS AS (total * 100::numeric) STORED,
        CONSTRAINT orders_pkey PRIMARY KEY (id),
        CONSTRAINT orders_total_check CHECK (total >= 0::numeric)
      );
      ALTER SEQUENCE sales.orders_id_seq OWNED BY sales.orders.id;
      ALTER TABLE sales.orders ADD CONSTRAINT orders_buyer_fkey FOREIGN KEY (buyer) REFERENCES buyers(id) ON DELETE CASCADE;
      CREATE INDEX by_buyer ON sales.orders USING btree (buyer) WHERE (total > (9)::numeric);
      CREATE TRIGGER quiet BEFORE UPDATE ON sales.orders FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
      COMMENT ON TABLE sales.orders IS 'One for each sale';
      COMMENT ON COLUMN sales.orders.total IS 'With tax';
      "
    `);
    expect(await text('table://live_db/public/buyers')).toMatchInlineSnapshot(`
      "CREATE TABLE public.buyers (
        id bigint GENERATED ALWAYS AS IDENTITY NOT NULL,
        mail character varying(80) NOT NULL,
        CONSTRAINT buyers_pkey PRIMARY KEY (id),
        CONSTRAINT buyers_mail_key UNIQUE (mail)
      );
      -- Referenced by: sales.orders
      "
    `);
    const { links } = (await read('table://live_db/public/buyers')).origin.entry!;
    expect(links).toEqual([
      { role: 'related', name: 'sales.orders', uri: 'table://live_db/sales/orders' },
      { role: 'sample', name: 'Sample Rows', uri: expect.stringMatching(/^mcp-tool:execute_sql_live_db\?/) },
    ]);
    expect((await read('table://live_db/sales/orders')).origin.entry?.links?.[0].uri).toBe(
      'table://live_db/public/buyers',
    );
    expect((await read('table://plain/sales/orders')).origin.entry?.links).toMatchObject([{ role: 'remedy' }]);
    expect(await text('table://live_db/sales/big')).toMatch(/^CREATE MATERIALIZED VIEW sales.big AS\n SELECT id/);
    const events = await text('table://live_db/public/events');
    expect(events).toMatchInlineSnapshot(`
      "CREATE DOMAIN recent AS date NOT NULL CONSTRAINT recent_check CHECK (VALUE > '2000-01-01'::date);
      CREATE TABLE public.events (
        at date,
        due recent
      ) PARTITION BY RANGE (at);
      CREATE TABLE public.events_26 PARTITION OF events FOR VALUES FROM ('2026-01-01') TO ('2027-01-01');
      "
    `);
    expect(await text('table://live_db/public/events_26'), 'a set may still name a partition').toBe(events);
    expect(await text(`table://live_db/public/${ODD_IN_URI}`)).toContain(`CREATE TABLE public.${ODD_IN_SQL} (`);
    expect(await text('table://plain/sales/orders')).toMatchInlineSnapshot(`
      "-- Partial: DBHub's search leaves out foreign keys, check constraints, triggers, partitioning, how columns are generated, and details of types and indexes.
      -- To see all, give execute_sql readonly = true. table://dbhub.toml is such a configuration.
      CREATE TABLE "sales"."orders" (
        "id" integer DEFAULT nextval('sales.orders_id_seq'::regclass) NOT NULL,
        "buyer" bigint NOT NULL,
        "states" text[] /* a stand-in: only "ARRAY" is known */,
        -- With tax
        "total" numeric DEFAULT 0,
        "cents" numeric,
        PRIMARY KEY ("id")
      );
      CREATE INDEX "by_buyer" ON "sales"."orders" ("buyer");
      "
    `);
  });

  test('mongodb-mcp-server gives each collection with its fields and indexes', async () => {
    const [home, port] = [folderWith(), await freePort()];
    const flags = ['--dbpath', home, '--bind_ip', '127.0.0.1', '--port', `${port}`, '--nounixsocket'];
    await daemon([bin('mongod'), ...flags], /Waiting for connections/);
    const address = `mongodb://127.0.0.1:${port}`;
    const { MongoClient } = load('mongodb');
    const client = await MongoClient.connect(address);
    const shop = client.db('shop');
    const order = (i: number) => ({ total: i % 2 ? i : null, buyer: { mail: 'a@b' }, lines: [{ sku: 'a' }, 'gift'] });
    await shop.collection('orders').insertMany([...Array.from({ length: 300 }, (_, i) => order(i)), { rare: true }]);
    await shop.collection('orders').createIndex({ 'buyer.mail': 1, total: -1 });
    const visit = (i: number) => ({ byMail: { [`u${i}@example.com`]: { count: i } }, byName: { [`user${i}`]: true } });
    await shop.collection('visits').insertMany(Array.from({ length: 3000 }, (_, i) => visit(i)));
    await shop.createCollection('empty one');
    await shop.createCollection('paid', { viewOn: 'orders', pipeline: [{ $project: { total: 1 } }] });
    await client.close();

    const env = { HOME: home, MDB_MCP_CONNECTION_STRING: address, MDB_MCP_TELEMETRY: 'disabled', DO_NOT_TRACK: '1' };
    const entry = join(real.packages, 'mongodb-mcp-server/dist/esm/index.js');
    const { uris, text, read, called, server } = await open(program(bin('node'), [entry], env));
    expect((await uris()).filter((uri) => uri.startsWith('collection:'))).toEqual(
      ['empty%20one', 'orders', 'paid', 'visits'].map((name) => `collection://shop/${name}`),
    );
    const orders = await text('collection://shop/orders');
    expect(orders).toMatchInlineSnapshot(`
      "# shop.orders

      ## Fields

      Inferred from a sample of at most 1,000 documents, so rare fields may be missing.

      - \`_id\`: ObjectId
      - \`buyer\`: Document
      - \`buyer.mail\`: String
      - \`lines\`: Array of (Document or String)
      - \`lines.sku\`: String
      - \`rare\`: Boolean
      - \`total\`: Null or Number

      ## Indexes

      The server does not say which are unique, partial or expiring.

      - \`_id_\`: {"_id":1}
      - \`buyer.mail_1_total_-1\`: {"buyer.mail":1,"total":-1}
      "
    `);
    expect(await text('collection://shop/orders', { refresh: true })).toBe(orders);
    expect(await text('collection://shop/empty%20one')).toContain('It has no documents');
    expect(await text('collection://shop/paid')).toMatch(/`total`[^]*This is a view/);
    await expect(read('collection://shop/gone')).rejects.toMatchObject({ kind: 'not-found' });
    expect(called().sort()).toEqual(['collection-indexes', 'collection-schema', 'list-collections', 'list-databases']);
    const lookups = server.lists.catalog.templates.entries.map(({ name }) => name);
    expect(lookups).toContain('find');
    expect(lookups.filter((name) => /^(?:dis)?connect$|^drop|^insert/.test(name))).toEqual([]);

    expect((await text('collection://shop/visits')).match(/^- `by.*/gm)).toEqual([
      '- `byMail`: Document',
      '- `byMail.<key>`: Document',
      '- `byMail.<key>.count`: Number',
      '- `byName`: Document',
      '- `byName.<key>`: Boolean',
    ]);

    const find = 'mcp-tool:find?connectionId=preconfigured&database=shop&collection=paid&limit=2';
    const found = await read(find);
    expect(found.isSameAs(await read(find))).toBe(true);
    expect((await textFormOf(found.items[0], undefined!))?.text).toMatch(
      /^\| # \| `_id` \| total \|\n.*\n.* null \|\n.* 1 \|$/m,
    );
    const [sample] = (await read('collection://shop/orders')).origin.entry!.links!;
    expect(JSON.parse(await text(sample.uri)).documents).toHaveLength(5);
    const { templates, resources } = server.lists.catalog;
    const guide = templates.entries.find(({ name }) => name === 'find')!.guideTo!('collection')!;
    expect(guide.choices(resources.entries, new Map([['database', 'shop']]))).toEqual([
      'empty one',
      'orders',
      'paid',
      'visits',
    ]);
    expect(guide.choices(resources.entries, new Map([['database', 'other']]))).toEqual([]);
  });
});
