package dev.laketail.postgres.value;

import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;

/** The types that land as the server's text. */
final class StringCodecs {
  /** For types whose binary form is their text. */
  static final ColumnCodec TEXT = new Text(0);

  /** The binary form is a version byte and then the text. */
  static final ColumnCodec JSONB = new Text(1);

  static final ColumnCodec UUID = new Uuid();
  static final ColumnCodec ANY = new Any();

  private StringCodecs() {}

  private static class Text extends Codec {
    private final int headerBytes;

    Text(int headerBytes) {
      super(ValueType.STRING);
      this.headerBytes = headerBytes;
    }

    @Override
    public void readBinary(byte[] bytes, int offset, int length, RowBuilder out) {
      out.addBytes(bytes, offset + headerBytes, length - headerBytes);
    }

    @Override
    public void readText(byte[] bytes, int offset, int length, RowBuilder out) {
      out.addBytes(bytes, offset, length);
    }
  }

  private static final class Uuid extends Text {
    private static final String HEX_DIGITS = "0123456789abcdef";
    private static final ThreadLocal<byte[]> SCRATCH = ThreadLocal.withInitial(() -> new byte[36]);

    Uuid() {
      super(0);
    }

    @Override
    public void readBinary(byte[] bytes, int offset, int length, RowBuilder out) {
      byte[] text = SCRATCH.get();
      int to = 0;
      for (int i = 0; i < 16; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10) {
          text[to++] = '-';
        }
        text[to++] = (byte) HEX_DIGITS.charAt((bytes[offset + i] >> 4) & 15);
        text[to++] = (byte) HEX_DIGITS.charAt(bytes[offset + i] & 15);
      }
      out.addBytes(text);
    }
  }

  private static final class Any extends PrintedCodec {
    Any() {
      super(ValueType.STRING);
    }

    @Override
    public void readText(byte[] bytes, int offset, int length, RowBuilder out) {
      ServerText.add(bytes, offset, length, out);
    }
  }
}
