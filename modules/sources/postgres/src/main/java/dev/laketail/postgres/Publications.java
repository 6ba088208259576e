package dev.laketail.postgres;

import dev.laketail.core.TableName;
import java.sql.Array;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The publications that a lake reads, and what they hold. The server's own view of that,
 * pg_publication_tables, locks each table.
 */
final class Publications {
  /** The name that is used when the role cannot make publications of its own. */
  static final String SHARED = "laketail";

  /**
   * Which publications those are.
   *
   * @param own whether laketail makes and changes them; then the first carries every operation and
   *     the second inserts and truncates
   */
  record Choice(List<String> names, boolean own) {
    static final Choice NONE = new Choice(List.of(), false);

    static Choice pair(String name, boolean own) {
      return new Choice(List.of(name, name + "_inserts"), own);
    }
  }

  /** A row of pg_publication; its version changes whenever its options are written. */
  record Publication(
      long oid,
      String name,
      String version,
      boolean allTables,
      boolean inserts,
      boolean updates,
      boolean deletes,
      boolean truncates,
      boolean viaRoot,
      boolean storedColumns) {}

  /**
   * One reason why a publication holds a relation.
   *
   * @param oid of the catalog row, which is new each time a table is added
   * @param listed null if the publication holds a whole schema or database
   */
  record Membership(Publication publication, long oid, @Nullable Listed listed) {
    boolean sends(Column column) {
      if (listed != null && !listed.columns().isEmpty()) {
        return listed.columns().contains(column.name());
      }
      return column.generation() == Column.Generation.NONE
          || (column.generation() == Column.Generation.STORED && publication.storedColumns());
    }
  }

  /** A relation that a publication names, with its column list if it has one. */
  record Listed(long oid, TableName name, TableName root, boolean filtered, List<String> columns) {}

  private final Choice choice;
  private final int serverVersion;
  private final Map<Long, Publication> byOid = new HashMap<>();
  private final Map<Long, List<Membership>> byRelation = new HashMap<>();
  private final Map<Long, List<Membership>> bySchema = new HashMap<>();

  Publications(Connection connection, Choice choice) throws SQLException {
    this.choice = choice;
    serverVersion = Sql.majorVersion(connection);
    if (!choice.names().isEmpty()) {
      readPublications(connection);
      readRelations(connection);
      if (serverVersion >= 15) {
        readSchemas(connection);
      }
    }
  }

  static List<String> existing(Connection connection, List<String> names) throws SQLException {
    Object wanted = names.toArray(String[]::new);
    return Sql.strings(
        connection,
        "select pubname from pg_publication where pubname = any (?::text[]) order by 1",
        wanted);
  }

  boolean own() {
    return choice.own();
  }

  List<String> names() {
    return choice.names();
  }

  Collection<Publication> all() {
    return byOid.values();
  }

  List<String> missing() {
    return choice.names().stream()
        .filter(name -> byOid.values().stream().noneMatch(p -> p.name().equals(name)))
        .toList();
  }

  int serverVersion() {
    return serverVersion;
  }

  /** Returns the memberships of every relation that a publication names. */
  List<Membership> listed() {
    return byRelation.values().stream().flatMap(List::stream).toList();
  }

  List<Membership> naming(Relation relation) {
    return byRelation.getOrDefault(relation.oid(), List.of());
  }

  /** Returns the memberships of a relation itself and those that it has from above. */
  List<Membership> covering(Relation relation) {
    List<Membership> covering = new ArrayList<>();
    relation.lineage().forEach(oid -> covering.addAll(byRelation.getOrDefault(oid, List.of())));
    relation.schemas().forEach(oid -> covering.addAll(bySchema.getOrDefault(oid, List.of())));
    byOid.values().stream()
        .filter(Publication::allTables)
        .forEach(all -> covering.add(new Membership(all, all.oid(), null)));
    return covering;
  }

  boolean carriesChanges(Relation leaf) {
    List<Publication> covering = covering(leaf).stream().map(Membership::publication).toList();
    return covering.stream().anyMatch(Publication::updates)
        && covering.stream().anyMatch(Publication::deletes);
  }

  private void readPublications(Connection connection) throws SQLException {
    Object names = choice.names().toArray(String[]::new);
    Sql.list(
            connection,
            """
            select oid, pubname, xmin::text, puballtables, pubinsert, pubupdate, pubdelete,
                   pubtruncate, pubviaroot, to_jsonb(p) ->> 'pubgencols' = 's'
            from pg_publication p where pubname = any (?::text[])
            """,
            row ->
                new Publication(
                    row.getLong(1),
                    row.getString(2),
                    row.getString(3),
                    row.getBoolean(4),
                    row.getBoolean(5),
                    row.getBoolean(6),
                    row.getBoolean(7),
                    row.getBoolean(8),
                    row.getBoolean(9),
                    row.getBoolean(10)),
            names)
        .forEach(publication -> byOid.put(publication.oid(), publication));
  }

  private void readRelations(Connection connection) throws SQLException {
    String filterAndColumns =
        serverVersion < 15
            ? "false, '{}'::text[]"
            : """
            prqual is not null,
            array(select attname::text from pg_attribute
                  where prattrs is not null and attrelid = prrelid and attnum = any (prattrs))
            """;
    Sql.list(
            connection,
            """
            select prpubid, r.oid, c.oid, n.nspname, c.relname, rn.nspname, root.relname, %s
            from pg_publication_rel r
            join pg_class c on c.oid = prrelid
            join pg_namespace n on n.oid = c.relnamespace
            join pg_class root on root.oid = coalesce(pg_partition_root(c.oid)::oid, c.oid)
            join pg_namespace rn on rn.oid = root.relnamespace
            where prpubid = any (?::text::oid[])
            """
                .formatted(filterAndColumns),
            row ->
                Map.entry(
                    row.getLong(3),
                    new Membership(
                        publication(row.getLong(1)),
                        row.getLong(2),
                        new Listed(
                            row.getLong(3),
                            new TableName(row.getString(4), row.getString(5)),
                            new TableName(row.getString(6), row.getString(7)),
                            row.getBoolean(8),
                            strings(row.getArray(9))))),
            Sql.oids(byOid.keySet()))
        .forEach(member -> add(byRelation, member));
  }

  private void readSchemas(Connection connection) throws SQLException {
    Sql.list(
            connection,
            """
            select pnnspid, pnpubid, oid from pg_publication_namespace
            where pnpubid = any (?::text::oid[])
            """,
            row ->
                Map.entry(
                    row.getLong(1),
                    new Membership(publication(row.getLong(2)), row.getLong(3), null)),
            Sql.oids(byOid.keySet()))
        .forEach(member -> add(bySchema, member));
  }

  private Publication publication(long oid) {
    return Objects.requireNonNull(byOid.get(oid));
  }

  private static List<String> strings(Array array) throws SQLException {
    return List.of((String[]) array.getArray());
  }

  private static void add(Map<Long, List<Membership>> index, Map.Entry<Long, Membership> member) {
    index.computeIfAbsent(member.getKey(), oid -> new ArrayList<>()).add(member.getValue());
  }
}
