-- The orders table and its mix of changes, with each change in a transaction of its own.
drop procedure change_rows;
create procedure change_rows(step int, loaded bigint)
begin
  if mod(step, 10) = 0 then
    call for_random_keys('delete from orders where order_id', '#', 1, loaded);
  elseif mod(step, 10) <= 6 then
    call advance_orders(step, 1, loaded);
  else
    call add_rows(loaded + step, loaded + step);
  end if;
end;
