package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.testkit.Engine;
import dev.laketail.testkit.MySqlVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** What the binlog cannot tell is repaired, and what it can costs no repair. */
@ParameterizedClass(name = "{0}")
@MethodSource("dev.laketail.testkit.Engine$MySql#stock")
class MySqlGapsTest {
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

  @Parameter Engine.MySql engine;
  @AutoClose Scenario shop;

  @BeforeEach
  void createScenario() {
    shop = new Scenario(engine.shared());
  }

  /** In the statements, %s is the table. Those whose names go on from it are not followed. */
  private record Case(String table, String setup, String change, String cause) {
    static Case harmless(String table, String setup, String change) {
      return new Case(table, setup, change, "");
    }

    String sql(String statements) {
      return statements.replace("%s", table);
    }
  }

  @Test
  void whatTheLogLacksIsRepaired() {
    List<Case> cases = new ArrayList<>(changesOfValues());
    cases.addAll(unloggedChanges());
    create(cases);

    change(cases);
    shop.runOnce();

    assertThat(cases).allSatisfy(each -> shop.assertRepaired(each.table(), each.cause()));
  }

  @Test
  void whatBringsNoValuesCostsNoRepairAndAddsNoVersion() {
    List<Case> cases = new ArrayList<>(changesOfColumns());
    cases.addAll(upkeep());
    create(cases);
    cases.forEach(each -> shop.sql(each.sql("INSERT INTO %s (id, b) VALUES (20, 4)")));

    change(cases);
    shop.runOnce();

    assertThat(cases)
        .allSatisfy(
            each -> {
              assertThat(shop.status(each.table()).gap()).as(each.table()).isNull();
              shop.assertMirrored(each.table());
              assertThat(shop.rows("gold." + each.table() + "_history", "_is_current"))
                  .containsOnly("true");
            });
  }

  @Test
  void everyEventOfABacklogKeepsItsColumnsAndLabels() {
    shop.sql("CREATE TABLE spans (id int PRIMARY KEY, lo int, hi int, e enum('z', 'a,b'))");
    shop.runOnce();
    String insert = "INSERT INTO spans (id, lo, hi, e) VALUES (%d, 10, 99, 'a,b')";
    shop.sql(
        insert.formatted(1),
        "ALTER TABLE spans MODIFY hi int AFTER id",
        insert.formatted(2),
        "ALTER TABLE spans MODIFY e enum('new', 'z', 'a,b')",
        insert.formatted(3),
        "ALTER TABLE spans MODIFY hi int AFTER lo, MODIFY e enum('a,b', 'z')",
        insert.formatted(4));
    shop.runOnce();

    shop.assertMirrored("spans");
    assertThat(
            shop.rowsWhere("bronze.spans", "_op = 'c' AND _origin = 'log'", "id", "lo", "hi", "e"))
        .containsExactly("1|10|99|a,b", "2|10|99|a,b", "3|10|99|~", "4|10|99|a,b");
  }

  @Test
  void aCutOverContinuesTheTableAndItsHistory() {
    shop.sql("CREATE TABLE parts (id int PRIMARY KEY, v int); INSERT INTO parts VALUES (1, 1)");
    shop.runOnce();
    shop.sql(
        "CREATE TABLE _parts_ghc (hint text); CREATE TABLE _parts_gho LIKE parts",
        "ALTER TABLE _parts_gho ADD w int DEFAULT 7 AFTER id",
        "INSERT INTO _parts_gho (id, v) SELECT id, v FROM parts");
    shop.runOnce();
    shop.sql(
        "RENAME TABLE parts TO _parts_del, _parts_gho TO parts",
        "INSERT INTO parts VALUES (2, 0, 0); UPDATE parts SET w = 8, v = 2 WHERE id = 2");
    shop.runOnce();
    assertThat(shop.rows("silver.parts")).containsExactly("1|1", "2|2");
    shop.approve("parts");

    assertThat(shop.status().tables()).hasSize(1);
    assertThat(shop.history("parts", "id", "v", "w"))
        .containsExactly("1|1|~ closed", "1|1|7 open", "2|0|0 closed", "2|2|8 open");
  }

