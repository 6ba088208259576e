-- 300 small tables. Row n lives in table n mod 300, and each transaction changes one table.
create procedure create_tables()
begin
  declare i int default 0;
  while i < 300 do
    call run(concat(
        'create table small_', i, ' (id bigint primary key, label text not null, hits integer not null)'));
    set i = i + 1;
  end while;
end;
call create_tables();

create procedure add_rows(low bigint, high bigint)
begin
  declare first_id bigint default low;
  while first_id <= least(high, low + 299) do
    call run(concat('insert into small_', mod(first_id, 300), ' select n, md5(n), 0 from (select ',
        first_id, ' + 300 * i as n from numbers where i <= ', (high - first_id) div 300, ') numbered'));
    set first_id = first_id + 1;
  end while;
end;

create procedure change_rows(step int, loaded bigint)
begin
  declare added bigint default loaded + step + 1;
  declare target text default concat('small_', mod(added, 300));
  declare key_of text default concat('300 * (# div 300) + ', mod(added, 300));
  call for_random_keys(concat('update ', target, ' set hits = hits + 1 where id'), key_of, 8, loaded);
  call for_random_keys(concat('delete from ', target, ' where id'), key_of, 1, loaded);
  call add_rows(added, added);
end;
