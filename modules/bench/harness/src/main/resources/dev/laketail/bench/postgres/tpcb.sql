-- The shape of pgbench's default traffic: one large table, two tiny hot ones and a keyless log.
create table branches (id integer primary key, balance bigint not null);
create table tellers (id integer primary key, balance bigint not null);
create table accounts (id integer primary key, balance bigint not null, padding char(84));
create table transfers (account integer, teller integer, amount integer, made_at timestamp);

-- The first 10 rows are branches and the next 100 are tellers.
create procedure add_rows(low bigint, high bigint) language sql as $$
  insert into branches select n, 0 from generate_series(low, least(high, 10)) n;
  insert into tellers select n, 0 from generate_series(11, least(high, 110)) n;
  insert into accounts select n, 0, '' from generate_series(111, high) n;
$$;

create procedure change_rows(step int, loaded bigint) language plpgsql as $$
declare
  account integer := 110 + (random_numbers(1, loaded - 110))[1];
  teller integer := 10 + (random_numbers(1, 100))[1];
  amount integer := (random_numbers(1, 5000))[1];
begin
  update accounts set balance = balance + amount where id = account;
  update tellers set balance = balance + amount where id = teller;
  update branches set balance = balance + amount where id = 1 + mod(teller, 10);
  insert into transfers values (account, teller, amount, localtimestamp);
end $$;
