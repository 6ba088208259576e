package dev.laketail.postgres;

import static java.util.stream.Collectors.joining;

import dev.laketail.core.Problem;
import dev.laketail.core.TableName;
import dev.laketail.postgres.Column.Generation;
import dev.laketail.postgres.Publications.Membership;
import dev.laketail.postgres.Publications.Publication;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Finds what keeps one table from being copied and followed exactly. */
final class TableChecks {
  private final Table table;
  private final TableName name;
  private final ServerChecks.Facts server;
  private final List<Problem> problems = new ArrayList<>();

  private TableChecks(Table table, ServerChecks.Facts server) {
    this.table = table;
    this.name = table.name();
    this.server = server;
  }

  static List<Problem> check(Table table, ServerChecks.Facts server) {
    TableChecks checks = new TableChecks(table, server);
    checks.checkAccess();
    checks.checkLogging();
    checks.checkMemberships();
    if (!table.publications().own()) {
      checks.checkOperations();
    } else if (table.publications().missing().isEmpty()) {
      checks.checkOwnership();
    }
    checks.checkIdentity();
    return checks.problems;
  }

  static Problem notLogged(TableName table, Relation relation) {
    return Problem.warning(
        table,
        "%s is left out, because an unlogged or foreign %s writes no log."
            .formatted(relation.name(), relation.name().equals(table) ? "table" : "partition"),
        "To follow an unlogged one, make it logged with ALTER TABLE ... SET LOGGED.");
  }

  private void checkAccess() {
    Relation.Access access = table.root().access();
    String role = Sql.quote(server.role());
    List<String> grants = new ArrayList<>();
    if (!access.useSchema()) {
      grants.add("GRANT USAGE ON SCHEMA %s TO %s;".formatted(Sql.quote(name.schema()), role));
    }
    if (!access.select()) {
      grants.add("GRANT SELECT ON %s TO %s;".formatted(Sql.quote(name), role));
    }
    if (!grants.isEmpty()) {
      problems.add(
          error(
                  "The role %s may not read %s.".formatted(server.role(), name),
                  "Grant it that, or exclude the table.")
              .withSql(String.join("\n", grants)));
    }
    if (access.filteredByPolicy()) {
      problems.add(
          error(
                  "Row-level security would hide rows of %s from the copy.".formatted(name),
                  "Let the role bypass it, or exclude the table.")
              .withSql("ALTER ROLE " + role + " BYPASSRLS;"));
    }
    if (table.columns().isEmpty()) {
      problems.add(error(name + " has no columns.", "Exclude the table."));
    }
  }

  private void checkLogging() {
    table.relations().stream()
        .filter(relation -> !relation.logged() && !relation.partitioned())
        .forEach(partition -> problems.add(notLogged(name, partition)));
    String uncomputable =
        table.columns().stream()
            .filter(column -> table.unlogged().contains(column.name()) && !column.computable())
            .map(Column::name)
            .collect(joining(", "));
    if (!uncomputable.isEmpty()) {
      problems.add(
          Problem.warning(
              name,
              "The log leaves out generated columns of %s (%s) that would run another role's code, so each row that is written has to be read again."
                  .formatted(name, uncomputable),
              "Give the functions, operators and types that they use to a superuser or to the role "
                  + server.role()
                  + "."));
    }
  }

  private void checkOwnership() {
    List<String> statements = new Publisher(table.publications().names()).place(table);
    if (!table.root().access().own() && !statements.isEmpty()) {
      problems.add(
          error(
                  "The role %s cannot publish %s, because it does not own it."
                      .formatted(server.role(), name),
                  "Have a superuser publish it, or exclude the table.")
              .withSql(String.join("\n", statements)));
    }
  }

  private void checkMemberships() {
    List<Membership> memberships = table.memberships();
    for (Membership member : memberships) {
      String publication = "The publication " + member.publication().name();
      if (member.listed() != null && member.listed().filtered()) {
        problems.add(
            error(
                "%s filters the rows of %s, so the log and a copy would disagree."
                    .formatted(publication, name),
                "Publish the table with no WHERE clause, or exclude it."));
      }
      String omitted =
          table.columns().stream()
              .filter(column -> column.generation() == Generation.NONE && !member.sends(column))
              .map(Column::name)
              .collect(joining(", "));
      if (!omitted.isEmpty()) {
        problems.add(
            error(
                "%s leaves out columns of %s (%s).".formatted(publication, name, omitted),
                "Publish the table with no column list, and exclude columns in laketail's settings."));
      }
    }
    if (table.columns().stream()
        .filter(column -> column.generation() == Generation.STORED && !table.publications().own())
        .anyMatch(c -> memberships.stream().map(m -> m.sends(c)).distinct().count() > 1)) {
      problems.add(
          error(
              "The publications disagree about the generated columns of " + name + ".",
              "Give them the same publish_generated_columns."));
    }
    if (table.publishedAsRoot()) {
      checkPublishedAsRoot();
    }
  }

