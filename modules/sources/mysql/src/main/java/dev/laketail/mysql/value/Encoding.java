package dev.laketail.mysql.value;

import dev.laketail.core.RowBuilder;

/** Turns the text of one character set into UTF-8. Thread-safe. */
abstract class Encoding {
  /** Marks a character from which the server would not get the same bytes back. */
  static final int INEXACT = 1 << 24;

  static final int UNKNOWN = '?' | INEXACT;

  /**
   * Adds the text as a cell. If it does not tell which bytes the source holds, the cell also keeps
   * those in hex, so that nothing is lost and two keys never become one.
   */
  final void add(byte[] bytes, int start, int end, RowBuilder into) {
    int at = unchangedEnd(bytes, start, end);
    if (at == end) {
      into.addBytes(bytes, start, end - start);
      return;
    }
    TextBuffer text = TextBuffer.scratch();
    text.reserve(end - start);
    text.append(bytes, start, at);
    boolean exact = true;
    while (at < end) {
      long next = next(bytes, at, end);
      exact &= (next & INEXACT) == 0;
      text.appendCodePoint((int) next & ~INEXACT);
      at += (int) (next >> 32);
    }
    if (exact) {
      text.addTo(into);
    } else {
      text.addTo(into.startRaw());
      into.addString(Bytes.hexNumber(bytes, start, end));
    }
  }

  /** Returns the offset up to which the bytes are known to be their own UTF-8. */
  int unchangedEnd(byte[] bytes, int start, int end) {
    return start;
  }

  /** Returns the next {@link #character}. */
  abstract long next(byte[] bytes, int at, int end);

  /** Joins a code point, perhaps {@link #INEXACT}, with the count of bytes that it stands for. */
  static long character(int codePoint, int length) {
    return (long) length << 32 | codePoint;
  }
}
