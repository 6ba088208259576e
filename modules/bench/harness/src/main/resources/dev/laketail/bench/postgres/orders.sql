-- Ten columns, about 130 bytes a row, with the default replica identity.
create table orders (
  order_id bigint primary key,
  customer_id varchar(50) not null,
  product_category varchar(50) not null,
  order_status varchar(30) not null,
  total_amount numeric(12, 2) not null,
  quantity integer not null,
  shipping_city varchar(50) not null,
  note text,
  created_at timestamptz not null,
  updated_at timestamptz not null
);

create procedure add_rows(low bigint, high bigint) language sql as $$
  insert into orders
  select n,
         concat('CUST-', mod(7919 * n, 200000)),
         concat('category-', mod(31 * n, 40)),
         'PENDING',
         mod(104729 * n, 10000000) / 100.0,
         mod(n, 9) + 1,
         concat('city-', mod(613 * n, 900)),
         md5(n::text),
         placed,
         placed
  from (select n, timestamptz '2026-01-01Z' + interval '1.000003 seconds' * n as placed
        from generate_series(low, high) n) numbered
$$;

create procedure advance_orders(step int, ids bigint[]) language plpgsql as $$
begin
  update orders
  set order_status = case mod(step, 3) when 0 then 'PAID' when 1 then 'SHIPPED' else 'DELIVERED' end,
      total_amount = 1 + total_amount,
      updated_at = clock_timestamp()
  where order_id = any (ids);
end $$;

-- 60 updates and 10 deletes of uniformly random keys, then 30 inserts.
create procedure change_rows(step int, loaded bigint) language plpgsql as $$
declare
  updated bigint[] := random_numbers(60, loaded);
  deleted bigint[] := random_numbers(10, loaded);
begin
  call advance_orders(step, updated);
  delete from orders where order_id = any (deleted);
  call add_rows(loaded + 30 * step + 1, loaded + 30 * (step + 1));
end $$;
