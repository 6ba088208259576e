package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.testkit.MySqlVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the binlog cannot tell pauses one table, at rows that the source once had. */
class MySqlPausesTest extends OnEachBinlog {
  private static final String ROWS =
      "; INSERT INTO %s (id, a, b) VALUES (1, 'first', 3), (12, 'second', 4)";
  private static final String PLAIN =
      "CREATE TABLE %s (id int PRIMARY KEY, a varchar(9), b int)" + ROWS;
  private static final String LABELLED = PLAIN.replace("varchar(9)", "enum('first', 'second')");
  private static final String PARTITIONED =
      """
      CREATE TABLE %s (id int PRIMARY KEY, a varchar(9), b int) PARTITION BY RANGE (id)
        (PARTITION low VALUES LESS THAN (10), PARTITION high VALUES LESS THAN (100))"""
          + ROWS;
  private static final String CHILD =
      """
      CREATE TABLE %s_up (id int PRIMARY KEY, v int); INSERT INTO %s_up VALUES (3, 0), (4, 0), (5, 0), (50, 0);
      CREATE TABLE %s (id int PRIMARY KEY, a varchar(9), b int, FOREIGN KEY (b) REFERENCES %s_up (id) ON ?)"""
          + ROWS;
  private static final String CASCADING = CHILD.replace("?", "DELETE CASCADE ON UPDATE CASCADE");

  /** In the statements, %s is the table. Those whose names go on from it are not followed. */
  private record Case(String table, String setup, String change, String cause) {
    static Case harmless(String table, String setup, String change) {
      return new Case(table, setup, change, "");
    }

