package dev.laketail.mysql.value;

import java.util.ArrayList;
import java.util.List;

/**
 * A column as a table map event describes it.
 *
 * @param code the server's number for the way in which the values are stored
 * @param metadata the bytes that qualify the code, as a little-endian number
 */
public record LoggedType(int code, int metadata) {
  static final int TINY = 1;
  static final int SHORT = 2;
  static final int LONG = 3;
  static final int FLOAT = 4;
  static final int DOUBLE = 5;
  static final int NULL = 6;
  static final int OLD_TIMESTAMP = 7;
  static final int LONGLONG = 8;
  static final int INT24 = 9;
  static final int DATE = 10;
  static final int OLD_TIME = 11;
  static final int OLD_DATETIME = 12;
  static final int YEAR = 13;
  static final int NEWDATE = 14;
  static final int VARCHAR = 15;
  static final int BIT = 16;
  static final int TIMESTAMP = 17;
  static final int DATETIME = 18;
  static final int TIME = 19;
  static final int TYPED_ARRAY = 20;
  static final int COMPRESSED_BLOB = 140;
  static final int COMPRESSED_VARCHAR = 141;
  static final int VECTOR = 242;
  static final int JSON = 245;
  static final int DECIMAL = 246;
  static final int ENUM = 247;
  static final int SET = 248;
  static final int BLOB = 252;
  static final int VAR_STRING = 253;
  static final int STRING = 254;
  static final int GEOMETRY = 255;

  /** Reads the codes of a table map, and their metadata, which starts after its own length. */
  public static List<LoggedType> parse(byte[] bytes, int typesAt, int count, int metadataAt) {
    List<LoggedType> types = new ArrayList<>(count);
    int at = metadataAt;
    for (int i = 0; i < count; i++) {
      int code = bytes[typesAt + i] & 0xff;
      int length =
          code == TYPED_ARRAY ? 1 + elementMetadataBytes(bytes[at] & 0xff) : metadataBytes(code);
      types.add(new LoggedType(code, (int) Bytes.littleEndian(bytes, at, length)));
      at += length;
    }
    return List.copyOf(types);
  }

  /**
   * Adds what only the catalog knows: a table map does not show the digits of a second in MariaDB's
   * temporal formats from before 10.1, on which the size of their values depends.
   */
  public LoggedType in(ColumnType column) {
    if (code != OLD_TIME && code != OLD_DATETIME && code != OLD_TIMESTAMP) {
      return this;
    }
    Declaration type = Declaration.of(column);
    return type.family() == Family.DATE || type.family() == Family.TIME
        ? new LoggedType(code, type.size())
        : this;
  }

  /** Returns the offset after one value that is not NULL. */
  public int skip(byte[] bytes, int at) {
    int lengthBytes = lengthBytes();
    return lengthBytes == 0
        ? at + fixedBytes()
        : at + lengthBytes + (int) Bytes.littleEndian(bytes, at, lengthBytes);
  }

  public boolean isJson() {
    return code == JSON;
  }

  boolean is(int otherCode, int otherMetadata) {
    return code == otherCode && metadata == otherMetadata;
  }

  /** CHAR, ENUM and SET share one code, and the first byte of metadata tells them apart. */
  int realCode() {
    return code == STRING ? (metadata & 0xff) | 0x30 : code;
  }

  /** Returns the size of a CHAR, ENUM or SET, whose two high bits lie inverted in the real code. */
  int stringBytes() {
    return (~metadata & 0x30) << 4 | metadata >> 8;
  }

  /** Returns the size of the length that precedes a value, or 0 if values have a fixed size. */
  int lengthBytes() {
    return switch (realCode()) {
      case VARCHAR, VAR_STRING, COMPRESSED_VARCHAR -> metadata > 255 ? 2 : 1;
      case STRING -> stringBytes() > 255 ? 2 : 1;
      case BLOB, COMPRESSED_BLOB, JSON, GEOMETRY, VECTOR -> metadata;
      case TYPED_ARRAY -> 4;
      default -> 0;
    };
  }

  private int fixedBytes() {
    return switch (realCode()) {
      case NULL -> 0;
      case TINY, YEAR -> 1;
      case SHORT -> 2;
      case INT24, DATE, NEWDATE -> 3;
      case LONG, FLOAT -> 4;
      case LONGLONG, DOUBLE -> 8;
      case OLD_TIME -> TimeCodec.oldBytes(metadata);
      case OLD_DATETIME -> DateCodec.oldDateTimeBytes(metadata);
      case TIME -> 3 + Temporals.fractionBytes(metadata);
      case TIMESTAMP, OLD_TIMESTAMP -> 4 + Temporals.fractionBytes(metadata);
      case DATETIME -> 5 + Temporals.fractionBytes(metadata);
      case BIT -> (metadata >> 8) + ((metadata & 0xff) + 7) / 8;
      case DECIMAL -> PackedDecimals.size(metadata & 0xff, metadata >> 8);
      case ENUM, SET -> metadata >> 8;
      default -> throw new UnreadableValue("the binlog has a column of the unknown type " + code);
    };
  }

  private static int metadataBytes(int code) {
    return switch (code) {
      case FLOAT, DOUBLE, TIMESTAMP, DATETIME, TIME -> 1;
      case BLOB, COMPRESSED_BLOB, JSON, GEOMETRY, VECTOR -> 1;
      case VARCHAR, VAR_STRING, COMPRESSED_VARCHAR, BIT, DECIMAL, STRING, ENUM, SET -> 2;
      default -> 0;
    };
  }

  /** The hidden column of a multi-valued index names its elements' type, then their metadata. */
  private static int elementMetadataBytes(int code) {
    return code == VARCHAR ? 3 : metadataBytes(code);
  }
}
