package dev.laketail.mysql.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.network.protocol.command.Command;
import dev.laketail.core.LaketailException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection, for one thread at a time, though any thread may close it. It stays usable after
 * the server refuses a statement. Every failure is a {@link LaketailException}.
 */
public final class Session implements AutoCloseable {
  static final Duration TIMEOUT = Duration.ofMinutes(2);

  private static final Logger LOG = LoggerFactory.getLogger(Session.class);
  private static final byte QUIT = 0x01;
  private static final byte QUERY = 0x03;
  private static final byte PREPARE = 0x16;
  private static final byte EXECUTE = 0x17;
  private static final byte CLOSE_STATEMENT = 0x19;
  private static final int DATABASE_DENIED = 1044;

  /** MySQL runs a numbered comment from that version on, and MariaDB those marked M. */
  private static final List<String> SETUP =
      List.of(
          """
          SET NAMES utf8mb4, character_set_results = binary, time_zone = '+00:00',
            sql_mode = 'ALLOW_INVALID_DATES',
            autocommit = 1, completion_type = 0, lock_wait_timeout = 1, sql_big_selects = 1,
            sql_select_limit = 18446744073709551615, sql_auto_is_null = 0,
            sql_quote_show_create = 1, net_write_timeout = 86400, wait_timeout = 2147483
            /*!50708 , max_execution_time = 0 */
            /*!80003 , information_schema_stats_expiry = 0 */
            /*!80030 , show_gipk_in_create_table_and_information_schema = ON */
            /*M!100300 , max_statement_time = 0, idle_transaction_timeout = 0,
              idle_readonly_transaction_timeout = 0 */
          """,
          "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ",
          "SELECT @@version, @@server_id /*!50700 , @@server_uuid */");

  private final ConnectionSettings settings;
  private final Consumer<Session> onClose;
  private final Link link = new Link();
  private final Packets packets;
  private boolean deniedDatabase;
  private Server server = new Server(false, 0, "");

  Session(ConnectionSettings settings, Consumer<Session> onClose) {
    this.settings = settings;
    this.onClose = onClose;
    this.packets = new Packets(link, settings);
  }

  /** Logs in, and sets the session up in one more round trip. */
  void connect() {
    try {
      link.connect(settings.address());
      new Login(link, packets, settings).run();
    } catch (IOException e) {
      throw Failures.connecting(e, settings);
    }
    packets.timeout(TIMEOUT);
    SETUP.forEach(sql -> send(QUERY, sql.getBytes(UTF_8)));
    String database = settings.database();
    if (database != null) {
      send(QUERY, ("USE " + Sql.name(database)).getBytes(UTF_8));
    }
    List<Row> last = List.of();
    for (int i = 0; i < SETUP.size(); i++) {
      last = readResult();
    }
    Row identity = last.get(0);
    server = Server.of(identity.text(0), identity.text(identity.size() - 1));
    if (database != null) {
      readChoiceOfDatabase();
    }
  }

  public Server server() {
    return server;
  }

  public Packets packets() {
    return packets;
  }

  public void execute(String sql) {
    query(sql);
  }

  /** Returns the whole result, in the text protocol. */
  public List<Row> query(String sql) {
    send(QUERY, sql.getBytes(UTF_8));
    return readResult();
  }

  /** Streams a result in the binary protocol. A handler that throws closes the session. */
  public void scan(String sql, RowHandler handler) {
    byte[] statement = prepare(sql);
    // After the statement's id: no cursor, and one iteration.
    send(
        EXECUTE,
        ByteBuffer.allocate(9)
            .order(ByteOrder.LITTLE_ENDIAN)
            .put(statement)
            .put((byte) 0)
            .putInt(1)
            .array());
    // This has no answer, and the server reads it when the result is over, however that ends.
    send(CLOSE_STATEMENT, statement);
    if (readColumnNames().isEmpty()) {
      return;
    }
    for (packets.next(); !packets.isEnd(); packets.next()) {
      try {
        handler.row(packets.buffer(), packets.start() + 1, packets.end());
      } catch (RuntimeException e) {
        abort(); // The rest of the result would pass for the next statement's.
        throw e;
      }
    }
  }

  /** Sends a command, whose answer the caller reads from {@link #packets}. */
  public void send(Command command) {
    try {
      packets.writeCommand(command.toByteArray());
    } catch (IOException e) {
      throw Failures.broken(e, settings);
    }
  }

  /** Lets the queries that follow read a large part of the server before they answer. */
  public void takeLong() {
    packets().timeout(TIMEOUT);
  }

  @Override
  public void close() {
    try {
      link.write(new byte[] {1, 0, 0, 0, QUIT}); // Or the server logs an aborted connection.
    } catch (IOException e) {
      LOG.trace("A connection was closed already", e);
    }
    abort();
  }

  void abort() {
    link.close();
    onClose.accept(this);
  }

  boolean isReusable() {
    return link.isOpen() && !deniedDatabase;
  }

  /** Returns whether the account had no privilege in the URL's database when it logged in. */
  boolean deniedDatabase() {
    return deniedDatabase;
  }

  /** A missing grant is left to the checks, which list it with the others. */
  private void readChoiceOfDatabase() {
    try {
      readResult();
    } catch (LaketailException e) {
      if (Failures.code(e) != DATABASE_DENIED) {
        throw e;
      }
      deniedDatabase = true;
    }
  }

  private void send(byte command, byte[] argument) {
    send(() -> ByteBuffer.allocate(1 + argument.length).put(command).put(argument).array());
  }

  /** The answer is [0][id: 4][columns: 2][parameters: 2], then a list of each that there is. */
  private byte[] prepare(String sql) {
    send(PREPARE, sql.getBytes(UTF_8));
    packets.next();
    ByteBuffer answer = packets.payload();
    byte[] statement = new byte[4];
    answer.position(answer.position() + 1).get(statement);
    int lists = Integer.signum(answer.getChar()) + Integer.signum(answer.getChar());
    while (lists > 0) {
      packets.next();
      lists -= packets.isEnd() ? 1 : 0;
    }
    return statement;
  }

  private List<Row> readResult() {
    List<String> names = readColumnNames();
    List<Row> rows = new ArrayList<>();
    if (names.isEmpty()) {
      return rows;
    }
    for (packets.next(); !packets.isEnd(); packets.next()) {
      ByteBuffer row = packets.payload();
      byte[] @Nullable [] values = new byte[names.size()][];
      for (int i = 0; i < values.length; i++) {
        values[i] = readValue(row);
      }
      rows.add(new Row(names, values));
    }
    return rows;
  }

  /** Returns none for a statement that has no result. */
  private List<String> readColumnNames() {
    packets.next();
    List<String> names = new ArrayList<>();
    if (packets.buffer()[packets.start()] == 0) {
      return names;
    }
    for (packets.next(); !packets.isEnd(); packets.next()) {
      ByteBuffer definition = packets.payload();
      for (int i = 0; i < 4; i++) {
        readValue(definition); // The catalog, the database and the table's two names.
      }
      names.add(new String(Objects.requireNonNull(readValue(definition)), UTF_8));
    }
    return names;
  }

  private static byte @Nullable [] readValue(ByteBuffer packet) {
    int first = packet.get() & 0xFF;
    if (first == 0xFB) {
      return null;
    }
    int length =
        switch (first) {
          case 0xFC -> packet.getChar();
          case 0xFD -> packet.getChar() | (packet.get() & 0xFF) << 16;
          case 0xFE -> Math.toIntExact(packet.getLong());
          default -> first;
        };
    byte[] value = new byte[length];
    packet.get(value);
    return value;
  }
}
