package dev.laketail.postgres;

import dev.laketail.core.Problem;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Source.Survey;
import dev.laketail.core.source.SourceTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Describes the selected tables and gathers every problem, changing nothing. */
final class Surveyor {
  private final Catalog catalog;
  private final PublicationChooser chooser;
  private final ServerChecks serverChecks;

  Surveyor(Connections connections, Catalog catalog, PublicationChooser chooser) {
    this.catalog = catalog;
    this.chooser = chooser;
    this.serverChecks = new ServerChecks(connections);
  }

  Survey survey(Connection connection, @Nullable String lakeId, Predicate<TableName> selected)
      throws SQLException {
    int version = Sql.majorVersion(connection);
    if (version < ServerChecks.OLDEST_VERSION) {
      return new Survey(List.of(), List.of(ServerChecks.tooOld(version)));
    }
    List<TableName> names = Catalog.names(connection).stream().filter(selected).toList();
    Publications publications =
        new Publications(connection, chooser.choose(connection, lakeId, names));
    ServerChecks.Facts facts = ServerChecks.Facts.read(connection, lakeId);
    List<Table> tables = new ArrayList<>();
    List<Problem> tableProblems = new ArrayList<>();
    for (Table table : catalog.tables(connection, names, publications).values()) {
      if (!publications.own() && table.memberships().isEmpty()) {
        continue;
      }
      if (table.root().logged()) {
        tables.add(table);
        tableProblems.addAll(TableChecks.check(table, facts));
      } else {
        tableProblems.add(TableChecks.notLogged(table.name(), table.root()));
      }
    }
    boolean exactCopies =
        tables.stream().anyMatch(t -> t.key().isEmpty() || !t.key().equals(t.identity()));
    List<Problem> problems = new ArrayList<>(serverChecks.check(facts, exactCopies));
    if (!publications.own()) {
      publications.missing().forEach(name -> problems.add(missing(name)));
    } else if (!publications.missing().isEmpty()
        && !PublicationChooser.mayPublish(connection, tables)) {
      problems.add(
          Problem.error(
                  null,
                  "The role %s cannot publish the tables, which takes CREATE on the database and owning each table."
                      .formatted(facts.role()),
                  "Have a superuser make the publications; laketail then uses them by itself.")
              .withSql(Publisher.script(tables, version)));
    }
    problems.addAll(tableProblems);
    return new Survey(tables.stream().map(Table::describe).toList(), problems);
  }

  List<SourceTable> describe(Connection connection, Predicate<TableName> wanted)
      throws SQLException {
    List<TableName> names = Catalog.names(connection).stream().filter(wanted).toList();
    return catalog.tables(connection, names).values().stream().map(Table::describe).toList();
  }

  static Problem missing(String publication) {
    return Problem.error(
        null,
        "The database has no publication named " + publication + ".",
        "Have it made, or correct the source's publication setting.");
  }
}
