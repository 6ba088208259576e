-- A key of three columns, one of them text.
create table order_lines (
  order_id bigint,
  warehouse varchar(30),
  line integer,
  quantity integer not null,
  price decimal(10, 2) not null,
  primary key (order_id, warehouse, line)
);

create procedure add_rows(low bigint, high bigint)
  insert into order_lines
  select n div 8, concat('warehouse-', mod(n, 2)), mod(n, 8), 1, mod(7919 * n, 100000) / 100.0
  from (select low + i as n from numbers where i <= high - low) numbered;

create procedure change_rows(step int, loaded bigint)
begin
  call for_random_keys('update order_lines set quantity = quantity + 1 where (order_id, warehouse, line)',
      '(# div 8, concat(''warehouse-'', mod(#, 2)), mod(#, 8))', 60, loaded);
  call for_random_keys('delete from order_lines where (order_id, warehouse, line)',
      '(# div 8, concat(''warehouse-'', mod(#, 2)), mod(#, 8))', 10, loaded);
  call add_rows(loaded + 30 * step + 1, loaded + 30 * (step + 1));
end;
