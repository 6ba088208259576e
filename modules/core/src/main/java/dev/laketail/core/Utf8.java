package dev.laketail.core;

/** Checks that text is the valid UTF-8 that a string in the lake must be. */
public final class Utf8 {
  private static final long HIGH_BITS = 0x8080808080808080L;

  private Utf8() {}

  /** Returns the offset of the first byte that is not ASCII, or the end. */
  public static int asciiEnd(byte[] bytes, int from, int end) {
    int at = from;
    while (at + Long.BYTES <= end && ((long) Cells.LONGS.get(bytes, at) & HIGH_BITS) == 0) {
      at += Long.BYTES;
    }
    while (at < end && bytes[at] >= 0) {
      at++;
    }
    return at;
  }

  /** Returns the offset of the first byte that begins no valid character, or the end. */
  public static int validEnd(byte[] bytes, int from, int end) {
    int at = asciiEnd(bytes, from, end);
    while (at < end) {
      int length = characterLength(bytes, at, end);
      if (length == 0) {
        break;
      }
      at += length;
      if (at < end && bytes[at] >= 0) {
        at = asciiEnd(bytes, at, end);
      }
    }
    return at;
  }

  /** Returns the length of the character that begins with a high byte, or 0 if it is invalid. */
  private static int characterLength(byte[] bytes, int at, int end) {
    int lead = bytes[at] & 0xff;
    int length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (lead < 0xc2 || lead > 0xf4 || length > end - at) {
      return 0;
    }
    // The second byte rules out overlong forms, surrogates and what lies beyond Unicode.
    int second = bytes[at + 1] & 0xff;
    int lowest = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    int highest = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    if (second < lowest || second > highest) {
      return 0;
    }
    for (int i = 2; i < length; i++) {
      if ((bytes[at + i] & 0xc0) != 0x80) {
        return 0;
      }
    }
    return length;
  }
}
