package dev.laketail.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.laketail.core.RowBuilder;
import dev.laketail.postgres.value.ColumnCodec;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.PGStream;
import org.postgresql.core.QueryExecutorBase;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * Speaks the COPY part of PostgreSQL's protocol on the socket of an idle driver connection, after
 * the driver has done TLS and authentication. The driver's own COPY makes an array of each whole
 * message and cannot send while it reads; here cells are decoded where they arrive, and any thread
 * may send while one reads.
 */
final class Wire {
  static final char COPY_DATA = 'd';
  static final char COPY_DONE = 'c';
  static final char COPY_OUT = 'H';
  static final char COPY_BOTH = 'W';
  static final char COMMAND_COMPLETE = 'C';
  static final char READY = 'Z';

  private static final int BUFFER_BYTES = 256 << 10;

  /** A row builder may keep a longer value by reference, so it gets an array of its own. */
  private static final int SHARED_VALUE_BYTES = 32 << 10;

  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

  private final Socket socket;
  private final InputStream in;
  private final byte[] buffer = new byte[BUFFER_BYTES];
  private int at;
  private int end;

  /** The bytes that came before the start of the buffer. */
  private long passed;

  private long messageEnd;

  Wire(Connection connection) throws SQLException, IOException {
    socket = driverStream(connection).getSocket();
    in = socket.getInputStream();
  }

  static PGStream driverStream(Connection connection) throws SQLException {
    try {
      Field stream = QueryExecutorBase.class.getDeclaredField("pgStream");
      stream.setAccessible(true);
      return (PGStream) stream.get(connection.unwrap(BaseConnection.class).getQueryExecutor());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This version of the PostgreSQL driver is not supported", e);
    }
  }

  static SQLException broken(IOException e) {
    return new SQLException(e.getMessage(), "08006", e);
  }

  void sendQuery(String sql) throws IOException {
    send('Q', (sql + '\0').getBytes(UTF_8));
  }

  synchronized void send(char type, byte[] body) throws IOException {
    ByteBuffer message = ByteBuffer.allocate(5 + body.length);
    socket
        .getOutputStream()
        .write(message.put((byte) type).putInt(4 + body.length).put(body).array());
  }

  /** Skips what is left of this message and returns the type of the next, unless it is an error. */
  char next() throws IOException, SQLException {
    skipRest();
    char type = readTag();
    int length = readInt() - 4;
    messageEnd = consumed() + length;
    if (type == 'E') {
      throw new PSQLException(new ServerErrorMessage(new String(readBytes(length), UTF_8)), false);
    }
    return type;
  }

  void skipTo(char type) throws IOException, SQLException {
    while (next() != type) {
      skipRest();
    }
    skipRest();
  }

  /** Discards what arrives until the server closes the connection or the time is up. */
  void awaitHangUp(Duration limit) throws IOException {
    long deadline = System.nanoTime() + limit.toNanos();
    socket.setSoTimeout((int) limit.toMillis());
    int read = 0;
    while (read >= 0 && System.nanoTime() - deadline < 0) {
      read = in.read(buffer);
    }
  }

  /** Returns whether some of the next message has arrived, waiting this long at most. */
  boolean awaitMessage(int millis) throws IOException {
    if (hasBuffered()) {
      return true;
    }
    int usualMillis = socket.getSoTimeout();
    socket.setSoTimeout(millis);
    try {
      require(1);
      return true;
    } catch (SocketTimeoutException nothingYet) {
      return false;
    } finally {
      socket.setSoTimeout(usualMillis);
    }
  }

  boolean hasBuffered() throws IOException {
    skipRest();
    return at < end;
  }

  long consumed() {
    return passed + at;
  }

  char readTag() throws IOException {
    require(1);
    return (char) (buffer[at++] & 0xff);
  }

  int readShort() throws IOException {
    require(2);
    at += 2;
    return buffer[at - 2] << 8 | (buffer[at - 1] & 0xff);
  }

  int readInt() throws IOException {
    require(4);
    at += 4;
    return (int) INTS.get(buffer, at - 4);
  }

  long readUnsignedInt() throws IOException {
    return Integer.toUnsignedLong(readInt());
  }

  long readLong() throws IOException {
    return readUnsignedInt() << 32 | readUnsignedInt();
  }

  String readString() throws IOException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    for (char next = readTag(); next != 0; next = readTag()) {
      text.write(next);
    }
    return text.toString(UTF_8);
  }

  /** Decodes a value of this many bytes into the next cell of a row. */
  void readValue(int length, ColumnCodec codec, boolean binary, RowBuilder row) throws IOException {
    byte[] bytes = buffer;
    int offset = 0;
    if (length <= SHARED_VALUE_BYTES) {
      require(length);
      offset = at;
      at += length;
    } else {
      bytes = readBytes(length);
    }
    if (binary) {
      codec.readBinary(bytes, offset, length, row);
    } else {
      codec.readText(bytes, offset, length, row);
    }
  }

  byte[] readBytes(int length) throws IOException {
    byte[] bytes = new byte[length];
    for (int filled = 0; filled < length; ) {
      require(1);
      int piece = Math.min(length - filled, end - at);
      System.arraycopy(buffer, at, bytes, filled, piece);
      at += piece;
      filled += piece;
    }
    return bytes;
  }

  void skip(long length) throws IOException {
    long left = length;
    while (left > end - at) {
      left -= end - at;
      at = end;
      require(1);
    }
    at += (int) left;
  }

  private void skipRest() throws IOException {
    skip(Math.max(0, messageEnd - consumed()));
  }

  private void require(int length) throws IOException {
    if (end - at < length) {
      fill(length);
    }
  }

  private void fill(int length) throws IOException {
    System.arraycopy(buffer, at, buffer, 0, end - at);
    passed += at;
    end -= at;
    at = 0;
    while (end < length) {
      int read = in.read(buffer, end, buffer.length - end);
      if (read < 0) {
        throw new EOFException("the server closed the connection");
      }
      end += read;
    }
  }
}
