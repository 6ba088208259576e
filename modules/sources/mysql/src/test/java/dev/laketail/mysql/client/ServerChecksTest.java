package dev.laketail.mysql.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.Problem;
import dev.laketail.testkit.Await;
import dev.laketail.testkit.MySqlServer;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

class ServerChecksTest extends OnEachVersion {
  @Override
  MySqlServer server() throws Exception {
    return PrivateServers.of(version);
  }

  @Test
  void theGrantThatTheCheckPrintsIsAllThatAnAccountNeeds() {
    String user = createUser("_it's@", "IDENTIFIED BY 'x'");
    Sessions sessions = sessions(database.url(user, "x"));
    assertFixed(sessions, true, "lacks REPLICATION SLAVE and");
    database.execute("REVOKE REPLICATION CLIENT ON *.* FROM `" + user + "`");
    assertFixed(
        sessions(database.url(user, "x")),
        true,
        version.isMariaDb() ? "lacks BINLOG MONITOR" : "lacks REPLICATION CLIENT");
  }

  @Test
  void anAccountWithoutAnyGrantLearnsOfAllThatItLacksAtOnce() {
    String user = database.name() + "_new";
    database.execute("CREATE USER " + user + " IDENTIFIED BY 'x'", "CREATE TABLE t (id int)");
    Sessions sessions = sessions(database.url(user, "x"));
    List<Problem> problems = ServerChecks.of(sessions);
    assertThat(problems).hasSize(2).allMatch(Problem::blocks);
    problems.forEach(problem -> database.execute(problem.sql()));
    assertThat(ServerChecks.of(sessions)).isEmpty();
    List<Row> rows = sessions.call(session -> session.query("SELECT * FROM t"));
    assertThat(rows).isEmpty();
  }

  @Test
  void eachWrongSettingComesWithTheStatementThatFixesIt() {
    Sessions sessions = sessions(database.url());
    database.execute("SET GLOBAL binlog_format = 'MIXED'");
    assertFixed(sessions, true, "binlog_format is MIXED");
    database.execute("SET GLOBAL binlog_row_image = 'MINIMAL'");
    assertFixed(sessions, false, "binlog_row_image is MINIMAL");
    database.execute("SET GLOBAL binlog_expire_logs_seconds = 86400");
    assertThat(sessions.call(ServerChecks::retention)).isEqualTo(Duration.ofDays(1));
    assertFixed(sessions, false, "for 24 hours");
    database.execute("SET GLOBAL binlog_expire_logs_seconds = 0");
    assertThat(sessions.call(ServerChecks::retention)).isNull();
    assertThat(ServerChecks.of(sessions)).isEmpty();
  }

  @Test
  void theRetentionOfRdsOutranksTheServersOwn() {
    Sessions sessions = sessions(database.url());
    closing(() -> database.execute("DROP TABLE mysql.rds_configuration"));
    database.execute(
        "CREATE TABLE mysql.rds_configuration (name varchar(100), value varchar(100))",
        "INSERT INTO mysql.rds_configuration VALUES ('binlog retention hours', NULL)");
    assertThat(sessions.call(ServerChecks::retention)).isZero();
    assertThat(ServerChecks.of(sessions))
        .singleElement()
        .extracting(Problem::sql)
        .asString()
        .contains("rds_set_configuration");
    database.execute("UPDATE mysql.rds_configuration SET value = '168'");
    assertThat(ServerChecks.of(sessions)).isEmpty();
  }

  @Test
  void anIgnoredDatabaseIsKnownToBeLeftOutOfTheBinlog() {
    Predicate<String> logged = logged(database.url());
    assertThat(logged).rejects("scratch", "odd name").accepts("shop", "scratch2", "odd");
  }

  @Test
  void aReplicaMustLogWhatItReplicatesAndEveryServerMustLog() throws Exception {
    MySqlServer replica =
        closing(MySqlServer.start(version, "log_slave_updates=OFF", "binlog_do_db=shop"));
    String url = replica.admin().url();
    assertThat(logged(url)).accepts("shop").rejects("other");
    assertThat(ServerChecks.of(sessions(url))).isEmpty();

    String primary =
        version.isMariaDb()
            ? "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = "
            : "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_USER = 'nobody', SOURCE_PORT = ";
    replica.admin().execute(primary + server().port(), "START REPLICA");
    Await.until("the replica is seen to be one", () -> !ServerChecks.of(sessions(url)).isEmpty());
    assertThat(only(sessions(url), true).message()).contains("is a replica");

    replica.promote();
    replica.restartWith("skip_log_bin");
    assertThat(only(sessions(url), true).message()).contains("writes no binlog");
  }

  private void assertFixed(Sessions sessions, boolean blocks, String cause) {
    Problem problem = only(sessions, blocks);
    assertThat(problem.message()).contains(cause);
    database.execute(problem.sql());
    assertThat(ServerChecks.of(sessions)).isEmpty();
  }

  private static Problem only(Sessions sessions, boolean blocks) {
    List<Problem> problems = ServerChecks.of(sessions);
    assertThat(problems).extracting(Problem::blocks).containsExactly(blocks);
    return problems.get(0);
  }

  private Predicate<String> logged(String url) {
    return sessions(url).call(session -> ServerChecks.loggedDatabases(session, false));
  }
}
