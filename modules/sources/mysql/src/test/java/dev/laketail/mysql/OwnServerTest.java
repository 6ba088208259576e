package dev.laketail.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.source.Gap;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.Source.Attachment;
import dev.laketail.testkit.MySqlDatabase;
import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.MySqlVersion;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What takes other settings than the stock ones, or the server's binlog from it. */
class OwnServerTest {
  @ParameterizedTest
  @MethodSource("dev.laketail.testkit.MySqlVersion#chosen")
  void fullMetadataIsHeededAndEachLossOfTheLogIsReported(MySqlVersion version) {
    try (MySqlServer server =
        MySqlServer.start(version, "binlog_row_metadata=FULL", "binlog_ignore_db=other")) {
      MySqlDatabase database = server.createDatabase();
      database.execute("CREATE TABLE t (id INT PRIMARY KEY, e ENUM('x'), a TEXT, b TEXT)");
      try (Recorder recorder = new Recorder(database, "t")) {
        heedsNamesAndCharacterSets(database, recorder);
        for (int id : new int[] {3, 4}) {
          recorder.stop();
          database.execute("DELETE FROM t");
          server.purgeBinlog();
          assertThat(recorder.restart().kind()).isEqualTo(Gap.Kind.LOST);
          assertThat(recorder.rejoin("t").definition().traced()).isTrue();
          database.execute("INSERT INTO t (id) VALUES (" + id + ")");
          assertThat(recorder.read()).singleElement().asString().startsWith("t INSERT {id=" + id);
        }
        recorder.stop();
        server.resetBinlog(1);
        Position first = recorder.attach(Map.of()).start();
        assertThat(recorder.attach(Map.of(recorder.name("t"), first)).start().order())
            .isGreaterThan(first.order());
        assertThat(recorder.restart().kind()).isEqualTo(Gap.Kind.FOREIGN);
        assertThat(recorder.restart()).isNull();
        Position here = recorder.attach(Map.of()).start();
        Position renumbered = new Position(2 * here.order(), here.token());
        Attachment next = recorder.attach(Map.of(recorder.name("t"), renumbered));
        assertThat(next.gap().kind()).isEqualTo(Gap.Kind.LOST);
        assertThat(next.start().order()).isGreaterThan(renumbered.order());
        assertThat(recorder.source.survey(null, any -> false).problems())
            .anyMatch(
                problem -> !problem.blocks() && problem.message().contains("binlog-ignore-db"));
      }
    }
  }

  private static void heedsNamesAndCharacterSets(MySqlDatabase database, Recorder recorder) {
    String swap = "ALTER TABLE t RENAME COLUMN a TO b, RENAME COLUMN b TO a";
    String unlogged = "SET sql_log_bin = 0; " + swap + "; SET sql_log_bin = 1";
    database.execute(
        "ALTER TABLE t ADD c VARCHAR(3) CHARACTER SET latin1",
        "INSERT INTO t (id, c) VALUES (1, 'é')",
        "ALTER TABLE t DROP c",
        unlogged,
        "INSERT INTO t (id, a) VALUES (2, 'a')",
        unlogged);
    assertThat(recorder.read())
        .containsExactly(
            "t has id, e, a, b, c (new) key [id]",
            "t INSERT {id=1, e=null, a=null, b=null, c=é}",
            "t has id, e, a, b key [id]",
            "t DETACHED");
    assertThat(recorder.rejoin("t").definition().traced()).isFalse();
  }
}
