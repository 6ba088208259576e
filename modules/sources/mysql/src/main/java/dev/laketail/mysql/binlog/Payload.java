package dev.laketail.mysql.binlog;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The events of a transaction that MySQL has compressed, one at a time. */
final class Payload implements AutoCloseable {
  private static final int COMPRESSION_FIELD = 2;
  private static final int ZSTD = 0;

  private final DataInputStream in;
  private final byte[] header = new byte[Event.HEADER_BYTES];
  private boolean hasNext;

  Payload(Event event) {
    Bytes fields = event.body();
    boolean compressed = false;
    for (long field = fields.packed(); field != 0; field = fields.packed()) {
      int length = (int) fields.packed();
      compressed |= field == COMPRESSION_FIELD && event.bytes()[fields.at()] == ZSTD;
      fields.skip(length);
    }
    InputStream stored =
        new ByteArrayInputStream(event.bytes(), fields.at(), event.end() - fields.at());
    try {
      in =
          new DataInputStream(
              compressed
                  ? new ZstdInputStreamNoFinalizer(stored, RecyclingBufferPool.INSTANCE)
                      .setLongMax(31)
                  : stored);
      readHeader();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  boolean hasNext() {
    return hasNext;
  }

  Event next() {
    byte[] body = new byte[Event.lengthOf(header, 0) - Event.HEADER_BYTES];
    Event event = Event.of(header, 0, body, 0, body.length);
    try {
      in.readFully(body);
      readHeader();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return event;
  }

  @Override
  public void close() {
    try {
      in.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void readHeader() throws IOException {
    hasNext = in.readNBytes(header, 0, header.length) > 0;
  }
}
