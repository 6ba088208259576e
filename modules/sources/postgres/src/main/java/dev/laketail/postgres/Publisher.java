package dev.laketail.postgres;

import static java.util.stream.Collectors.joining;

import dev.laketail.core.TableName;
import dev.laketail.postgres.Publications.Choice;
import dev.laketail.postgres.Publications.Listed;
import dev.laketail.postgres.Publications.Membership;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the statements that put each table in the right one of a pair of publications. A table
 * whose updates are published must have a replica identity, or the application's updates fail.
 */
final class Publisher {
  private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);

  private final String full;
  private final String inserts;

  Publisher(List<String> pair) {
    full = pair.get(0);
    inserts = pair.get(1);
  }

  /** Returns the script with which a DBA publishes these tables for a role that cannot. */
  static String script(Collection<Table> tables, int serverVersion) {
    List<String> pair = Choice.pair(Publications.SHARED, false).names();
    Publisher publisher = new Publisher(pair);
    List<String> script = new ArrayList<>();
    pair.forEach(name -> script.add(publisher.create(name, serverVersion)));
    for (String name : pair) {
      List<TableName> members =
          tables.stream()
              .flatMap(table -> publisher.wanted(name, table).stream().map(Relation::name))
              .toList();
      if (!members.isEmpty()) {
        script.add(alter(name, "ADD", members));
      }
    }
    return String.join("\n", script);
  }

  /** Runs statements as one transaction, unless a lock or a privilege stands in their way. */
  static void attempt(Connection connection, List<String> statements) throws SQLException {
    if (statements.isEmpty()) {
      return;
    }
    try {
      Sql.execute(connection, String.join("\n", statements));
    } catch (SQLException e) {
      if (!List.of(
              Failures.LOCK_TIMEOUT,
              Failures.DEADLOCK,
              Failures.NO_PRIVILEGE,
              Failures.NO_SUCH_OBJECT,
              Failures.NO_SUCH_TABLE)
          .contains(Failures.state(e))) {
        throw e;
      }
      LOG.warn("Could not run {} PostgreSQL answered: {}.", statements.get(0), Failures.said(e));
    }
  }

  String create(String name, int serverVersion) {
    return "CREATE PUBLICATION %s WITH (%s);"
        .formatted(Sql.quote(name), options(name, serverVersion));
  }

  /** Returns the statements that set options which an edit or an upgrade to 18 has left wrong. */
  List<String> restore(Publications publications) {
    int version = publications.serverVersion();
    return publications.all().stream()
        .filter(
            p ->
                !p.inserts()
                    || !p.truncates()
                    || p.updates() != p.name().equals(full)
                    || p.deletes() != p.updates()
                    || p.viaRoot()
                    || (version >= 18 && !p.storedColumns()))
        .map(
            p ->
                "ALTER PUBLICATION %s SET (%s, publish_via_partition_root = false);"
                    .formatted(Sql.quote(p.name()), options(p.name(), version)))
        .toList();
  }

  /** Returns the statements that publish a table as it is now; none if it is in place. */
  List<String> place(Table table) {
    List<String> statements = new ArrayList<>();
    for (String name : List.of(full, inserts)) {
      List<Relation> wanted = wanted(name, table);
      List<Relation> present = present(name, table);
      alter(name, "DROP", without(present, wanted), statements);
      alter(name, "ADD", without(wanted, present), statements);
    }
    return statements;
  }

  /** Returns the statements that keep updates working on a table that is not followed now. */
  List<String> protect(Table table) {
    List<String> statements = new ArrayList<>();
    alter(full, "DROP", without(present(full, table), wanted(full, table)), statements);
    return statements;
  }

  /** Returns the statements that stop publishing all but these tables. */
  static List<String> retain(Publications publications, Collection<TableName> tables) {
    List<String> statements = new ArrayList<>();
    for (Membership member : publications.listed()) {
      Listed listed = Objects.requireNonNull(member.listed());
      if (!tables.contains(listed.root())) {
        statements.add(alter(member.publication().name(), "DROP", List.of(listed.name())));
      }
    }
    return statements;
  }

  private String options(String name, int serverVersion) {
    return (name.equals(full)
            ? "publish = 'insert, update, delete, truncate'"
            : "publish = 'insert, truncate'")
        + (serverVersion >= 18 ? ", publish_generated_columns = stored" : "");
  }

  private List<Relation> wanted(String publication, Table table) {
    Relation root = table.root();
    if (!root.logged()) {
      return List.of();
    }
    List<Relation> capable = table.leaves().stream().filter(table::logsChanges).toList();
    // Publishing a root publishes its future partitions, which inherit a key but no other identity.
    boolean asWhole =
        capable.size() == table.leaves().size()
            && (!root.partitioned()
                || (!root.immediateKey().isEmpty() && root.immediateKey().equals(table.key())));
    if (publication.equals(full)) {
      return asWhole ? List.of(root) : capable;
    }
    return asWhole ? List.of() : List.of(root);
  }

  private static List<Relation> present(String publication, Table table) {
    return table.relations().stream()
        .filter(
            relation ->
                table.publications().naming(relation).stream()
                    .anyMatch(member -> member.publication().name().equals(publication)))
        .toList();
  }

  private static List<TableName> without(List<Relation> relations, List<Relation> others) {
    List<TableName> names = new ArrayList<>(relations.stream().map(Relation::name).toList());
    others.forEach(other -> names.remove(other.name()));
    return names;
  }

  private static void alter(String name, String verb, List<TableName> tables, List<String> into) {
    if (!tables.isEmpty()) {
      into.add(alter(name, verb, tables));
    }
  }

  private static String alter(String publication, String verb, List<TableName> tables) {
    return "ALTER PUBLICATION %s %s TABLE %s;"
        .formatted(
            Sql.quote(publication),
            verb,
            tables.stream().map(table -> "ONLY " + Sql.quote(table)).collect(joining(", ")));
  }
}
