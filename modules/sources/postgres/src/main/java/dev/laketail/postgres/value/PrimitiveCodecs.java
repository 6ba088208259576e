package dev.laketail.postgres.value;

import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;

/** Booleans, integers and floats. */
final class PrimitiveCodecs {
  static final ColumnCodec BOOLEAN = new Bool();
  static final ColumnCodec INT = new Whole(ValueType.INT, -1);
  static final ColumnCodec LONG = new Whole(ValueType.LONG, -1);
  static final ColumnCodec UNSIGNED_INT = new Whole(ValueType.LONG, 0xffff_ffffL);
  static final ColumnCodec FLOAT = new Float4();
  static final ColumnCodec DOUBLE = new Float8();

  private PrimitiveCodecs() {}

  private static final class Bool extends Codec {
    Bool() {
      super(ValueType.BOOLEAN);
    }

    @Override
    public void readBinary(byte[] bytes, int offset, int length, RowBuilder out) {
      out.addBoolean(bytes[offset] != 0);
    }

    @Override
    public void readText(byte[] bytes, int offset, int length, RowBuilder out) {
      out.addBoolean(bytes[offset] == 't');
    }
  }

  private static final class Whole extends Codec {
    private final long mask;

    Whole(ValueType type, long mask) {
      super(type);
      this.mask = mask;
    }

    @Override
    public void readBinary(byte[] bytes, int offset, int length, RowBuilder out) {
      out.addLong(
          switch (length) {
            case Short.BYTES -> int16(bytes, offset);
            case Integer.BYTES -> int32(bytes, offset) & mask;
            default -> int64(bytes, offset);
          });
    }

    @Override
    public void readText(byte[] bytes, int offset, int length, RowBuilder out) {
      // The digits of the smallest long overflow to that same long, which negation keeps.
      int end = offset + length;
      out.addLong(
          bytes[offset] == '-' ? -digits(bytes, offset + 1, end) : digits(bytes, offset, end));
    }
  }

  private static final class Float4 extends Codec {
    Float4() {
      super(ValueType.FLOAT);
    }

    @Override
    public void readBinary(byte[] bytes, int offset, int length, RowBuilder out) {
      out.addFloat(Float.intBitsToFloat(int32(bytes, offset)));
    }

    @Override
    public void readText(byte[] bytes, int offset, int length, RowBuilder out) {
      out.addFloat(Float.parseFloat(ascii(bytes, offset, length)));
    }
  }

  private static final class Float8 extends Codec {
    Float8() {
      super(ValueType.DOUBLE);
    }

    @Override
    public void readBinary(byte[] bytes, int offset, int length, RowBuilder out) {
      out.addDouble(Double.longBitsToDouble(int64(bytes, offset)));
    }

    @Override
    public void readText(byte[] bytes, int offset, int length, RowBuilder out) {
      out.addDouble(Double.parseDouble(ascii(bytes, offset, length)));
    }
  }
}
