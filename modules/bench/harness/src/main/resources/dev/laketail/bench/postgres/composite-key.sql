-- A key of three columns, one of them text.
create table order_lines (
  order_id bigint,
  warehouse text,
  line integer,
  quantity integer not null,
  price numeric(10, 2) not null,
  primary key (order_id, warehouse, line)
);

create procedure add_rows(low bigint, high bigint) language sql as $$
  insert into order_lines
  select n / 8, 'warehouse-' || mod(n, 2), mod(n, 8), 1, mod(7919 * n, 100000) / 100.0
  from generate_series(low, high) n
$$;

create procedure change_rows(step int, loaded bigint) language plpgsql as $$
declare
  updated bigint[] := random_numbers(60, loaded);
  deleted bigint[] := random_numbers(10, loaded);
begin
  update order_lines set quantity = quantity + 1 from unnest(updated) n
  where (order_id, warehouse, line) = (n / 8, 'warehouse-' || mod(n, 2), mod(n, 8));
  delete from order_lines using unnest(deleted) n
  where (order_id, warehouse, line) = (n / 8, 'warehouse-' || mod(n, 2), mod(n, 8));
  call add_rows(loaded + 30 * step + 1, loaded + 30 * (step + 1));
end $$;