  @Test
  void noAlterPutsAnExcludedValueInTheLake() throws Exception {
    List<String> tables = List.of("swapped", "unlogged", "ghosted");
    tables.forEach(
        table -> shop.sql("CREATE TABLE " + table + " (id int PRIMARY KEY, note text, card text)"));
    shop.settings(
        "tables: {swapped: {exclude: [card]}, unlogged: {exclude: [card]}, ghosted: {exclude: [card]}}");
    shop.runOnce();
    shop.sql(
        "ALTER TABLE swapped CHANGE card note text AFTER id, CHANGE note card text",
        "INSERT INTO swapped VALUES (1, 'top-secret', 'plain')",
        "SET sql_log_bin = 0; ALTER TABLE unlogged MODIFY card text AFTER id; SET sql_log_bin = 1",
        "INSERT INTO unlogged VALUES (1, 'top-secret', 'plain')",
        "CREATE TABLE _ghosted_gho LIKE ghosted; ALTER TABLE _ghosted_gho RENAME COLUMN card TO pan",
        "RENAME TABLE ghosted TO _ghosted_del, _ghosted_gho TO ghosted",
        "INSERT INTO ghosted VALUES (1, 'plain', 'top-secret')");
    shop.runOnce();

    assertThat(FileSearch.filesWith("top-secret", shop.folder())).isEmpty();
    // One column is excluded for what it was, and the other for its new name.
    assertThat(shop.rows("silver.swapped")).containsExactly("1|~");
    assertThat(shop.rows("silver.unlogged")).containsExactly("1|plain");
    assertThat(shop.rows("silver.ghosted")).containsExactly("1|plain");
  }

  @Test
  void aStatementIsAGapInTheTablesThatItReachesWithoutNamingThem() {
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

      shop.assertRepaired(each.table(), each.cause());
      assertThat(shop.rows("silver." + each.table(), "b")).containsOnly("0");
    }
  }

  @Test
  void aStatementWithAliasesIsAGapInNoOtherTable() {
    Stream.of("parts", "bins", "bystander").forEach(table -> shop.sql(PLAIN.replace("%s", table)));
    shop.runOnce();
    shop.sql("SET binlog_format = STATEMENT", "DELETE p, b FROM parts p JOIN bins b USING (id)");
    shop.runOnce();

    shop.assertRepaired("parts", "statement");
    shop.assertRepaired("bins", "statement");
    assertThat(shop.status("bystander").gap()).isNull();
  }

  private static List<Case> changesOfColumns() {
    return List.of(
        Case.harmless("grown", PLAIN, "ALTER TABLE %s ADD c text; ALTER TABLE %s ADD d int"),
        Case.harmless(
            "reordered",
            PLAIN,
            "ALTER TABLE %s MODIFY id int AFTER b; ALTER TABLE %s MODIFY id int FIRST"),
        Case.harmless("widened", PLAIN, "ALTER TABLE %s MODIFY b bigint"),
        Case.harmless("renamed", PLAIN, "ALTER TABLE %s RENAME COLUMN a TO c"));
  }

  private static List<Case> changesOfValues() {
    String lax = "SET sql_mode = ''; ";
    return List.of(
        new Case("added", PLAIN, "ALTER TABLE %s ADD tier char(3) DEFAULT 'tin'", "column"),
        new Case("signless", PLAIN, "ALTER TABLE %s MODIFY b int unsigned", "column"),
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
                new Case("remade", PLAIN, "DROP TABLE %s; " + PLAIN.replace("first", "other"), ""),
                new Case(
                    "swapped",
                    PLAIN,
                    "CREATE TABLE %s_new LIKE %s; RENAME TABLE %s TO %s_old, %s_new TO %s; DROP TABLE %s_old",
                    "name"),
                new Case(
                    "away",
                    PLAIN,
                    "ALTER TABLE %s RENAME %s_away; DELETE FROM %s_away; ALTER TABLE %s_away RENAME TO %s",
                    "name"),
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
              "created"));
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
    shop.settings(
        "schema_changes: apply\nsource: {exclude: ['%s.*_*']}".formatted(shop.database().name()));
    shop.runOnce();
  }

  /** Makes each change and then one more row, as a backlog on MariaDB and live on MySQL. */
  private void change(List<Case> cases) {
    boolean running = !engine.isMariaDb();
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
