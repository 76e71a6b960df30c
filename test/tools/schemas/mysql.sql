create table user (
  id bigint unsigned auto_increment primary key,
  `order` int(4) zerofill default 7,
  `desc` varchar(40) character set latin1 not null default '' comment 'It''s short',
  state enum('new', 'it''s sent') default 'new',
  flags set('a', 'b'),
  is_on bit default b'1',
  token char(36) default (uuid()),
  seen timestamp(3) null default current_timestamp(3) on update current_timestamp(3),
  total decimal(9, 2) check (total >= 0),
  cents bigint as (total * 100) stored,
  unique key by_desc (`desc`(8), state),
  key by_double ((total * 2))
) comment 'One for each buyer';
insert into user (total) values (5);
create trigger second before insert on user for each row begin set new.total = 1; set new.`order` = 2; end;
create trigger first before insert on user for each row follows second set new.total = 3;
create table `it's ``odd``; -- 100% \ é` (buyer bigint unsigned, foreign key (buyer) references user (id) on delete cascade);
create table scans (id int, at date) partition by range (year(at)) (partition old values less than (2026), partition rest values less than maxvalue);
create view big as select id from user where total > 9 with check option;
create table rates (country char(2), region varchar(8), kind varchar(8), currency char(3), primary key (country, region, kind, currency));