  private void checkPublishedAsRoot() {
    String remedy = "Turn publish_via_partition_root off; laketail joins partitions by itself.";
    Relation root = table.root();
    // The log then describes a partition's old row by the identity of the root.
    Predicate<Relation> misdescribed =
        leaf ->
            table.logsChanges(leaf)
                && (root.logsWholeOldRow()
                    ? !leaf.logsWholeOldRow()
                    : root.loggedKey().isEmpty() || !root.loggedKey().equals(table.identity()));
    if (table.publications().covering(root).isEmpty()
        || table.leaves().stream().anyMatch(misdescribed)) {
      problems.add(
          error(
              "The partitions of %s are published through a parent that is not the root or has another replica identity."
                  .formatted(name),
              remedy));
    } else {
      problems.add(
          Problem.warning(
              name,
              "%s is published through its root, which hides a truncated partition, so any TRUNCATE, VACUUM FULL or CLUSTER has it read again."
                  .formatted(name),
              remedy));
    }
  }

  private void checkOperations() {
    for (Relation leaf : table.leaves()) {
      List<Publication> covering =
          table.publications().covering(leaf).stream().map(Membership::publication).toList();
      boolean updates = covering.stream().anyMatch(Publication::updates);
      if (covering.isEmpty()) {
        problems.add(
            error(
                "The partition %s of %s is not published.".formatted(leaf.name(), name),
                "Publish the whole table, or exclude it."));
      } else if (covering.stream().noneMatch(Publication::inserts)
          || covering.stream().noneMatch(Publication::truncates)
          || covering.stream().anyMatch(Publication::deletes) != updates) {
        problems.add(
            error(
                "The publication %s leaves out some operations on %s."
                    .formatted(covering.get(0).name(), leaf.name()),
                "Set its publish option to 'insert, update, delete, truncate', or to"
                    + " 'insert, truncate' for tables with no replica identity."));
      } else if (updates && !leaf.loggedKey().isEmpty() && !table.logsChanges(leaf)) {
        problems.add(
            error(
                    "The replica identity of %s does not name one row of %s in the log."
                        .formatted(leaf.name(), name),
                    "Log its whole old rows.")
                .withSql(identityFix(leaf, "FULL")));
      } else {
        continue;
      }
      return;
    }
  }

  private void checkIdentity() {
    List<Relation> insertOnly = table.leaves().stream().filter(l -> !table.logsChanges(l)).toList();
    if (insertOnly.isEmpty() || problems.stream().anyMatch(Problem::blocks)) {
      return;
    }
    String identity = table.root().immediateKey().isEmpty() ? "FULL" : "DEFAULT";
    String cause = "has no usable replica identity";
    String remedy = "Give it a primary key that is not deferrable, or a replica identity.";
    String sql =
        insertOnly.stream().map(leaf -> identityFix(leaf, identity)).collect(joining("\n"));
    if (!table.publications().own()
        && insertOnly.stream().allMatch(table::hasReplicaIdentity)
        && insertOnly.stream().noneMatch(table.publications()::carriesChanges)) {
      cause = "is published without updates and deletes";
      remedy = "Move it to a publication that has them.";
      sql = null;
    } else if (!table.unlogged().isEmpty()
        && table.publications().serverVersion() >= 18
        && identity.equals("FULL")) {
      remedy = "Give it a primary key; with an unpublished generated column, FULL is not enough.";
      sql = null;
    } else if (!table.key().equals(table.root().primaryKey()) && identity.equals("DEFAULT")) {
      sql = insertOnly.stream().map(leaf -> identityFix(leaf, "FULL")).collect(joining("\n"));
    }
    String message = name + " " + cause + ", so only its inserts and truncates are followed";
    problems.add(
        server.countsChanges()
            ? new Problem(
                Problem.Severity.WARNING,
                name,
                message + ", and an update or delete has it read again.",
                remedy,
                sql)
            : new Problem(
                Problem.Severity.ERROR,
                name,
                message + ", and with track_counts off an update or delete would go unnoticed.",
                remedy,
                sql));
  }

  private static String identityFix(Relation leaf, String identity) {
    return "ALTER TABLE %s REPLICA IDENTITY %s;".formatted(Sql.quote(leaf.name()), identity);
  }

  private Problem error(String message, String remedy) {
    return Problem.error(name, message, remedy);
  }
}
