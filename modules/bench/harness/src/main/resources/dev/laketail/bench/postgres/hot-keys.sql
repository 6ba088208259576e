-- The orders table, where every update falls on the same thousand keys.
create or replace procedure change_rows(step int, loaded bigint) language plpgsql as $$
begin
  call advance_orders(step, random_numbers(100, least(1000, loaded)));
end $$;
