-- Keys that are random UUIDs in the usual 16 bytes, so that new rows land all over the table.
create table sessions (id binary(16) primary key, agent text not null, hits integer not null);

create procedure add_rows(low bigint, high bigint)
  insert into sessions select unhex(md5(n)), concat('agent-', mod(n, 5000)), 0
  from (select low + i as n from numbers where i <= high - low) numbered;

create procedure change_rows(step int, loaded bigint)
begin
  call for_random_keys('update sessions set hits = hits + 1 where id',
      'unhex(md5(#))', 60, loaded);
  call for_random_keys('delete from sessions where id',
      'unhex(md5(#))', 10, loaded);
  call add_rows(loaded + 30 * step + 1, loaded + 30 * (step + 1));
end;
