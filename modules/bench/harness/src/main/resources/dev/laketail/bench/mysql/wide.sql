-- 100 columns: the key, and 33 each of integers, text and decimals.
create function for_each_column(pattern text) returns text deterministic
return (
  with recursive s(i) as (select 1 union all select i + 1 from s where i < 33)
  select group_concat(replace(pattern, '#', i) order by i) from s);

set group_concat_max_len = 65535;
set @columns = for_each_column('count_# integer, label_# varchar(30), amount_# decimal(12, 2)');
call run(concat('create table wide (id bigint primary key, ', @columns, ')'));

create procedure add_rows(low bigint, high bigint)
begin
  set group_concat_max_len = 65535;
  set @row = for_each_column('mod(n * #, 100003), concat(''label-'', mod(n, # * 97)), n * # / 100.0');
  call run(concat('insert into wide select n, ', @row,
      ' from (select ', low, ' + i as n from numbers where i <= ', high - low, ') numbered'));
end;

create procedure change_rows(step int, loaded bigint)
begin
  call for_random_keys('update wide set count_1 = count_1 + 1 where id', '#', 60, loaded);
  call for_random_keys('delete from wide where id', '#', 10, loaded);
  call add_rows(loaded + 30 * step + 1, loaded + 30 * (step + 1));
end;
