-- Every workload creates its tables and two procedures:
--   add_rows(low, high) inserts the rows with those numbers, at most 50,000 at a time;
--   change_rows(step, loaded) makes one transaction's changes, after rows 1 to loaded were added.
-- The last change must not be a delete, as Flink is timed by the records that it has written.

-- A temporary table stays out of the binlog.
create procedure create_numbers()
begin
  create temporary table numbers (i int primary key);
  insert into numbers
  with recursive small(i) as (select 0 union all select i + 1 from small where i < 249)
  select a.i * 250 + b.i from small a, small b where a.i < 200;
end;

create procedure run(command longtext)
begin
  set @command = command;
  prepare command from @command;
  execute command;
end;

-- Ends the command with a list of random keys. In key_of, # stands for a row's number.
create procedure for_random_keys(command text, key_of text, how_many int, highest bigint)
begin
  declare picked text;
  select group_concat(replace(key_of, '#', cast(1 + floor(rand() * highest) as signed)))
  into picked from numbers where i < how_many;
  call run(concat(command, ' in (', picked, ')'));
end;

create procedure load_rows(how_many bigint)
begin
  declare low bigint default 1;
  call create_numbers();
  while low <= how_many do
    call add_rows(low, least(how_many, low + 49999));
    set low = low + 50000;
  end while;
end;

create procedure run_transactions(how_many int, loaded bigint)
begin
  declare step int default 0;
  call create_numbers();
  set rand_seed1 = 420000000, rand_seed2 = 42000000, group_concat_max_len = 65535;
  while step < how_many do
    start transaction;
    call change_rows(step, loaded);
    commit;
    set step = step + 1;
  end while;
end;