    String sql(String statements) {
      return statements.replace("%s", table);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyTheChangedTablePauses(boolean running) {
    List<Case> cases = new ArrayList<>(changesOfColumns());
    cases.addAll(unloggedChanges());
    shop.sql(PLAIN.replace("%s", "bystander"));
    create(cases);
    List<String> before = shop.rows("silver.bystander");

    change(cases, running);
    shop.sql("DELETE FROM bystander WHERE id = 1");
    shop.runOnce();

    shop.assertMirrored("bystander");
    assertThat(cases)
        .allSatisfy(
            each -> {
              shop.assertPaused(each.table(), each.cause());
              assertThat(shop.rows("silver." + each.table())).as(each.table()).isEqualTo(before);
            });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void upkeepPausesNothingAndAddsNoVersion(boolean running) {
    List<Case> cases = upkeep();
    create(cases);
    cases.forEach(each -> shop.sql(each.sql("INSERT INTO %s (id, b) VALUES (20, 4)")));

    change(cases, running);
    shop.runOnce();

    assertThat(cases)
        .allSatisfy(
            each -> {
              shop.assertMirrored(each.table());
              assertThat(shop.rows("gold." + each.table() + "_history", "_is_current"))
                  .containsOnly("true");
            });
  }

  @Test
  void oldEventsKeepTheirColumnsAndANewNameCopiesTheTableAfresh() {
    shop.sql("CREATE TABLE spans (id int PRIMARY KEY, lo int, hi int)");
    shop.runOnce();
    shop.sql(
        "INSERT INTO spans (id, lo, hi) VALUES (1, 10, 99)",
        "ALTER TABLE spans MODIFY hi int AFTER id",
        "INSERT INTO spans (id, lo, hi) VALUES (2, 10, 99)",
        "ALTER TABLE spans MODIFY hi int AFTER lo",
        "INSERT INTO spans (id, lo, hi) VALUES (3, 10, 99)");
    shop.runOnce();

    shop.assertPaused("spans", "spans");
    assertThat(shop.rows("silver.spans")).containsExactly("1|10|99");
    assertThat(shop.rowsWhere("bronze.spans", "_op = 'c'", "lo", "hi")).containsOnly("10|99");

    shop.settings("tables: {spans: {as: spans_2}}");
    shop.runOnce();
    shop.sql("UPDATE spans SET lo = 11");
    shop.runOnce();
    shop.assertMirroredAs("spans", "spans_2");
  }

  @Test
  void aStatementPausesTheTablesThatItReachesWithoutNamingThem() {
    List<Case> cases =
        List.of(
            new Case(
                "triggered",
                PLAIN
                    + "; CREATE TABLE %s_in (n int); CREATE TRIGGER %s AFTER INSERT ON %s_in FOR EACH ROW UPDATE %s SET b = 0",
                "INSERT INTO %s_in VALUES (1)",
                "statement"),
            new Case(
                "viewed",
                PLAIN + "; CREATE VIEW %s_view AS SELECT * FROM %s",
                "UPDATE %s_view SET b = 0",
                "statement"),
            new Case(
                "called",
                PLAIN
                    + "; CREATE FUNCTION %s_zero() RETURNS int DETERMINISTIC BEGIN UPDATE %s SET b = 0; RETURN 1; END",
                "DO %s_zero()",
                "statement"));
    for (Case each : cases) {
      shop.sql(each.sql(each.setup()));
      shop.settings("source: {include: [" + each.table() + "]}");
      shop.runOnce();
      shop.sql("SET binlog_format = STATEMENT", each.sql(each.change()));
      shop.runOnce();

      shop.assertPaused(each.table(), each.cause());
      assertThat(shop.rows("silver." + each.table(), "b")).containsExactly("3", "4");
    }
  }

  @Test
  void aStatementWithAliasesPausesNoOtherTable() {
    Stream.of("parts", "bins", "bystander").forEach(table -> shop.sql(PLAIN.replace("%s", table)));
    shop.runOnce();
    shop.sql("SET binlog_format = STATEMENT", "DELETE p, b FROM parts p JOIN bins b USING (id)");
    shop.runOnce();

    shop.assertPaused("parts", "statement");
    shop.assertPaused("bins", "statement");
    shop.assertMirrored("bystander");
  }

  private List<Case> changesOfColumns() {
    String lax = "SET sql_mode = ''; ";
    return List.of(
        new Case("added", PLAIN, "ALTER TABLE %s ADD tier char(3) DEFAULT 'tin'", "column"),
        new Case("reordered", PLAIN, "ALTER TABLE %s MODIFY b int AFTER id", "column"),
        new Case("widened", PLAIN, "ALTER TABLE %s MODIFY b bigint", "column"),
        new Case("signless", PLAIN, "ALTER TABLE %s MODIFY b int unsigned", "column"),
        new Case("renamed", PLAIN, "ALTER TABLE %s RENAME COLUMN a TO c", "column"),
        new Case("readded", PLAIN, "ALTER TABLE %s DROP b, ADD b int", "column"),
        new Case("rekeyed", PLAIN, "ALTER TABLE %s DROP PRIMARY KEY, ADD PRIMARY KEY (b)", "key"),
        new Case(
            "relabelled",
            LABELLED,
            "ALTER TABLE %s MODIFY a enum('new', 'first', 'second')",
            "column"),
        new Case("narrowed", PLAIN, lax + "ALTER TABLE %s MODIFY a varchar(2)", "column"),
        new Case(
            "clipped",
            PLAIN,
            lax + "ALTER TABLE %s MODIFY a varchar(2); ALTER TABLE %s MODIFY a varchar(9)",
            "column"));
  }

  private List<Case> unloggedChanges() {
    String statement = "SET binlog_format = STATEMENT; ";
    String file = "'" + shop.folder().resolve("rows.tsv") + "'";
    List<Case> cases =
        new ArrayList<>(
            List.of(
                new Case(
                    "remade",
                    PLAIN,
                    "DROP TABLE %s; " + PLAIN.replace("first", "other"),
                    "dropped"),
                new Case(
                    "swapped",
                    PLAIN,
                    "CREATE TABLE %s_new LIKE %s; RENAME TABLE %s TO %s_old, %s_new TO %s; DROP TABLE %s_old",
                    "renamed"),
                new Case(
                    "away",
                    PLAIN,
                    "ALTER TABLE %s RENAME %s_away; DELETE FROM %s_away; ALTER TABLE %s_away RENAME TO %s",
                    "renamed"),
                new Case(
                    "emptied", PARTITIONED, "ALTER TABLE %s TRUNCATE PARTITION low", "partition"),
                new Case("pruned", PARTITIONED, "ALTER TABLE %s DROP PARTITION low", "partition"),
                new Case(
                    "traded",
                    PLAIN
                        + "; CREATE TABLE %s_parts LIKE %s; ALTER TABLE %s_parts PARTITION BY HASH (id) PARTITIONS 1",
                    "ALTER TABLE %s_parts EXCHANGE PARTITION p0 WITH TABLE %s",
                    "partition"),
                new Case("stated", PLAIN, statement + "UPDATE %s SET b = 0", "statement"),
                new Case(
                    "joined",
                    PLAIN + "; " + PLAIN.replace("%s", "%s_other"),
                    statement + "BEGIN; UPDATE %s_other o JOIN %s t USING (id) SET t.b = 0; COMMIT",
                    "statement"),
                new Case(
                    "loaded",
                    PLAIN,
                    statement
                        + "SELECT 7, 'x', 7 INTO OUTFILE "
                        + file
                        + "; LOAD DATA INFILE "
                        + file
                        + " INTO TABLE %s",
                    "statement"),
                new Case(
                    "minimal",
                    PLAIN.replace("b int", "b int DEFAULT 8"),
                    "SET binlog_row_image = MINIMAL; INSERT INTO %s (id) VALUES (2)",
                    "binlog_row_image")));
    if (engine.isMariaDb()) {
      cases.add(
          new Case(
              "replaced",
              PLAIN,
              PLAIN.replace("CREATE", "CREATE OR REPLACE").replace("first", "other"),
              "replaced"));
      cases.add(
          new Case("deduplicated", PLAIN, "ALTER IGNORE TABLE %s ADD CHECK (b > 3)", "IGNORE"));
    }
    if (!logsCascades()) {
      cases.addAll(cascades());
    }
    return cases;
  }

  private static List<Case> cascades() {
    String top =
        "; CREATE TABLE %s_top (id int PRIMARY KEY); INSERT INTO %s_top VALUES (0), (1); UPDATE %s_up SET v = id = 3;"
            + " ALTER TABLE %s_up ADD FOREIGN KEY (v) REFERENCES %s_top (id) ON DELETE CASCADE";
    return List.of(
        new Case("orphaned", CASCADING, "DELETE FROM %s_up WHERE id = 3", "foreign key"),
        new Case("dragged", CASCADING, "UPDATE %s_up SET id = 6 WHERE id = 3", "foreign key"),
        new Case(
            "nulled",
            CHILD.replace("?", "DELETE SET NULL"),
            "DELETE FROM %s_up WHERE id = 3",
            "foreign key"),
        new Case("grandchild", CASCADING + top, "DELETE FROM %s_top WHERE id = 1", "foreign key"),
        new Case(
            "adopted",
            PLAIN + "; CREATE TABLE %s_up (id int PRIMARY KEY); INSERT INTO %s_up VALUES (3), (4)",
            "ALTER TABLE %s ADD CONSTRAINT %s FOREIGN KEY (b) REFERENCES %s_up (id) ON DELETE CASCADE;"
                + " DELETE FROM %s_up WHERE id = 3; ALTER TABLE %s DROP FOREIGN KEY %s",
            "foreign key"));
  }

  private List<Case> upkeep() {
    return List.of(
        Case.harmless(
            "indexed",
            PLAIN,
            "CREATE INDEX i ON %s (a); ALTER TABLE %s ADD INDEX j (b), RENAME INDEX i TO k; DROP INDEX j ON %s"),
        Case.harmless(
            "tidied",
            PLAIN,
            "OPTIMIZE TABLE %s; ANALYZE TABLE %s; ALTER TABLE %s ENGINE = InnoDB; ALTER TABLE %s FORCE; FLUSH TABLES %s"),
        Case.harmless(
            "described",
            PLAIN,
            "ALTER TABLE %s COMMENT 'DROP b'; ALTER TABLE %s ALTER a SET DEFAULT 'x'; ALTER TABLE %s AUTO_INCREMENT = 9"),
        Case.harmless("commented", PLAIN, "ALTER TABLE %s MODIFY b int DEFAULT 5 COMMENT 'pieces'"),
        Case.harmless(
            "lengthened",
            PLAIN,
            "ALTER TABLE %s MODIFY a varchar(300); INSERT INTO %s VALUES (2, repeat('é', 300), 0)"),
        Case.harmless(
            "labelled",
            LABELLED,
            "ALTER TABLE %s MODIFY a enum('first', 'second', 'third'); INSERT INTO %s VALUES (2, 'third', 0)"),
        Case.harmless(
            "extended",
            PARTITIONED,
            "ALTER TABLE %s ADD PARTITION (PARTITION more VALUES LESS THAN (200)); INSERT INTO %s VALUES (150, '', 0)"),
        Case.harmless(
            "mentioned",
            PLAIN,
            "CREATE TABLE %s_copy LIKE %s; ALTER TABLE %s_copy ADD %s int, ADD FOREIGN KEY (b) REFERENCES %s (id);"
                + " DROP TABLE %s_copy; CREATE VIEW %s_view AS SELECT * FROM %s;"
                + " CREATE TRIGGER %s BEFORE INSERT ON %s FOR EACH ROW SET new.a = 'set'"),
        Case.harmless(
            "unchecked", CASCADING, "SET foreign_key_checks = 0; DELETE FROM %s_up WHERE id = 3"),
        Case.harmless(
            "undisturbed", CASCADING, "UPDATE %s_up SET v = 1; INSERT INTO %s_up VALUES (6, 0)"),
        Case.harmless(
            "restricted", CHILD.replace("?", "DELETE RESTRICT"), "DELETE FROM %s_up WHERE id = 5"));
  }

  private boolean logsCascades() {
    return engine.version() == MySqlVersion.MYSQL_9;
  }

  private void create(List<Case> cases) {
    cases.forEach(each -> shop.sql(each.sql(each.setup())));
    shop.settings("source: {exclude: ['%s.*_*']}".formatted(shop.database().name()));
    shop.runOnce();
  }

  /** Makes each change and then one more row, with a run going or not. */
  private void change(List<Case> cases, boolean running) {
    if (running) {
      shop.start();
    }
    for (Case each : cases) {
      shop.sql(each.sql(each.change()));
      shop.sql(each.sql("INSERT INTO %s (id, b) VALUES (50, 50)"));
    }
    if (running) {
      shop.stop();
    }
  }
}
