-- Values of 16 KB. Updates leave them unchanged, yet the binlog holds them twice.
create table documents (id bigint primary key, revision integer not null, body text not null);

create procedure add_rows(low bigint, high bigint)
begin
  set group_concat_max_len = 65535;
  insert into documents
  with recursive parts(part) as (select 1 union all select part + 1 from parts where part < 512)
  select n, 0, (select group_concat(md5(concat(n, '-', part)) separator '') from parts)
  from (select low + i as n from numbers where i <= high - low) numbered;
end;

create procedure change_rows(step int, loaded bigint)
begin
  call for_random_keys('update documents set revision = revision + 1 where id', '#', 60, loaded);
  call for_random_keys('delete from documents where id', '#', 10, loaded);
  call add_rows(loaded + 30 * step + 1, loaded + 30 * (step + 1));
end;
