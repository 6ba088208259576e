-- Keys that are 44 characters of text, in no useful order.
create table accounts (email text primary key, name text not null, logins integer not null);

create function email_of(n bigint) returns text language sql immutable
return md5(n::text) || '@example.com';

create procedure add_rows(low bigint, high bigint) language sql as $$
  insert into accounts select email_of(n), concat('name-', n), 0 from generate_series(low, high) n
$$;

create procedure change_rows(step int, loaded bigint) language plpgsql as $$
declare
  updated text[] := array(select email_of(n) from unnest(random_numbers(60, loaded)) n);
  deleted text[] := array(select email_of(n) from unnest(random_numbers(10, loaded)) n);
begin
  update accounts set logins = logins + 1 where email = any (updated);
  delete from accounts where email = any (deleted);
  call add_rows(loaded + 30 * step + 1, loaded + 30 * (step + 1));
end $$;
