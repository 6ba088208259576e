package dev.laketail.mysql.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.laketail.core.LaketailException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A session's packets, one at a time. Each is valid until the next call of {@link #next}.
 *
 * <p>On the wire: [length: 3][sequence: 1][payload]. A payload of the greatest length goes on in
 * the next frame.
 */
public final class Packets {
  static final int MAX_FRAME = 0xFF_FFFF;
  private static final int HEADER = 4;

  /** Most sessions read little, so the window starts small. */
  private static final int FIRST_WINDOW = 16 * 1024;

  /** Fits the processor's cache. A longer packet gets an array of its own. */
  private static final int FULL_WINDOW = 256 * 1024;

  private final Link link;
  private final ConnectionSettings settings;
  private byte[] window = new byte[FIRST_WINDOW];
  private int position;
  private int limit;
  private byte[] buffer = window;
  private int start;
  private int end;
  private int sequence;
  private int timeoutMillis;

  Packets(Link link, ConnectionSettings settings) {
    this.link = link;
    this.settings = settings;
  }

  /** Waits for the next packet. Throws if it is an error, or if the timeout passes in silence. */
  public void next() {
    try {
      read();
    } catch (IOException e) {
      link.close();
      throw Failures.broken(e, settings);
    }
    if (isError()) {
      throw error();
    }
  }

  /** Returns whether another packet has begun to arrive, and waits at most so long for one. */
  public boolean await(int millis) {
    try {
      return position < limit
          || ((millis > 0 || link.hasInput()) && readWithin(Math.max(1, millis)));
    } catch (IOException e) {
      link.close();
      throw Failures.broken(e, settings);
    }
  }

  /** Lets go of the current packet. */
  public void release() {
    buffer = window;
    start = 0;
    end = 0;
  }

  public byte[] buffer() {
    return buffer;
  }

  public int start() {
    return start;
  }

  public int end() {
    return end;
  }

  /** Returns whether this is an EOF packet, which ends a result or the binlog. */
  public boolean isEnd() {
    return end - start < 9 && end > start && buffer[start] == (byte) 0xFE;
  }

  /** Sets how long {@link #next} bears silence; zero is for ever. */
  public void timeout(Duration timeout) {
    timeoutMillis = (int) Math.min(Integer.MAX_VALUE, timeout.toMillis());
    try {
      link.socket().setSoTimeout(timeoutMillis);
    } catch (IOException e) {
      throw Failures.broken(e, settings);
    }
  }

  ByteBuffer payload() {
    return ByteBuffer.wrap(buffer, start, end - start).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Looks before reading, because another protocol's first bytes would pass for any length. */
  boolean startsWithGreeting() throws IOException {
    fill(HEADER + 1);
    byte version = window[position + HEADER];
    return window[position + 2] == 0
        && window[position + 3] == 0
        && (version == 10 || version == -1);
  }

  boolean isError() {
    return end - start >= 3 && buffer[start] == (byte) 0xFF;
  }

  /**
   * The layout is [0xFF][code: 2], then # and five letters of state except before login, then text.
   */
  LaketailException error() {
    int code = payload().getChar(start + 1);
    int text = start + (end - start >= 9 && buffer[start + 3] == '#' ? 9 : 3);
    return Failures.refused(code, new String(buffer, text, end - text, UTF_8), settings);
  }

  void writeCommand(byte[] payload) throws IOException {
    sequence = 0;
    writeReply(payload);
  }

  void writeReply(byte[] payload) throws IOException {
    int frames = payload.length / MAX_FRAME + 1;
    ByteBuffer out =
        ByteBuffer.allocate(payload.length + frames * HEADER).order(ByteOrder.LITTLE_ENDIAN);
    for (int i = 0; i < frames; i++) {
      int length = Math.min(MAX_FRAME, payload.length - i * MAX_FRAME);
      out.putInt(length | sequence++ << 24).put(payload, i * MAX_FRAME, length);
    }
    link.write(out.array());
  }

  void read() throws IOException {
    release(); // The next packet may need the room of a large one.
    int length = readHeader();
    if (length > FULL_WINDOW) {
      buffer = readLarge(length);
      start = 0;
      end = buffer.length;
    } else {
      fill(length);
      buffer = window;
      start = position;
      position += length;
      end = position;
    }
  }

  private int readHeader() throws IOException {
    fill(HEADER);
    int at = position;
    position += HEADER;
    sequence = window[at + 3] + 1;
    return (window[at] & 0xFF) | (window[at + 1] & 0xFF) << 8 | (window[at + 2] & 0xFF) << 16;
  }

  /** Only the last frame tells the whole length, so frames are kept and then joined once. */
  private byte[] readLarge(int firstLength) throws IOException {
    List<byte[]> fullFrames = new ArrayList<>();
    int length = firstLength;
    for (; length == MAX_FRAME; length = readHeader()) {
      byte[] frame = new byte[MAX_FRAME];
      readRest(frame, 0);
      fullFrames.add(frame);
    }
    byte[] whole = new byte[Math.toIntExact((long) fullFrames.size() * MAX_FRAME + length)];
    for (int i = 0; i < fullFrames.size(); i++) {
      System.arraycopy(fullFrames.get(i), 0, whole, i * MAX_FRAME, MAX_FRAME);
    }
    readRest(whole, whole.length - length);
    return whole;
  }

  private void readRest(byte[] into, int offset) throws IOException {
    int buffered = Math.min(limit - position, into.length - offset);
    System.arraycopy(window, position, into, offset, buffered);
    position += buffered;
    int at = offset + buffered;
    while (at < into.length) {
      at += link.read(into, at, into.length - at);
    }
  }

  private void fill(int count) throws IOException {
    int unread = limit - position;
    if (unread >= count) {
      return;
    }
    boolean grow = window.length < FULL_WINDOW && (limit == window.length || count > window.length);
    byte[] target = grow ? new byte[FULL_WINDOW] : window;
    System.arraycopy(window, position, target, 0, unread);
    window = target;
    position = 0;
    limit = unread;
    while (limit < count) {
      limit += link.read(window, limit, window.length - limit);
    }
  }

  private boolean readWithin(int millis) throws IOException {
    if (limit == window.length) {
      window = new byte[FULL_WINDOW]; // The current packet stays valid in the old one.
      position = 0;
      limit = 0;
    }
    link.socket().setSoTimeout(millis);
    try {
      limit += link.read(window, limit, window.length - limit);
      return true;
    } catch (SocketTimeoutException silent) {
      return false;
    } finally {
      link.socket().setSoTimeout(timeoutMillis);
    }
  }
}
