create table "Buyer ""One""" (id integer primary key autoincrement, mail text collate nocase unique);
create table "order" (
  id integer primary key, -- as on the receipt
  buyer integer not null references "buyer ""one""" on delete cascade,
  "desc" text not null default '',
  made text default (datetime('now')),
  total real default -1.5 check (total <> 0),
  cents integer generated always as (total * 100) stored
) strict;
create table lines (purchase integer references [order], place integer, primary key (purchase, place)) without rowid;
create index by_desc on "ORDER" (lower("desc")) where total > 9;
create unique index by_buyer on "order" (buyer, made desc);
create trigger stamp after update on "order" begin update "order" set made = 'later'; select 1; end;
create view big as select id from "order" -- only ids
;
create trigger refuse instead of delete on big begin select raise(abort, 'no'); end;
create virtual table words using fts5(body);
