-- Keys that are random UUIDs, so that key order and physical order are unrelated.
create table sessions (id uuid primary key, agent text not null, hits integer not null);

create procedure add_rows(low bigint, high bigint) language sql as $$
  insert into sessions
  select md5(n::text)::uuid, concat('agent-', mod(n, 5000)), 0 from generate_series(low, high) n
$$;

create procedure change_rows(step int, loaded bigint) language plpgsql as $$
declare
  updated uuid[] := array(select md5(n::text)::uuid from unnest(random_numbers(60, loaded)) n);
  deleted uuid[] := array(select md5(n::text)::uuid from unnest(random_numbers(10, loaded)) n);
begin
  update sessions set hits = hits + 1 where id = any (updated);
  delete from sessions where id = any (deleted);
  call add_rows(loaded + 30 * step + 1, loaded + 30 * (step + 1));
end $$;
