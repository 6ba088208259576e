package dev.laketail.postgres;

import dev.laketail.core.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/**
 * One row of {@code pg_class}: a plain table, a partitioned table or a partition.
 *
 * @param lineage the oids from the root down to this relation
 * @param schemas the oids of their schemas
 * @param attachments the transactions that attached each of them to its parent
 * @param bornAttached whether it has been a partition of the root since it was made
 * @param lastColumn the highest number given to a column, also to one that is gone
 * @param filledColumns those whose default, when they were added, stands in for older rows
 * @param primaryKey empty if there is none
 * @param identityIndex the columns of the index of REPLICA IDENTITY USING INDEX, if any
 * @param rowsChanged the updates and deletes that the statistics have counted
 */
record Relation(
    long oid,
    TableName name,
    List<Long> lineage,
    List<Long> schemas,
    String attachments,
    boolean bornAttached,
    boolean partitioned,
    boolean logged,
    int lastColumn,
    List<String> columns,
    List<String> filledColumns,
    char replicaIdentity,
    long primaryKeyOid,
    List<String> primaryKey,
    boolean keyDeferrable,
    List<String> identityIndex,
    long filenode,
    long toastOid,
    long rowsChanged,
    long estimatedRows,
    Access access) {

  /** What the role may do with a relation. */
  record Access(boolean useSchema, boolean select, boolean filteredByPolicy, boolean own) {
    boolean read() {
      return useSchema && select && !filteredByPolicy;
    }
  }

  /**
   * Reads tables by schema and name, with all partitions or, given an oid twice, the path to one.
   * Takes no lock on any table. ATTACH PARTITION rewrites the catalog row of each column in the
   * command that links the table to its parent, so a column's row from an earlier command of that
   * transaction shows a partition that was made as one. A row's cmin holds only while its xmax is
   * zero.
   */
  static final String TREES =
      """
      with recursive tree(oid, lineage, schemas, attachments, born) as (
        select c.oid, array[c.oid::int8], array[n.oid::int8], '', true
        from unnest(?::text[], ?::text[]) wanted(nspname, relname)
        join pg_namespace n on n.nspname = wanted.nspname::name
        join pg_class c on c.relnamespace = n.oid and c.relname = wanted.relname::name
        where c.relkind in ('r', 'p', 'f') and not c.relispartition
        union all
        select c.oid, lineage || c.oid::int8, schemas || c.relnamespace::int8,
               attachments || ' ' || i.xmin::text,
               born and exists (
                 select from pg_attribute a
                 where attrelid = c.oid and attnum > 0 and attinhcount > 0
                   and a.xmin = i.xmin and a.xmax = '0' and i.xmax = '0'
                   and a.cmin::text::int8 < i.cmin::text::int8)
        from tree
        join pg_inherits i on i.inhparent = tree.oid
        join pg_class c on c.oid = i.inhrelid and c.relispartition
        where ?::int8 = 0
           or i.inhrelid = any (array(select relid::oid from pg_partition_ancestors(?::oid))))
      select c.oid, n.nspname, c.relname, lineage, schemas, attachments, born, c.relkind,
             c.relkind <> 'f' and c.relpersistence = 'p' as logged, c.relreplident, c.relnatts,
             array(select attname::text from pg_attribute
                   where attrelid = c.oid and attnum > 0 and not attisdropped
                   order by attnum) as columns,
             array(select attname::text from pg_attribute
                   where attrelid = c.oid and attnum > 0 and atthasmissing) as filled,
             (select oid from pg_constraint where conrelid = c.oid and contype = 'p') as key_oid,
             array(%s and i.indisprimary order by k.place) as primary_key,
             exists (select from pg_index
                     where indrelid = c.oid and indisprimary and not indimmediate) as deferrable_key,
             array(%<s and i.indisreplident and c.relreplident = 'i' order by k.place) as identity_index,
             c.relfilenode, c.reltoastrelid,
             pg_stat_get_tuples_updated(c.oid) + pg_stat_get_tuples_deleted(c.oid) as changed,
             greatest(c.reltuples::int8, pg_stat_get_live_tuples(c.oid)) as estimate,
             has_schema_privilege(n.oid, 'usage') as may_use,
             has_table_privilege(c.oid, 'select') as may_select,
             row_security_active(c.oid) as filtered, pg_has_role(c.relowner, 'usage') as owned
      from tree join pg_class c using (oid) join pg_namespace n on n.oid = c.relnamespace
      order by c.oid
      """
          .formatted(
              """
              select a.attname::text
              from pg_index i, unnest(i.indkey::int2[]) with ordinality k(attnum, place), pg_attribute a
              where i.indrelid = c.oid and i.indisvalid and k.place <= i.indnkeyatts
                and a.attrelid = c.oid and a.attnum = k.attnum
              """);

  static Relation read(ResultSet row) throws SQLException {
    return new Relation(
        row.getLong("oid"),
        new TableName(row.getString("nspname"), row.getString("relname")),
        List.of((Long[]) row.getArray("lineage").getArray()),
        List.of((Long[]) row.getArray("schemas").getArray()),
        row.getString("attachments"),
        row.getBoolean("born"),
        row.getString("relkind").equals("p"),
        row.getBoolean("logged"),
        row.getInt("relnatts"),
        List.of((String[]) row.getArray("columns").getArray()),
        List.of((String[]) row.getArray("filled").getArray()),
        row.getString("relreplident").charAt(0),
        row.getLong("key_oid"),
        List.of((String[]) row.getArray("primary_key").getArray()),
        row.getBoolean("deferrable_key"),
        List.of((String[]) row.getArray("identity_index").getArray()),
        row.getLong("relfilenode"),
        row.getLong("reltoastrelid"),
        row.getLong("changed"),
        row.getLong("estimate"),
        new Access(
            row.getBoolean("may_use"),
            row.getBoolean("may_select"),
            row.getBoolean("filtered"),
            row.getBoolean("owned")));
  }

  long rootOid() {
    return lineage.get(0);
  }

  boolean logsWholeOldRow() {
    return replicaIdentity == 'f';
  }

  /** Returns the primary key if it is unique at every moment. */
  List<String> immediateKey() {
    return keyDeferrable ? List.of() : primaryKey;
  }

  /** Returns the columns that the log has of an old row; none under FULL or with no identity. */
  List<String> loggedKey() {
    return replicaIdentity == 'd' ? immediateKey() : identityIndex;
  }
}
