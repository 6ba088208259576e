-- The shape of pgbench's default traffic: one large table, two tiny hot ones and a keyless log.
create table branches (id integer primary key, balance bigint not null);
create table tellers (id integer primary key, balance bigint not null);
create table accounts (id integer primary key, balance bigint not null, padding char(84));
create table transfers (account integer, teller integer, amount integer, made_at datetime(6));

-- The first 10 rows are branches and the next 100 are tellers.
create procedure add_rows(low bigint, high bigint)
begin
  insert into branches select low + i, 0 from numbers where low + i <= 10;
  insert into tellers select low + i, 0 from numbers where low + i between 11 and 110;
  insert into accounts select low + i, 0, '' from numbers where low + i between 111 and high;
end;

create procedure change_rows(step int, loaded bigint)
begin
  declare account integer default 111 + floor(rand() * (loaded - 110));
  declare teller integer default 11 + floor(rand() * 100);
  declare amount integer default 1 + floor(rand() * 5000);
  update accounts set balance = balance + amount where id = account;
  update tellers set balance = balance + amount where id = teller;
  update branches set balance = balance + amount where id = 1 + mod(teller, 10);
  insert into transfers values (account, teller, amount, now(6));
end;
