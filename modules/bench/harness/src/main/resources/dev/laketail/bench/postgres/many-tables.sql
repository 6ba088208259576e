-- 300 small tables. Row n lives in table n mod 300, and each transaction changes one table.
do $$
begin
  for i in 0 .. 299 loop
    execute format(
        'create table small_%s (id bigint primary key, label text not null, hits integer not null)', i);
  end loop;
end $$;

create procedure add_rows(low bigint, high bigint) language plpgsql as $$
begin
  for first_id in low .. least(high, low + 299) loop
    execute format(
        'insert into small_%s select n, md5(n::text), 0 from generate_series($1, $2, 300) n',
        mod(first_id, 300)) using first_id, high;
  end loop;
end $$;

create procedure change_rows(step int, loaded bigint) language plpgsql as $$
declare
  added bigint := loaded + step + 1;
  picked bigint[] := array(
      select 300 * (n / 300) + mod(added, 300) from unnest(random_numbers(9, loaded)) n);
begin
  execute format('update small_%s set hits = hits + 1 where id = any ($1)', mod(added, 300))
      using picked[1:8];
  execute format('delete from small_%s where id = $1', mod(added, 300)) using picked[9];
  call add_rows(added, added);
end $$;
