-- The orders table and its mix of changes, with each change in a transaction of its own.
create or replace procedure change_rows(step int, loaded bigint) language plpgsql as $$
declare
  picked bigint[] := random_numbers(1, loaded);
begin
  if mod(step, 10) = 0 then
    delete from orders where order_id = picked[1];
  elsif mod(step, 10) <= 6 then
    call advance_orders(step, picked);
  else
    call add_rows(loaded + step, loaded + step);
  end if;
end $$;
