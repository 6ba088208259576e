package dev.laketail.mysql.value;

import dev.laketail.core.RowBuilder;
import org.jspecify.annotations.Nullable;

/** A type whose values follow their length, both in a result and in the log. */
abstract class StringCodec implements Codec {
  @Override
  public final int readResult(byte[] bytes, int at, RowBuilder into) {
    int end = Bytes.stringEnd(bytes, at);
    add(bytes, Bytes.stringStart(bytes, at), end, into);
    return end;
  }

  @Override
  public final @Nullable LoggedReader logged(LoggedType logged) {
    if (!isLoggedAs(logged)) {
      return null;
    }
    int lengthBytes = logged.lengthBytes();
    boolean compressed = CompressedValues.areIn(logged);
    return (bytes, at, into) -> {
      int start = at + lengthBytes;
      int end = start + (int) Bytes.littleEndian(bytes, at, lengthBytes);
      if (compressed) {
        byte[] value = CompressedValues.expand(bytes, start, end);
        addLogged(value, 0, value.length, into);
      } else {
        addLogged(bytes, start, end, into);
      }
      return end;
    };
  }

  abstract boolean isLoggedAs(LoggedType logged);

  /** Adds a value as a result has it. */
  abstract void add(byte[] bytes, int start, int end, RowBuilder into);

  void addLogged(byte[] bytes, int start, int end, RowBuilder into) {
    add(bytes, start, end, into);
  }

  /** Tells whether a column of text or bytes has the kind and the size that the log shows. */
  static boolean matches(Declaration type, LoggedType logged) {
    if (type.isLargeObject()) {
      return logged.is(LoggedType.BLOB, type.width())
          || logged.is(LoggedType.COMPRESSED_BLOB, type.width());
    }
    int maxBytes = (int) type.maxBytes();
    if (type.isPadded()) {
      return logged.realCode() == LoggedType.STRING && logged.stringBytes() == maxBytes;
    }
    return logged.is(LoggedType.VARCHAR, maxBytes)
        || logged.is(LoggedType.COMPRESSED_VARCHAR, maxBytes + 1);
  }
}
