package dev.laketail.mysql.client;

import static dev.laketail.mysql.client.Refusals.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.github.shyiko.mysql.binlog.network.protocol.command.QueryCommand;
import dev.laketail.core.LaketailException;
import dev.laketail.core.TableName;
import dev.laketail.testkit.Await;
import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SessionTest extends OnEachVersion {
  private static final List<String> MODES = List.of("?ssl-mode=disabled", "?ssl-mode=required");

  @Override
  MySqlServer server() throws Exception {
    return PrivateServers.of(version);
  }

  @Test
  void theServerIsKnownByItsKindVersionAndIdentity() {
    Server server = sessions(readerUrl()).call(Session::server);
    assertThat(server.mariadb()).isEqualTo(version.isMariaDb());
    assertThat(database.value("SELECT version()")).startsWith(server.describe().split(" ", -1)[1]);
    assertThat(server.identity())
        .isEqualTo(
            database.value(version.isMariaDb() ? "SELECT @@server_id" : "SELECT @@server_uuid"));
  }

  @Test
  void valuesArriveInTheirOwnCharacterSetAndNamesInUtf8() {
    database.execute(
        "CREATE TABLE t (`größe` varchar(9) CHARACTER SET latin1, n bigint unsigned)",
        "INSERT INTO t VALUES ('é', 18446744073709551615)");
    Session session = sessions(readerUrl()).open();
    Row row = session.query("SELECT t.*, NULL, 'é' AS `süß` FROM t").get(0);
    assertThat(row.bytes(0)).containsExactly(0xE9);
    assertThat(row.number(1)).isEqualTo(-1);
    assertThat(row.textOrNull(2)).isNull();
    assertThat(row.text("süß")).isEqualTo("é");
    assertThat(scan(session, "SELECT `größe`, NULL FROM t"))
        .containsExactly(new byte[] {0b1000, 1, (byte) 0xE9});
  }

  @Test
  void anyTextStaysANameOrALiteral() {
    Session session = sessions(database.url()).open();
    for (String name : List.of("a`b", "it's", "back\\", "tab\t?", "größe\\'", "x\"; -- %")) {
      session.execute(
          "CREATE TABLE " + Sql.name(new TableName(database.name(), name)) + " (id int)");
      String find =
          "SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = ";
      assertThat(session.query(find + Sql.literal(name)))
          .extracting(row -> row.text(0))
          .containsExactly(name);
    }
    for (String mode : List.of("''", "'NO_BACKSLASH_ESCAPES,ANSI'")) {
      session.execute("SET sql_mode = " + mode);
      for (String text : List.of("", "\0'\\", "🔑''", "\\'🔑\n")) {
        assertThat(session.query("SELECT " + Sql.literal(text)).get(0).text(0)).isEqualTo(text);
      }
    }
  }

  @Test
  void packetsOfEverySizeAroundAFrameArriveWhole() {
    // Of a scanned packet, these many bytes are not the value: header, bitmap and length.
    int frame = Packets.MAX_FRAME - 6;
    for (String mode : MODES) {
      Session session = sessions(database.url() + mode).open();
      for (int size : new int[] {frame - 1, frame, frame + 1, 2 * Packets.MAX_FRAME - 11}) {
        assertArrives(session, size);
      }
      String text = "x".repeat(Packets.MAX_FRAME - "\3SELECT length('') n".length());
      assertThat(session.query("SELECT length('" + text + "') n").get(0).number(0))
          .isEqualTo(text.length());
    }
  }

  @Test
  void aValueOf100MegabytesPassesAndItsMemoryIsLetGo() {
    Session session = sessions(database.url()).open();
    assertArrives(session, 100 << 20);
    assertThat(session.packets().buffer().length).isLessThan(1 << 20);
  }

  @Test
  void rowsOfMixedSizesArriveInOrderAlsoWhenAwaited() {
    Random random = new Random(7);
    List<Integer> sizes =
        IntStream.range(0, 400)
            .mapToObj(i -> 1 + random.nextInt(1 << (1 + random.nextInt(19))))
            .toList();
    database.execute(
        "CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, size int)",
        sizes.stream()
            .map(size -> "(" + size + ")")
            .collect(Collectors.joining(",", "INSERT INTO t (size) VALUES ", "")));
    for (String mode : MODES) {
      Session session = sessions(database.url() + mode).open();
      Packets packets = session.packets();
      session.send(new QueryCommand("SELECT repeat(char(id MOD 100), size) FROM t ORDER BY id"));
      IntStream.range(0, 3).forEach(header -> packets.next());
      for (int i = 0; i < sizes.size(); i++) {
        packets.next();
        assertThat(packets.await(60_000)).isTrue();
        byte[] expected = new byte[sizes.get(i)];
        Arrays.fill(expected, (byte) ((i + 1) % 100));
        assertThat(
                Arrays.mismatch(
                    packets.buffer(),
                    packets.end() - expected.length,
                    packets.end(),
                    expected,
                    0,
                    expected.length))
            .isEqualTo(-1);
      }
      packets.next();
      assertThat(packets.isEnd()).isTrue();
      assertThat(packets.await(0)).isFalse();
      assertThat(packets.await(1)).isFalse();
      session.send(new QueryCommand("DO 1"));
      Await.until("the answer is there", () -> packets.await(0));
    }
  }

  @Test
  void aRefusedStatementLeavesTheSessionUsableAndQuotesNoValue() {
    database.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1), (2)");
    Session session = sessions(readerUrl()).open();
    assertThat(assertFails(() -> scan(session, "SELECT FROM 'private'"), "FAILURE", "1064"))
        .doesNotContain("private");
    assertFails(
        () -> scan(session, "SELECT (SELECT id FROM t b WHERE b.id <= a.id) FROM t a"),
        "FAILURE",
        "1242");
    assertFails(() -> session.query("SELECT * FROM mysql.user"), "SETUP", "laketail check");
    assertThat(
            Failures.code(
                assertThrows(LaketailException.class, () -> session.query("SELECT * FROM absent"))))
        .isEqualTo(1146);
    assertThat(scan(session, "SELECT id FROM t")).hasSize(2);
    assertThat(session.query("SHOW GLOBAL STATUS LIKE 'Prepared_stmt_count'").get(0).number(1))
        .isZero();
  }

  @Test
  void aLockIsNotWaitedFor() {
    database.execute("CREATE TABLE t (id int PRIMARY KEY)");
    Sessions sessions = sessions(database.url());
    sessions.open().execute("LOCK TABLES t WRITE");
    assertFails(
        () -> scan(sessions.open(), "SELECT * FROM t"), "SOURCE_UNAVAILABLE", "holds a lock");
  }

  @Test
  void aSessionIsReusedUntilItsWorkFails() {
    Sessions sessions = sessions(database.url());
    long first = sessions.call(SessionTest::id);
    assertThat(sessions.call(SessionTest::id)).isEqualTo(first);
    assertFails(() -> sessions.call(session -> session.query("nonsense")), "FAILURE", "1064");
    assertThat(sessions.call(SessionTest::id)).isNotEqualTo(first);
  }

  @Test
  void oneBrokenConnectionTakesTheIdleOnesWithIt() {
    Proxy proxy = closing(Proxy.to(database.server()));
    Sessions sessions = sessions(proxy.url(database));
    List<Long> ids = sessions.call(outer -> List.of(id(outer), sessions.call(SessionTest::id)));
    proxy.switchTo(database.server());
    assertFails(() -> sessions.call(SessionTest::id), "SOURCE_UNAVAILABLE", "Check the server");
    assertThat(sessions.call(SessionTest::id)).isNotIn(ids);
  }

  @Test
  void silenceEndsAtTheTimeout() {
    Packets packets = sessions(database.url()).open().packets();
    packets.timeout(Duration.ofMillis(1));
    assertFails(packets::next, "SOURCE_UNAVAILABLE", "silent");
  }

  @Test
  void closingEndsTheCallsInProgressAndTheLaterOnes() {
    Sessions sessions = sessions(database.url());
    CompletableFuture<?> call =
        CompletableFuture.supplyAsync(
            () -> sessions.call(session -> session.query("DO SLEEP(600)")));
    Await.until(
        "the statement runs",
        () ->
            database.value(
                    "SELECT id FROM information_schema.processlist WHERE info = 'DO SLEEP(600)'")
                != null);
    sessions.close();
    assertThatThrownBy(call::join).hasCauseInstanceOf(LaketailException.class);
    assertFails(() -> sessions.call(SessionTest::id), "SOURCE_UNAVAILABLE", "stopping");
  }

  private static void assertArrives(Session session, int size) {
    List<Integer> wrongBytes = new ArrayList<>();
    session.scan(
        "SELECT rpad(_binary'', " + size + ", _binary'0123456')",
        (buffer, start, end) -> {
          assertThat(end - start).isEqualTo(size + (size < 1 << 24 ? 5 : 10));
          int wrong = 0;
          for (int i = 0; i < size; i++) {
            wrong += buffer[end - size + i] == '0' + i % 7 ? 0 : 1;
          }
          wrongBytes.add(wrong);
        });
    assertThat(wrongBytes).containsExactly(0);
  }

  private static List<byte[]> scan(Session session, String sql) {
    List<byte[]> rows = new ArrayList<>();
    session.scan(sql, (buffer, start, end) -> rows.add(Arrays.copyOfRange(buffer, start, end)));
    return rows;
  }

  private static long id(Session session) {
    return session.query("SELECT CONNECTION_ID()").get(0).number(0);
  }
}
