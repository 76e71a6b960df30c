create schema "Sales Dept";
create extension citext;
create extension btree_gist;
create aggregate product(numeric) (sfunc = numeric_mul, stype = numeric);
create foreign data wrapper nowhere;
create server far foreign data wrapper nowhere;

create type stage as enum ('packed', 'it''s sent');
create domain known_stage as stage default 'packed' not null;
create function is_code(code text) returns boolean language sql immutable as $$ select code ~ '^[A-Z]+$' $$;
create domain code as varchar(8) collate "C" check (is_code(value));
create domain short_code as code constraint is_short check (length(value) < 4);
create type "Sales Dept".place as (street text collate "C", floor int, codes short_code[]);
create type weights as range (subtype = float8, subtype_diff = float8mi);
create sequence tickets as integer increment by 5 start with 100 cache 2 cycle;
create function touch() returns trigger language plpgsql as $$ begin new.seen := now(); return new; end $$;

create table parcels (
  id bigint generated always as identity (start with 1000) primary key,
  serial_number serial,
  ticket int default nextval('tickets'),
  stage known_stage,
  goes_to "Sales Dept".place,
  weight weights,
  limits weights_multirange,
  mail citext unique nulls not distinct,
  "order" text collate "C" default '' not null,
  grams numeric(9, 2) check (grams >= 0),
  kilos numeric generated always as (grams / 1000) stored,
  is_named boolean default (current_user <> 'a' and true),
  seen timestamptz(3),
  dropped int,
  exclude using gist (ticket with =, weight with &&)
) with (fillfactor = 70);
alter table parcels drop dropped;
alter table parcels add constraint is_recent check (seen > '2020-01-01 00:00+00') not valid;
create index by_order on parcels (lower("order") desc) include (grams) where grams > 9;
create trigger touch before update on parcels for each row execute function touch();
create trigger asleep before insert on parcels for each row when (new.grams > 1) execute function touch();
alter table parcels disable trigger asleep;
create rule keep as on delete to parcels where old.grams > 5 do instead nothing;
alter table parcels enable row level security, force row level security;
create policy own on parcels as restrictive for update to shop using (mail = current_user) with check (grams < 9);
create policy everybody on parcels using (true);
comment on table parcels is 'One for each sale';
comment on column parcels.grams is E'With the box\nand its tape';
comment on constraint is_recent on parcels is 'Old rows may differ';
comment on constraint is_short on domain short_code is 'Three letters';
comment on index by_order is 'For the desk';
comment on type stage is 'Of a parcel';

create table scans (id int, at date, primary key (id, at)) partition by range (at);
create table scans_25 partition of scans for values from ('2025-01-01') to ('2026-01-01');
create table scans_26 partition of scans for values from ('2026-01-01') to ('2027-01-01') partition by hash (id);
create table scans_26_all partition of scans_26 for values with (modulus 1, remainder 0);
create table scans_rest partition of scans default;
create index on scans (at);
create index only_old on scans_25 (id desc);
alter table scans add check (id > 0);
alter table scans_25 add constraint small check (id < 1000), add foreign key (id) references parcels;
create trigger quiet before update on scans for each row execute function suppress_redundant_updates_trigger();
create table notes (scan int, at date, foreign key (scan, at) references scans on delete cascade deferrable);

create table "Sales Dept".shops (id int primary key, head int, parent int references "Sales Dept".shops);
create unlogged table "it's ""odd""; -- 100%" ();
create table staff (id int primary key, shop int references "Sales Dept".shops, stage stage, check (id > 0));
alter table "Sales Dept".shops add foreign key (head) references staff;
create table drivers (licence text not null) inherits (staff);
alter table drivers alter stage set default 'packed', alter shop set not null;
create foreign table remote (id int) server far options (table_name 'it''s');

create view heavy with (security_barrier) as select id, grams from parcels where grams > 9 with check option;
create materialized view totals as select product(grams) from parcels;
create unique index on totals (product);
