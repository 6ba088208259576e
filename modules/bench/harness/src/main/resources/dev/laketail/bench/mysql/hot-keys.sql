-- The orders table, where every update falls on the same thousand keys.
drop procedure change_rows;
create procedure change_rows(step int, loaded bigint)
  call advance_orders(step, 100, least(1000, loaded));
