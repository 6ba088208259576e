package dev.laketail.mysql.binlog;

import static dev.laketail.mysql.value.Bytes.littleEndian;
import static java.nio.charset.StandardCharsets.UTF_8;

/** Reads the binlog's little-endian fields one after another. */
public final class Bytes {
  private final byte[] bytes;
  private int at;

  public Bytes(byte[] bytes, int at) {
    this.bytes = bytes;
    this.at = at;
  }

  public static boolean isSet(byte[] bytes, int bitmapAt, int bit) {
    return (bytes[bitmapAt + (bit >> 3)] >> (bit & 7) & 1) != 0;
  }

  public static int bitmapLength(int bits) {
    return (bits + 7) >> 3;
  }

  public int at() {
    return at;
  }

  public Bytes skip(int length) {
    at += length;
    return this;
  }

  public long number(int length) {
    at += length;
    return littleEndian(bytes, at - length, length);
  }

  int small(int length) {
    return (int) number(length);
  }

  /** Reads a number whose first byte tells its length. */
  public long packed() {
    int first = small(1);
    return first < 252 ? first : number(first == 252 ? 2 : first == 253 ? 3 : 8);
  }

  /** Reads a name and the zero that ends it. */
  String name(int length) {
    at += length + 1;
    return new String(bytes, at - length - 1, length, UTF_8);
  }
}
