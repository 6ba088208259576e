package dev.laketail.postgres.value;

import dev.laketail.core.RowBuilder;
import dev.laketail.testkit.Database;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.postgresql.PGConnection;

/** Fetches the values of tables with one column, v, as a copy sends them and as the log does. */
final class Wire implements AutoCloseable {
  interface Reader {
    void read(byte[] bytes, int offset, int length, RowBuilder out);
  }

  /** A value amid other bytes, as codecs meet it. A length of -1 is NULL. */
  record Field(byte[] bytes, int offset, int length) {
    byte[] cell(Reader reader) {
      RowBuilder out = new RowBuilder();
      if (length < 0) {
        return out.addNull().build();
      }
      reader.read(bytes.clone(), offset, length, out);
      return out.build();
    }
  }

  private static final int COPY_HEADER_BYTES = 19;

  /** Its kind, the table, a marker, the column count and the column's kind. */
  private static final int INSERT_HEADER_BYTES = 1 + 4 + 1 + 2 + 1;

  final Database db;
  final Connection connection;
  private final TypeCatalog types = new TypeCatalog();

  /** Takes over the database, and turns its output settings as far from ours as they go. */
  Wire(Database db) throws SQLException {
    this.db = db;
    for (String setting :
        List.of(
            "DateStyle = 'SQL, DMY'",
            "IntervalStyle = sql_standard",
            "TimeZone = 'Asia/Kathmandu'",
            "bytea_output = escape",
            "extra_float_digits = -9",
            "quote_all_identifiers = on",
            "xmlbinary = hex")) {
      db.execute("ALTER DATABASE " + db.name() + " SET " + setting);
    }
    db.execute(
        "CREATE PUBLICATION everything FOR ALL TABLES WITH (publish = insert)",
        "SELECT pg_create_logical_replication_slot(current_database(), 'pgoutput')");
    connection = db.connect();
    // Tables come back under the same name with another type, which a kept plan would not survive.
    connection.unwrap(PGConnection.class).setPrepareThreshold(0);
    // The driver would otherwise send this JVM's zone, which is often UTC already.
    execute("SET TimeZone = 'Asia/Kathmandu'; SET array_nulls = off; SET xmloption = document");
    for (var setting : TypeCatalog.SESSION_SETTINGS.entrySet()) {
      execute("SET " + setting.getKey() + " = '" + setting.getValue() + "'");
    }
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  ColumnCodec codec(String table) throws SQLException {
    String sql = "SELECT atttypid, atttypmod FROM pg_attribute WHERE attname = 'v' AND attrelid = ";
    try (Statement statement = connection.createStatement()) {
      ResultSet column = statement.executeQuery(sql + "'public." + table + "'::regclass");
      column.next();
      return types.codec(connection, (int) column.getLong(1), column.getInt(2));
    }
  }

  List<Field> copied(String table) throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    String select = "SELECT " + codec(table).select("\"v\"") + " FROM public." + table;
    connection
        .unwrap(PGConnection.class)
        .getCopyAPI()
        .copyOut("COPY (" + select + ") TO STDOUT (FORMAT binary)", out);
    ByteBuffer rows = ByteBuffer.wrap(out.toByteArray()).position(COPY_HEADER_BYTES);
    List<Field> fields = new ArrayList<>();
    while (rows.getShort() > 0) {
      int length = rows.getInt();
      fields.add(new Field(rows.array(), rows.position(), length));
      rows.position(rows.position() + Math.max(length, 0));
    }
    return fields;
  }

  /** Returns the values inserted since the last call. */
  List<Field> logged() throws SQLException {
    String sql =
        """
        SELECT data FROM pg_logical_slot_get_binary_changes(current_database(), NULL, NULL,
          'proto_version', '1', 'publication_names', 'everything') WHERE get_byte(data, 0) = ascii('I')""";
    List<Field> fields = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      for (ResultSet inserts = statement.executeQuery(sql); inserts.next(); ) {
        byte[] message = inserts.getBytes(1);
        int start = INSERT_HEADER_BYTES + Integer.BYTES;
        boolean isNull = message[INSERT_HEADER_BYTES - 1] == 'n';
        fields.add(new Field(message, start, isNull ? -1 : message.length - start));
      }
    }
    return fields;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
    db.close();
  }
}
