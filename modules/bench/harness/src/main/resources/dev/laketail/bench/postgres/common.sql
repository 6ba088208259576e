-- Every workload creates its tables and two procedures:
--   add_rows(low, high) inserts the rows with those numbers;
--   change_rows(step, loaded) makes one transaction's changes, after rows 1 to loaded were added.
-- The last change must not be a delete, as Flink is timed by the records that it has written.

create function random_numbers(how_many int, highest bigint) returns bigint[] language sql
return array(select floor(highest * random())::bigint + 1 from generate_series(1, how_many));

create procedure run_transactions(how_many int, loaded bigint) language plpgsql as $$
begin
  perform setseed(0.42);
  for step in 0 .. how_many - 1 loop
    call change_rows(step, loaded);
    commit;
  end loop;
end $$;
