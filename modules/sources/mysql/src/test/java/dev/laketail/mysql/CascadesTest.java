package dev.laketail.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.source.Reference;
import dev.laketail.mysql.client.OnEachVersion;
import dev.laketail.testkit.MySqlVersion;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CascadesTest extends OnEachVersion {
  private static final String CASCADE = " ON DELETE CASCADE ON UPDATE CASCADE)";

  private Recorder recorder;

  @BeforeEach
  void createThreeLevels() {
    database.execute(
        "CREATE TABLE top (note INT, Id INT PRIMARY KEY)",
        "CREATE TABLE hub (id INT PRIMARY KEY, Top INT, FOREIGN KEY (top) REFERENCES top (id)"
            + CASCADE,
        "CREATE TABLE low (id INT PRIMARY KEY, hub INT, FOREIGN KEY (hub) REFERENCES hub (id) ON DELETE SET NULL)",
        "INSERT INTO top VALUES (0, 1), (0, 2), (0, 3)",
        "INSERT INTO hub VALUES (10, 1), (20, 2)",
        "INSERT INTO low VALUES (100, 10)");
  }

  @Test
  void aParentThatIsNotFollowedNamesTheRowsThatItMayHaveReached() {
    follow("hub", "low");
    assertThat(after("UPDATE top SET note = 1", "INSERT INTO top VALUES (0, 4)")).isEmpty();
    assertThat(after("SET foreign_key_checks = 0", "DELETE FROM top WHERE id = 3")).isEmpty();
    assertThat(after("DELETE FROM top WHERE id = 1", "UPDATE top SET id = 5 WHERE id = 2"))
        .containsExactlyInAnyOrderElementsOf(
            areLogged()
                ? List.of(
                    "hub DELETE {id=10, Top=1}",
                    "low UPDATE {id=100, hub=null}",
                    "hub UPDATE {id=20, Top=5}")
                : List.of("hub cascaded {Top=1}", "hub cascaded {Top=2}", "hub cascaded {Top=5}"));
    assertThat(recorder.source.referencesTo(recorder.name("top")))
        .isEqualTo(
            unlessLogged(new Reference(recorder.name("hub"), List.of("Top"), List.of("Id"))));
  }

  @Test
  void aTableInBetweenThatIsNotFollowedCostsAGap() {
    follow("low");
    assertThat(after("UPDATE top SET id = 5 WHERE id = 1")).isEmpty();
    assertThat(after("DELETE FROM hub WHERE id = 20"))
        .isEqualTo(unlessLogged("low cascaded {hub=20}"));
    assertThat(after("DELETE FROM top WHERE id = 3")).isEqualTo(unlessLogged("low UNLOGGED"));
  }

  @Test
  void aTableMayReferToItself() {
    database.execute(
        "CREATE TABLE tree (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES tree (id)"
            + CASCADE,
        "INSERT INTO tree VALUES (1, NULL)");
    follow("tree");
    assertThat(after("DELETE FROM tree")).first().isEqualTo("tree DELETE {id=1, up=null}");
    assertThat(recorder.told.stream().skip(1).map(Object::toString).toList())
        .isEqualTo(unlessLogged("tree cascaded {up=1}"));
    assertThat(recorder.source.referencesTo(recorder.name("tree")))
        .isEqualTo(
            unlessLogged(new Reference(recorder.name("tree"), List.of("up"), List.of("id"))));
  }

  @Test
  void stringsOfAnotherLengthAreReadAndCellsThatTheImageLacksAreAGap() {
    database.execute(
        "CREATE TABLE p (id INT PRIMARY KEY, a VARCHAR(99), b CHAR(3), UNIQUE (a, b))",
        "CREATE TABLE c (b VARCHAR(5), a VARCHAR(5), FOREIGN KEY (a, b) REFERENCES p (a, b)"
            + CASCADE,
        "INSERT INTO p VALUES (1, 'é', 'x'), (2, 'y', NULL), (3, 'z', 'z')");
    follow("c");
    assertThat(after("DELETE FROM p WHERE id < 3"))
        .isEqualTo(unlessLogged("c cascaded {a=é, b=x}"));
    assertThat(after("SET binlog_row_image = 'MINIMAL'", "DELETE FROM p"))
        .isEqualTo(unlessLogged("c UNLOGGED"));
  }

  @Test
  void aParentsColumnsAreNeverTakenForOneAnother() {
    follow("hub");
    assertThat(
            after(
                "ALTER TABLE top ADD other INT DEFAULT 9 FIRST",
                "DELETE FROM top WHERE id = 3",
                "ALTER TABLE top DROP note",
                "INSERT INTO top VALUES (8, 4)",
                "DELETE FROM top WHERE id = 4"))
        .isEqualTo(unlessLogged("hub UNLOGGED", "hub cascaded {Top=4}"));
  }

  @Test
  void aKeyThatCameAndWentInABacklogIsAGap() {
    database.execute("CREATE TABLE c (top INT)", "INSERT INTO c VALUES (3)");
    follow("c");
    assertThat(
            after(
                "ALTER TABLE c ADD CONSTRAINT f FOREIGN KEY (top) REFERENCES top (id) ON DELETE CASCADE",
                "DELETE FROM top WHERE id = 3",
                "ALTER TABLE c DROP FOREIGN KEY f"))
        .first()
        .isEqualTo("c UNLOGGED");
    assertThat(after("DELETE FROM top")).isEmpty();
  }

  /** From 9.6 on, MySQL logs what its foreign keys do. */
  private boolean areLogged() {
    return version == MySqlVersion.MYSQL_9;
  }

  private List<Object> unlessLogged(Object... told) {
    return areLogged() ? List.of() : List.of(told);
  }

  private void follow(String... tables) {
    recorder = closing(new Recorder(database, tables));
  }

  private List<String> after(String... sql) {
    database.execute(sql);
    return recorder.read();
  }
}
