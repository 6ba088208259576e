-- Values of 16 KB that are stored out of line. Updates leave them unchanged, so the log omits them.
create table documents (id bigint primary key, revision integer not null, body text not null);
alter table documents alter body set storage external;

create procedure add_rows(low bigint, high bigint) language sql as $$
  insert into documents
  select n, 0, (select string_agg(md5(n || '-' || part), '') from generate_series(1, 512) part)
  from generate_series(low, high) n
$$;

create procedure change_rows(step int, loaded bigint) language plpgsql as $$
declare
  updated bigint[] := random_numbers(60, loaded);
  deleted bigint[] := random_numbers(10, loaded);
begin
  update documents set revision = revision + 1 where id = any (updated);
  delete from documents where id = any (deleted);
  call add_rows(loaded + 30 * step + 1, loaded + 30 * (step + 1));
end $$;
