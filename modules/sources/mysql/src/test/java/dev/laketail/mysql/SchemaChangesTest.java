package dev.laketail.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laketail.core.LaketailException;
import dev.laketail.core.Stamp;
import dev.laketail.core.ValueType;
import dev.laketail.core.source.RowSink;
import dev.laketail.core.source.Source.Rejoined;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.mysql.client.OnEachVersion;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SchemaChangesTest extends OnEachVersion {
  private Recorder recorder;

  @BeforeEach
  void followTable() {
    database.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, a INT, b VARCHAR(9))",
        "INSERT INTO t VALUES (1, 1, 'x')");
    recorder = closing(new Recorder(database, "t"));
  }

  @Test
  void whatBringsNoValuesCostsNoGapEvenInABacklog() {
    assertThat(
            after(
                "ALTER TABLE t ADD c INT UNSIGNED FIRST",
                "INSERT INTO t VALUES (4000000000, 2, 3, 'y')",
                "ALTER TABLE t MODIFY c BIGINT UNSIGNED COMMENT 'wider', RENAME COLUMN a TO z",
                "ALTER TABLE t MODIFY b VARCHAR(300) AFTER c, MODIFY z BIGINT",
                "ALTER TABLE t DROP c, ADD c TEXT, ADD INDEX (z)",
                "INSERT INTO t VALUES ('y', 3, 5000000000, 'é')"))
        .containsExactly(
            "t has c (new), id, a, b key [id]",
            "t INSERT {c=4000000000, id=2, a=3, b=y}",
            "t has c, id, z (was a), b key [id]",
            "t has c, b, id, z key [id]",
            "t has b, id, z, c (new) key [id]",
            "t INSERT {b=y, id=3, z=5000000000, c=é}");
  }

  @Test
  void whatMayBringValuesIsAGapEachTime() {
    for (String sql :
        List.of(
            "ALTER TABLE t ADD c INT DEFAULT 7",
            "ALTER TABLE t ADD d INT NOT NULL",
            "ALTER TABLE t ADD e INT AS (a + 1)",
            "ALTER TABLE t MODIFY c TINYINT",
            "ALTER TABLE t CONVERT TO CHARACTER SET latin1",
            "SET sql_mode = ''; ALTER TABLE t MODIFY c TINYINT NOT NULL",
            "ALTER TABLE t PARTITION BY HASH (id) PARTITIONS 2; ALTER TABLE t TRUNCATE PARTITION p0",
            "SET binlog_format = 'STATEMENT'; UPDATE t SET a = 2")) {
      assertThat(after(sql)).as(sql).last().isEqualTo("t UNLOGGED");
    }
  }

  @Test
  void aMinimalInsertComesWithItsDefaultsUnsentAndNamesItsRow() {
    assertThat(after("SET binlog_row_image = 'MINIMAL'", "INSERT INTO t (id, a) VALUES (2, 3)"))
        .containsExactly("t cascaded {id=2}", "t INSERT {id=2, a=3, b=?}");
  }

  @Test
  void labelsThatHaveChangedAgainAreNeverGuessed() {
    assertThat(
            after(
                "ALTER TABLE t ADD e ENUM('p', 'q')",
                "INSERT INTO t (id, e) VALUES (2, NULL)",
                "INSERT INTO t (id, e) VALUES (3, 'q')",
                "ALTER TABLE t MODIFY e ENUM('q', 'p')",
                "INSERT INTO t (id, e) VALUES (4, 'q')"))
        .containsExactly(
            "t has id, a, b, e (new) key [id]",
            "t INSERT {id=2, a=null, b=null, e=null}",
            "t UNLOGGED",
            "t INSERT {id=3, a=null, b=null, e=?}",
            "t UNLOGGED",
            "t INSERT {id=4, a=null, b=null, e=q}");
  }

  @Test
  void aUniqueKeyThatStandsInForThePrimaryKeyComesAndGoes() {
    assertThat(after("ALTER TABLE t DROP PRIMARY KEY")).containsExactly("t has id, a, b key []");
    assertThat(after("CREATE UNIQUE INDEX u ON t (id)")).containsExactly("t has id, a, b key [id]");
    assertThat(after("DROP INDEX u ON t", "CREATE UNIQUE INDEX u ON t (id)"))
        .containsExactly("t UNLOGGED");
    assertThat(after("DROP INDEX u ON t")).containsExactly("t has id, a, b key []");
  }

  @Test
  void hiddenColumnsAndAltersInTwoPhasesShiftNothing() {
    assertThat(
            after(
                version.isMariaDb()
                    ? "SET binlog_alter_two_phase = 1; ALTER TABLE t ADD UNIQUE (b) USING HASH"
                    : "ALTER TABLE t ADD INDEX ((id + 1))",
                "ALTER TABLE t ADD c INT",
                "ALTER TABLE t RENAME COLUMN a TO c, RENAME COLUMN c TO a",
                "INSERT INTO t VALUES (2, 3, 'y', 4)"))
        .containsExactly(
            "t has id, a, b, c (new) key [id]",
            "t has id, c (was a), b, a (was c) key [id]",
            "t INSERT {id=2, c=3, b=y, a=4}");
  }

  @Test
  void cutOversInOneBacklogContinueTheTable() {
    assertThat(
            after(
                "CREATE TABLE _t_gho LIKE t",
                "ALTER TABLE _t_gho ADD w INT DEFAULT 7 AFTER id",
                "RENAME TABLE t TO _t_del, _t_gho TO t",
                "INSERT INTO t VALUES (2, 8, 9, 'y')",
                "CREATE TABLE _t_new (id INT, w INT, a INT, b VARCHAR(9), PRIMARY KEY (id))",
                "ALTER TABLE _t_new DROP a",
                "DROP TABLE t",
                "ALTER TABLE _t_new RENAME t",
                "INSERT INTO t VALUES (3, 4, 'z')",
                "ALTER TABLE t DROP w"))
        .containsExactly(
            "t has by name id, w, a, b key [id]",
            "t UNLOGGED",
            "t INSERT {id=2, w=8, a=9, b=y}",
            "t has by name id, w, b key [id]",
            "t UNLOGGED",
            "t INSERT {id=3, w=4, b=z}",
            "t has id, b key [id]");
  }

  @Test
  void aColumnThatIsRenamedInAHelperTableKeepsItsIdentity() {
    assertThat(
            after(
                "CREATE TABLE _t_gho LIKE t",
                "ALTER TABLE _t_gho CHANGE a old INT, ADD a INT",
                "RENAME TABLE t TO _t_del, _t_gho TO t"))
        .containsExactly("t has by name id, old (was a), b, a (new) key [id]", "t UNLOGGED");
  }

  @Test
  void aLockHoldsUpNeitherTheLogNorTheAudit() throws Exception {
    try (Connection locker = database.connect()) {
      locker.createStatement().execute("ALTER TABLE t ADD e ENUM('x?'), RENAME COLUMN a TO c");
      locker.createStatement().execute("INSERT INTO t (id, c) VALUES (2, 3); LOCK TABLES t WRITE");
      assertThat(after())
          .containsExactly(
              "t has id, c (was a), b, e (new) key [id]", "t INSERT {id=2, c=3, b=null, e=null}");
    }
    assertThat(after()).containsExactly("t UNLOGGED");
    assertThat(after("UPDATE t SET e = 1 WHERE id = 2"))
        .containsExactly("t UPDATE {id=2, c=3, b=null, e=x?}");
  }

  @Test
  void aTableThatTakesTheNameIsFollowedOnlyIfItsColumnsAreCertain() {
    String swap = "RENAME TABLE t TO gone, u TO t; DROP TABLE gone; INSERT INTO t VALUES (5, 6)";
    String unlogged =
        "SET sql_log_bin = 0; CREATE TABLE u (a INT, id INT PRIMARY KEY); SET sql_log_bin = 1";
    assertThat(after(unlogged, swap))
        .containsExactly("t has by name a, id key [id]", "t UNLOGGED", "t INSERT {a=5, id=6}");
    assertThat(after(unlogged, swap, "ALTER TABLE t MODIFY id INT FIRST"))
        .containsExactly("t DETACHED");
    assertThat(recorder.rejoin("t").definition().traced()).isFalse();
    assertThat(after("INSERT INTO t VALUES (7, 8)")).containsExactly("t INSERT {id=7, a=8}");
  }

  @Test
  void helpersOfOnlineSchemaChangesAreNeverSurveyed() {
    for (String name :
        "_t_gho _t_ghc _t_del _t_20270102030405_del __t_new _t_old _u_new".split(" ", -1)) {
      database.execute("CREATE TABLE " + name + " (id INT)");
    }
    assertThat(surveyed()).containsExactly("_u_new", "t");
    database.execute("DROP TABLE t");
    assertThat(surveyed()).containsExactly("_u_new");
    assertThat(surveyed()).containsExactly("_u_new");
  }

  @Test
  void aDroppedTableRejoinsOnceItCanBeFollowed() {
    assertThat(after("DROP TABLE t")).containsExactly("t DETACHED");
    assertThat(recorder.rejoin("t"))
        .extracting(Rejoined::definition, Rejoined::obstacle)
        .containsOnlyNulls();
    database.execute("CREATE TABLE t (id INT PRIMARY KEY, a INT, b VARCHAR(9)) ENGINE=MEMORY");
    assertThat(recorder.rejoin("t").obstacle()).contains("InnoDB");
    database.execute("ALTER TABLE t ENGINE=InnoDB");
    assertThat(recorder.rejoin("t").definition().traced()).isTrue();
    assertThat(after("INSERT INTO t VALUES (2, 3, 'y')", "RENAME TABLE t TO u"))
        .containsExactly("t INSERT {id=2, a=3, b=y}", "t DETACHED");
  }

  @Test
  void anAlterOutsideTheLogDetachesByTheCatalogOrTheNextStatement() {
    String unlogged = "SET sql_log_bin = 0; ALTER TABLE t MODIFY %s FIRST; SET sql_log_bin = 1";
    assertThat(after(unlogged.formatted("a INT"))).containsExactly("t DETACHED");
    recorder.rejoin("t");
    assertThat(after(unlogged.formatted("id INT"), "ALTER TABLE t ADD c INT", "DELETE FROM t"))
        .containsExactly("t DETACHED");
    recorder.rejoin("t");
    assertThat(after(unlogged.formatted("b VARCHAR(9)"), "INSERT INTO t (id) VALUES (2)"))
        .containsExactly("t DETACHED");
  }

  @Test
  void aGuardedTableGetsNoRowAfterAnAlterOutsideTheLog() {
    recorder.guarded = true;
    assertThat(
            after(
                "ALTER TABLE t ADD c INT",
                "INSERT INTO t VALUES (2, 3, 'y', 4)",
                "ALTER TABLE t DROP b"))
        .contains("t INSERT {id=2, a=3, b=y, c=4}");
    assertThat(
            after(
                "SET sql_log_bin = 0; ALTER TABLE t MODIFY c INT AFTER id; SET sql_log_bin = 1",
                "INSERT INTO t (id, a, c) VALUES (3, 4, 5)",
                "ALTER TABLE t ADD d INT"))
        .containsExactly("t DETACHED");
  }

  @Test
  void namesThatSwapAlongWithTheirPlacesCountAsMoved() {
    after("DELETE FROM t", "ALTER TABLE t MODIFY b INT");
    var signatures = recorder.signatures();
    assertThat(recorder.source.withMovedColumns(signatures)).isEmpty();
    database.execute("ALTER TABLE t CHANGE b a INT AFTER id, CHANGE a b INT");
    assertThat(recorder.source.withMovedColumns(signatures)).hasSize(1);
    assertThat(after()).containsExactly("t has id, a (was b), b (was a) key [id]");
    assertThat(recorder.source.withMovedColumns(signatures)).hasSize(1);
    assertThat(recorder.source.withMovedColumns(recorder.signatures())).isEmpty();
  }

  @Test
  void aChunkIsOutdatedOnceItsKeyHasAnotherName() {
    // Few wide rows make more than one range.
    database.execute(
        "ALTER TABLE t ADD wide LONGBLOB",
        "INSERT INTO t (id, wide) VALUES (2, REPEAT(1, 9000000)), (3, REPEAT(1, 9000000))",
        "ANALYZE TABLE t");
    String chunk = plan().get(0);
    assertThat(copy(chunk, "a")).isNotEmpty();
    database.execute("ALTER TABLE t RENAME COLUMN id TO k");
    assertThatThrownBy(() -> copy(chunk, "a"))
        .extracting(e -> ((LaketailException) e).kind())
        .isEqualTo(LaketailException.Kind.COPY_OUTDATED);
    assertThatThrownBy(() -> copy(plan().get(0), "id"))
        .extracting(e -> ((LaketailException) e).kind())
        .isEqualTo(LaketailException.Kind.TABLE);
  }

  private List<String> plan() {
    return recorder.source.planCopy(recorder.name("t"));
  }

  private List<byte[]> copy(String chunk, String column) {
    List<byte[]> rows = new ArrayList<>();
    recorder.source.copyChunk(
        recorder.name("t"),
        List.of(new SourceColumn(column, ValueType.INT)),
        chunk,
        new RowSink() {
          @Override
          public void begin(Stamp read) {}

          @Override
          public void row(byte[] row) {
            rows.add(row);
          }
        });
    return rows;
  }

  private List<String> surveyed() {
    return recorder
        .source
        .survey(null, name -> name.schema().equals(database.name()))
        .tables()
        .stream()
        .map(table -> table.name().name())
        .toList();
  }

  private List<String> after(String... sql) {
    database.execute(sql);
    return recorder.read();
  }
}
