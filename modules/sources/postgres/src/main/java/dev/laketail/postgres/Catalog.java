package dev.laketail.postgres;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.laketail.core.TableName;
import dev.laketail.postgres.value.TypeCatalog;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads tables from the system catalogs in a few queries, however many there are. */
final class Catalog {
  /** Objects below this oid came with the server. */
  private static final int FIRST_USER_OID = 16384;

  private final TypeCatalog types = new TypeCatalog();

  /** Runs work that sees the catalogs as they were at one moment. */
  static <T> T atOneMoment(Connection connection, Connections.Work<T> work) throws SQLException {
    Sql.execute(connection, "begin isolation level repeatable read read only");
    T result = work.run(connection);
    Sql.execute(connection, "commit");
    return result;
  }

  /** Lists the users' tables in order, without partitions. */
  static List<TableName> names(Connection connection) throws SQLException {
    return Sql.list(
        connection,
        """
        select nspname, relname from pg_class c join pg_namespace n on n.oid = relnamespace
        where relkind in ('r', 'p', 'f') and not relispartition and relpersistence <> 't'
          and c.oid >= ? and nspname <> 'information_schema'
          and not exists (select from pg_depend
                          where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')
        order by 1, 2
        """,
        Catalog::name,
        FIRST_USER_OID);
  }

  /** Returns the table that a relation is or belongs to, or zero if it has been dropped. */
  static long rootOf(Connection connection, long oid) throws SQLException {
    return Sql.one(
        connection,
        "select (select coalesce(pg_partition_root(oid)::oid, oid) from pg_class where oid = ?::oid)",
        row -> row.getLong(1),
        oid);
  }

  TypeCatalog types() {
    return types;
  }

  /** Reads those of the tables that exist, in the order given, with no regard to publications. */
  Map<TableName, Table> tables(Connection connection, Collection<TableName> names)
      throws SQLException {
    return tables(connection, names, new Publications(connection, Publications.Choice.NONE));
  }

  Map<TableName, Table> tables(
      Connection connection, Collection<TableName> names, Publications publications)
      throws SQLException {
    return read(connection, names, publications, 0);
  }

  /** Reads a table with only the partitions on the way to one leaf. */
  @Nullable Table branch(Connection connection, TableName name, long leafOid) throws SQLException {
    Publications none = new Publications(connection, Publications.Choice.NONE);
    return read(connection, List.of(name), none, leafOid).get(name);
  }

  private Map<TableName, Table> read(
      Connection connection, Collection<TableName> names, Publications publications, long leafOid)
      throws SQLException {
    List<TableName> wanted = names.stream().distinct().toList();
    Map<Long, List<Relation>> trees =
        Sql.list(
                connection,
                Relation.TREES,
                Relation::read,
                wanted.stream().map(TableName::schema).toArray(String[]::new),
                wanted.stream().map(TableName::name).toArray(String[]::new),
                leafOid,
                leafOid)
            .stream()
            .collect(groupingBy(Relation::rootOid));
    Map<Long, List<Column>> columns = columns(connection, trees.keySet());
    Map<TableName, Table> found = new HashMap<>();
    trees.forEach(
        (oid, tree) -> {
          List<Column> live =
              columns.getOrDefault(oid, List.of()).stream().filter(c -> !c.dropped()).toList();
          Table table = new Table(tree, live, publications);
          found.put(table.name(), table);
        });
    Map<TableName, Table> ordered = new LinkedHashMap<>();
    wanted.forEach(name -> ordered.computeIfAbsent(name, found::get));
    return ordered;
  }

  /**
   * A word that is part of the text of a type's values and can change with no change to any row.
   *
   * @param oid of an enum's label; zero for a field of a composite type
   * @param altered whether it was written after its type was made
   */
  record Label(long oid, String text, boolean altered) {}

  /** Returns the labels of each type in these tables, and of the types nested in it. */
  static Map<Long, List<Label>> labels(Connection connection, Collection<Table> tables)
      throws SQLException {
    List<Long> types =
        tables.stream()
            .flatMap(table -> table.columns().stream().map(Column::typeOid))
            .filter(oid -> oid >= FIRST_USER_OID)
            .distinct()
            .toList();
    if (types.isEmpty()) {
      return Map.of();
    }
    return Sql.list(
            connection,
            """
            with recursive nested(top, oid) as (
              select oid, oid from unnest(?::text::oid[]) oid
              union
              select top, inside from nested join pg_type t using (oid), lateral (
                values (t.typbasetype), (t.typelem)
                union all select atttypid from pg_attribute where attrelid = t.typrelid and attnum > 0
                union all select rngsubtype from pg_range r
                          where t.typtype in ('r', 'm') and t.oid in
                            (rngtypid, (to_jsonb(r) ->> 'rngmultitypid')::oid)) parts(inside)
              where inside <> 0)
            select top, e.oid, enumlabel::text, not e.xmin = t.xmin
            from nested join pg_type t using (oid) join pg_enum e on enumtypid = t.oid
            union all
            select top, 0, t.oid || '.' || attnum, not a.xmin = t.xmin
            from nested join pg_type t using (oid) join pg_attribute a on attrelid = typrelid
            where attnum > 0 and not attisdropped
            order by 1, 2, 3
            """,
            row ->
                Map.entry(
                    row.getLong(1), new Label(row.getLong(2), row.getString(3), row.getBoolean(4))),
            Sql.oids(types))
        .stream()
        .collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toList())));
  }

  /** Returns the bytes in each relation's main file. Unlike the rest, it needs a lock on each. */
  static Map<Long, Long> heapBytes(Connection connection, List<Relation> relations)
      throws SQLException {
    Map<Long, Long> bytes = new HashMap<>();
    Sql.list(
            connection,
            "select oid, pg_relation_size(oid) from unnest(?::text::oid[]) oid",
            row -> Map.entry(row.getLong(1), row.getLong(2)),
            Sql.oids(relations.stream().map(Relation::oid).toList()))
        .forEach(size -> bytes.put(size.getKey(), size.getValue()));
    return bytes;
  }

  /** Names the = that each column's index serves; an extension has it outside the search path. */
  static List<String> equalityOperators(Connection connection, List<Column> columns)
      throws SQLException {
    return Sql.strings(
        connection,
        """
        with recursive domains(place, oid) as (
          select place, oid from unnest(?::text::oid[]) with ordinality wanted(oid, place)
          union all
          select place, typbasetype from domains join pg_type using (oid) where typbasetype <> 0)
        select coalesce((select format('operator(%s.%s)', oprnamespace::regnamespace, oprname)
                         from pg_opclass
                         join pg_am m on m.oid = opcmethod and amname = 'btree'
                         join pg_amop on amopfamily = opcfamily and amopstrategy = 3
                         join pg_operator o on o.oid = amopopr
                         where opcdefault and opcintype = t.oid
                           and oprleft = t.oid and oprright = t.oid), '=')
        from domains join pg_type t using (oid)
        where typbasetype = 0
        order by place
        """,
        Sql.oids(columns.stream().map(Column::typeOid).toList()));
  }

  /** Returns the columns of each relation that exists, also the dropped ones. */
  Map<Long, List<Column>> columns(Connection connection, Collection<Long> relations)
      throws SQLException {
    return Sql.list(
            connection,
            Column.OF_RELATIONS,
            row -> Map.entry(row.getLong("attrelid"), Column.read(row, connection, types)),
            Sql.oids(relations))
        .stream()
        .collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toList())));
  }

  private static TableName name(ResultSet row) throws SQLException {
    return new TableName(row.getString(1), row.getString(2));
  }
}
