package dev.laketail.testkit;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A kind of source that a test runs on, with the few places where its SQL is its own. */
public sealed interface Engine {
  /** Returns the newest PostgreSQL and the chosen versions of MySQL. */
  static List<Engine> all() {
    List<Engine> all = new ArrayList<>(List.of(new Postgres(PostgresServer.newestVersion())));
    all.addAll(MySql.stock());
    return all;
  }

  /** Returns the oldest and the newest PostgreSQL, and by default every version of MySQL. */
  static List<Engine> everyVersion() {
    List<Engine> all = new ArrayList<>(List.of(new Postgres(13), new Postgres(18)));
    MySqlVersion.chosenOr(MySqlVersion.values()).forEach(each -> all.add(new MySql(each, false)));
    return all;
  }

  /** Returns this JVM's one server of the kind. Do not stop it or change its settings. */
  Server shared();

  /** Starts a server of the caller's own. */
  Server start();

  String quote(String name);

  /** Returns a FROM item whose column {@code g} counts from 1. */
  String numbers(int count);

  /** Returns a statement after which the log has a table's whole old rows. */
  String logWholeRows(String table);

  /** Returns a statement that brings the estimate of a table's size up to date. */
  String analyze(String table);

  /** Returns the clause of ALTER TABLE that converts a column. */
  String retype(String column, String type);

  /** Returns the clause of ALTER TABLE that drops the primary key. */
  String dropKey(String table);

  /** PostgreSQL of a major version. */
  record Postgres(int version) implements Engine {
    @Override
    public PostgresServer shared() {
      return PostgresServer.shared(version);
    }

    @Override
    public PostgresServer start() {
      return PostgresServer.start(version);
    }

    @Override
    public String quote(String name) {
      return '"' + name.replace("\"", "\"\"") + '"';
    }

    @Override
    public String numbers(int count) {
      return "generate_series(1, " + count + ") g";
    }

    @Override
    public String logWholeRows(String table) {
      return "ALTER TABLE " + table + " REPLICA IDENTITY FULL";
    }

    @Override
    public String analyze(String table) {
      return "ANALYZE " + table;
    }

    @Override
    public String retype(String column, String type) {
      return "ALTER %1$s TYPE %2$s USING %1$s::%2$s".formatted(column, type);
    }

    @Override
    public String dropKey(String table) {
      return "DROP CONSTRAINT " + table + "_pkey";
    }

    @Override
    public String toString() {
      return "PostgreSQL " + version;
    }
  }

  /**
   * MySQL or MariaDB.
   *
   * @param tuned with GTIDs, full row metadata and a compressed binlog, and not as installed
   */
  record MySql(MySqlVersion version, boolean tuned) implements Engine {
    public static List<MySql> stock() {
      return MySqlVersion.chosen().stream().map(version -> new MySql(version, false)).toList();
    }

    public static List<MySql> stockAndTuned() {
      return stock().stream()
          .flatMap(stock -> Stream.of(stock, new MySql(stock.version, true)))
          .toList();
    }

    public boolean isMariaDb() {
      return version.isMariaDb();
    }

    @Override
    public MySqlServer shared() {
      return MySqlServer.shared(version, settings());
    }

    @Override
    public MySqlServer start() {
      return MySqlServer.start(version, settings());
    }

    @Override
    public String quote(String name) {
      return '`' + name.replace("`", "``") + '`';
    }

    @Override
    public String numbers(int count) {
      return "JSON_TABLE(CONCAT('[0', REPEAT(',0', %d), ']'), '$[*]' COLUMNS (g FOR ORDINALITY)) s"
          .formatted(count - 1);
    }

    @Override
    public String logWholeRows(String table) {
      return "DO 0";
    }

    @Override
    public String analyze(String table) {
      return "ANALYZE TABLE " + table;
    }

    @Override
    public String retype(String column, String type) {
      return "MODIFY " + column + " " + type;
    }

    @Override
    public String dropKey(String table) {
      return "DROP PRIMARY KEY";
    }

    @Override
    public String toString() {
      return version + (tuned ? ", tuned" : "");
    }

    private String[] settings() {
      if (!tuned) {
        return new String[0];
      }
      return isMariaDb()
          ? new String[] {
            "binlog_row_metadata=FULL", "log_bin_compress=ON", "log_bin_compress_min_len=10"
          }
          : new String[] {
            "binlog_row_metadata=FULL",
            "binlog_transaction_compression=ON",
            "binlog_rows_query_log_events=ON",
            "gtid_mode=ON",
            "enforce_gtid_consistency=ON"
          };
    }
  }
}
