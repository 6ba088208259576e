-- Keys that are 44 characters of text, in no useful order.
create table accounts (email varchar(100) primary key, name text not null, logins integer not null);

create procedure add_rows(low bigint, high bigint)
  insert into accounts select concat(md5(n), '@example.com'), concat('name-', n), 0
  from (select low + i as n from numbers where i <= high - low) numbered;

create procedure change_rows(step int, loaded bigint)
begin
  call for_random_keys('update accounts set logins = logins + 1 where email',
      'concat(md5(#), ''@example.com'')', 60, loaded);
  call for_random_keys('delete from accounts where email',
      'concat(md5(#), ''@example.com'')', 10, loaded);
  call add_rows(loaded + 30 * step + 1, loaded + 30 * (step + 1));
end;
