package dev.laketail.postgres;

import dev.laketail.core.source.SourceColumn;
import dev.laketail.postgres.value.ColumnCodec;
import dev.laketail.postgres.value.TypeCatalog;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * A column as the catalog describes it. A dropped one keeps its number, which is never used again.
 *
 * @param formula a digest of the expression that generates it, whatever its inputs are called; zero
 *     if there is none
 * @param computable whether laketail may have the server evaluate that expression
 * @param version the transaction that last wrote the column's definition, or dropped it
 */
record Column(
    int number,
    String name,
    long typeOid,
    ColumnCodec codec,
    Generation generation,
    long formula,
    boolean computable,
    long version,
    boolean dropped) {

  enum Generation {
    NONE,
    STORED,
    VIRTUAL
  }

  /**
   * Reads the columns of relations, with no lock. An expression runs with laketail's privileges, so
   * it is computable only if its functions, operators and types belong to roles that have them
   * anyway. Before 15, what an expression depends on is listed under its column.
   */
  static final String OF_RELATIONS =
      """
      select attrelid, attnum, attname, atttypid, atttypmod, attgenerated, attisdropped,
             a.xmin::text::int8 as version,
             ('x' || left(md5(regexp_replace(adbin::text, ':location -?\\d+', '', 'g')), 8))
               ::bit(32)::int8 + 1 as formula,
             d.oid is not null and not exists (
               select from pg_depend x
               left join pg_attribute input on refclassid = 'pg_class'::regclass
                 and (input.attrelid, input.attnum) = (refobjid, refobjsubid)
               left join pg_proc p on refclassid = 'pg_proc'::regclass and p.oid = refobjid
               left join pg_operator o on refclassid = 'pg_operator'::regclass and o.oid = refobjid
               left join pg_type t on t.typtype <> 'e' and t.oid =
                 case when refclassid = 'pg_type'::regclass then refobjid else input.atttypid end
               where ((classid, objid) = ('pg_attrdef'::regclass, d.oid)
                      or (classid, objid, objsubid) = ('pg_class'::regclass, a.attrelid, a.attnum))
                 and not pg_has_role(coalesce(proowner, oprowner, typowner), current_user, 'member')
             ) as computable
      from pg_attribute a
      left join pg_attrdef d on attgenerated <> '' and (adrelid, adnum) = (attrelid, attnum)
      where attrelid in (select unnest(?::text::oid[])) and attnum > 0
      order by attrelid, attnum
      """;

  static Column read(ResultSet row, Connection connection, TypeCatalog types) throws SQLException {
    long typeOid = row.getLong("atttypid");
    return new Column(
        row.getInt("attnum"),
        row.getString("attname"),
        typeOid,
        types.codec(connection, (int) typeOid, row.getInt("atttypmod")),
        switch (row.getString("attgenerated")) {
          case "s" -> Generation.STORED;
          case "v" -> Generation.VIRTUAL;
          default -> Generation.NONE;
        },
        row.getLong("formula"),
        row.getBoolean("computable"),
        row.getLong("version"),
        row.getBoolean("attisdropped"));
  }

  SourceColumn describe() {
    return new SourceColumn(name, codec.type());
  }

  /**
   * Whether it was probably last written before a transaction's changes. Transactions get their ids
   * when they first write, which need not be the order in which they commit.
   */
  boolean seemsWrittenBy(long xid) {
    return (int) (version - xid) <= 0;
  }
}
