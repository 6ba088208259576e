-- Ten columns, about 130 bytes a row.
create table orders (
  order_id bigint primary key,
  customer_id varchar(50) not null,
  product_category varchar(50) not null,
  order_status varchar(30) not null,
  total_amount decimal(12, 2) not null,
  quantity integer not null,
  shipping_city varchar(50) not null,
  note text,
  created_at timestamp(6) not null,
  updated_at timestamp(6) not null
);

create procedure add_rows(low bigint, high bigint)
  insert into orders
  select n,
         concat('CUST-', mod(7919 * n, 200000)),
         concat('category-', mod(31 * n, 40)),
         'PENDING',
         mod(104729 * n, 10000000) / 100.0,
         mod(n, 9) + 1,
         concat('city-', mod(613 * n, 900)),
         md5(n),
         timestampadd(microsecond, 1000003 * n, '2026-01-01'),
         timestampadd(microsecond, 1000003 * n, '2026-01-01')
  from (select low + i as n from numbers where i <= high - low) numbered;

create procedure advance_orders(step int, how_many int, highest bigint)
  call for_random_keys(
      concat('update orders set total_amount = 1 + total_amount, updated_at = now(6), order_status = ',
          quote(elt(1 + mod(step, 3), 'PAID', 'SHIPPED', 'DELIVERED')), ' where order_id'),
      '#', how_many, highest);

-- 60 updates and 10 deletes of uniformly random keys, then 30 inserts.
create procedure change_rows(step int, loaded bigint)
begin
  call advance_orders(step, 60, loaded);
  call for_random_keys('delete from orders where order_id', '#', 10, loaded);
  call add_rows(loaded + 30 * step + 1, loaded + 30 * (step + 1));
end;
