-- The shape of sysbench's write-only traffic: two updates, then one key deleted and put back.
create table items (id integer primary key, rank integer not null, body text, padding text);

create procedure add_rows(low bigint, high bigint) language sql as $$
  insert into items
  select n, mod(7919 * n, 1000003), repeat(md5(n::text), 4), repeat(md5((-n)::text), 2)
  from generate_series(low, high) n
$$;

create procedure change_rows(step int, loaded bigint) language plpgsql as $$
declare
  picked bigint[] := random_numbers(3, loaded);
begin
  update items set rank = rank + 1 where id = picked[1];
  update items set body = repeat(md5('step-' || step), 4) where id = picked[2];
  delete from items where id = picked[3];
  call add_rows(picked[3], picked[3]);
end $$;
