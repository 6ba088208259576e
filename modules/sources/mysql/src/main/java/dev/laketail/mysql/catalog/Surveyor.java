package dev.laketail.mysql.catalog;

import dev.laketail.core.Problem;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Source;
import dev.laketail.core.source.SourceTable;
import dev.laketail.mysql.client.ServerChecks;
import dev.laketail.mysql.client.Session;
import dev.laketail.mysql.client.Sessions;
import dev.laketail.mysql.client.Sql;
import dev.laketail.mysql.value.Codecs;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the selected tables, and what is wrong with each. */
public final class Surveyor {
  private final Sessions sessions;
  private final HelperTables helpers = new HelperTables();
  private volatile Names names = new Names(false);

  public Surveyor(Sessions sessions) {
    this.sessions = sessions;
  }

  /** Whether a table is in the URL's database. */
  public boolean isInDefaultSchema(TableName table) {
    String database = sessions.settings().database();
    return database != null && names.fold(database).equals(names.fold(table.schema()));
  }

  public List<SourceTable> describe(Predicate<TableName> wanted) {
    return sessions.call(
        session ->
            Catalog.readWithoutCascades(session, list(session).stream().filter(wanted).toList())
                .values()
                .stream()
                .map(this::describe)
                .toList());
  }

  public SourceTable describe(Table table) {
    return table.describe(isInDefaultSchema(table.name()));
  }

  public Source.Survey survey(Predicate<TableName> selected) {
    List<Problem> problems = new ArrayList<>(ServerChecks.of(sessions));
    boolean usable = problems.stream().noneMatch(Problem::blocks);
    return sessions.call(
        session -> {
          Predicate<String> logged = usable ? loggedDatabases(session) : any -> true;
          if (usable) {
            ServerChecks.ofFilters(session).ifPresent(problems::add);
          }
          List<SourceTable> tables = new ArrayList<>();
          List<TableName> found = helpers.without(list(session)).stream().filter(selected).toList();
          for (Table table : Catalog.read(session, found).values()) {
            if (table.keepsLoggedRows()) {
              tables.add(describe(table));
              check(session, table, logged, problems);
            } else {
              problems.add(leftOut(table));
            }
          }
          return new Source.Survey(tables, problems);
        });
  }

  /** Says why a table cannot be followed, and what to do, or returns null if it can. */
  public @Nullable String obstacle(Table table) {
    if (!table.keepsLoggedRows()) {
      return leftOut(table).describe();
    }
    List<Problem> problems = new ArrayList<>();
    return sessions
        .call(
            session -> {
              check(session, table, loggedDatabases(session), problems);
              return problems.stream().filter(Problem::blocks).map(Problem::describe).findFirst();
            })
        .orElse(null);
  }

  private static Problem leftOut(Table table) {
    return Problem.warning(
        table.name(),
        "%s is left out: the binlog does not tell the rows of a %s table."
            .formatted(table.name(), table.engine()),
        "Give it the InnoDB engine, or name it in source.exclude.");
  }

  private List<TableName> list(Session session) {
    names = Names.of(session);
    return Catalog.names(session);
  }

  private static void check(
      Session session, Table table, Predicate<String> logged, List<Problem> problems) {
    TableName name = table.name();
    Signature signature = table.signature();
    if (!table.readable()) {
      problems.add(
          Problem.error(
                  name,
                  "This user may not read all of " + name + ".",
                  "Grant it SELECT on the table.")
              .withSql(grant(session, name)));
    }
    if (!logged.test(name.schema())) {
      problems.add(
          Problem.error(
              name,
              "The server keeps the changes of " + name + " out of its binlog.",
              "Change binlog-do-db or binlog-ignore-db and restart it, or name the table in source.exclude."));
    }
    for (Column column : signature.columns()) {
      String obstacle = Codecs.obstacle(column.type());
      if (obstacle != null) {
        problems.add(
            Problem.warning(
                name,
                "The column %s of %s cannot be read from the binlog: %s."
                    .formatted(column.name(), name, obstacle),
                "Leave it out with `exclude`, or the table is not copied."));
      }
      if (column.computed().equals("ROW END")
          && !column.type().declared().startsWith("timestamp")) {
        problems.add(
            Problem.error(
                name,
                name
                    + " is versioned by transaction ids, so the server logs its changes as statements.",
                "Version it by timestamps, or name it in source.exclude."));
      }
    }
    signature.cascades().stream()
        .filter(
            cascade -> cascade.through() == null && cascade.columns().isEmpty() && table.readable())
        .map(Cascade::ancestor)
        .distinct()
        .forEach(
            parent ->
                problems.add(
                    Problem.warning(
                            name,
                            "This user may not read %s, so each change of it that may cascade has all of %s read again."
                                .formatted(parent, name),
                            "Grant it SELECT on the parent.")
                        .withSql(grant(session, parent))));
  }

  private static String grant(Session session, TableName table) {
    return "GRANT SELECT ON %s TO %s;".formatted(Sql.name(table), ServerChecks.grantee(session));
  }

  private static Predicate<String> loggedDatabases(Session session) {
    return ServerChecks.loggedDatabases(session, Names.of(session).ignoreCase());
  }
}
