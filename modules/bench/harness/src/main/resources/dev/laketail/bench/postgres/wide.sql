-- 100 columns: the key, and 33 each of integers, text and decimals.
do $$
begin
  execute (
    select format('create table wide (id bigint primary key, %s)', string_agg(
        format('count_%1$s integer, label_%1$s text, amount_%1$s numeric(12, 2)', i), ', '))
    from generate_series(1, 33) i);
  execute (
    select format('create procedure add_rows(low bigint, high bigint) language sql as %L',
        format('insert into wide select n, %s from generate_series(low, high) n', string_agg(
            format('mod(n * %1$s, 100003), ''label-'' || mod(n, %1$s * 97), n * %1$s / 100.0', i),
            ', ')))
    from generate_series(1, 33) i);
end $$;

create procedure change_rows(step int, loaded bigint) language plpgsql as $$
declare
  updated bigint[] := random_numbers(60, loaded);
  deleted bigint[] := random_numbers(10, loaded);
begin
  update wide set count_1 = count_1 + 1 where id = any (updated);
  delete from wide where id = any (deleted);
  call add_rows(loaded + 30 * step + 1, loaded + 30 * (step + 1));
end $$;
