package dev.laketail.postgres.value;

import dev.laketail.core.ValueType;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.postgresql.core.Oid;

/** Finds the codec for each type of one database. Thread-safe. */
public final class TypeCatalog {
  /**
   * The settings under which every value has one text, and a literal one meaning. Apply them to
   * each connection with SET: the driver's own time zone would override a start-up option, and
   * RESET must still lead to the database's currency.
   */
  public static final Map<String, String> SESSION_SETTINGS =
      Map.ofEntries(
          Map.entry("DateStyle", "ISO"),
          Map.entry("IntervalStyle", "iso_8601"),
          Map.entry("TimeZone", "UTC"),
          Map.entry("bytea_output", "hex"),
          Map.entry("extra_float_digits", "3"),
          Map.entry("lc_monetary", "C"),
          Map.entry("search_path", "pg_catalog"),
          Map.entry("quote_all_identifiers", "off"),
          Map.entry("client_encoding", "UTF8"),
          Map.entry("array_nulls", "on"),
          Map.entry("xmloption", "content"),
          Map.entry("standard_conforming_strings", "on"));

  private static final int XID = 28;
  private static final int CID = 29;
  private static final int XID8 = 5069;

  /** Types such as point and int2vector have elements too, but not an array's text. */
  private static final String DESCRIBE_TYPE =
      """
      SELECT t.typtype, t.typbasetype, t.typtypmod, e.oid AS element, e.typdelim
      FROM pg_catalog.pg_type t
      LEFT JOIN pg_catalog.pg_type e
        ON e.oid = t.typelem AND t.typoutput = 'pg_catalog.array_out'::pg_catalog.regproc
      WHERE t.oid = ?::pg_catalog.oid
      """;

  private record Key(int typeOid, int typmod) {}

  private final Map<Key, ColumnCodec> codecs = new ConcurrentHashMap<>();

  /**
   * Returns the codec for a column's type. A type that has been dropped reads as text.
   *
   * @param connection has the {@link #SESSION_SETTINGS}; used only for a type not seen before
   */
  public ColumnCodec codec(Connection connection, int typeOid, int typmod) throws SQLException {
    Key key = new Key(typeOid, typmod);
    ColumnCodec codec = codecs.get(key);
    if (codec == null) {
      codec = create(connection, typeOid, typmod);
      codecs.put(key, codec);
    }
    return codec;
  }

  private ColumnCodec create(Connection connection, int typeOid, int typmod) throws SQLException {
    return switch (typeOid) {
      case Oid.BOOL -> PrimitiveCodecs.BOOLEAN;
      case Oid.INT2, Oid.INT4 -> PrimitiveCodecs.INT;
      case Oid.INT8 -> PrimitiveCodecs.LONG;
      case Oid.OID, XID, CID -> PrimitiveCodecs.UNSIGNED_INT;
      case XID8 -> new UnsignedLongCodec();
      case Oid.FLOAT4 -> PrimitiveCodecs.FLOAT;
      case Oid.FLOAT8 -> PrimitiveCodecs.DOUBLE;
      case Oid.NUMERIC -> DecimalCodec.forTypmod(typmod);
      case Oid.MONEY -> MoneyCodec.forDatabase(connection);
      case Oid.DATE -> new DateCodec();
      case Oid.TIMESTAMP -> new TimestampCodec(ValueType.TIMESTAMP);
      case Oid.TIMESTAMPTZ -> new TimestampCodec(ValueType.TIMESTAMPTZ);
      case Oid.BYTEA -> new ByteaCodec();
      case Oid.TEXT, Oid.VARCHAR, Oid.BPCHAR, Oid.NAME, Oid.JSON -> StringCodecs.TEXT;
      case Oid.JSONB -> StringCodecs.JSONB;
      case Oid.UUID -> StringCodecs.UUID;
      default -> lookUp(connection, typeOid, typmod);
    };
  }

  private ColumnCodec lookUp(Connection connection, int typeOid, int typmod) throws SQLException {
    try (PreparedStatement query = connection.prepareStatement(DESCRIBE_TYPE)) {
      query.setLong(1, Integer.toUnsignedLong(typeOid));
      try (ResultSet type = query.executeQuery()) {
        if (!type.next()) {
          return StringCodecs.ANY;
        }
        String kind = type.getString("typtype");
        if (kind.equals("d")) {
          return codec(connection, (int) type.getLong("typbasetype"), type.getInt("typtypmod"));
        }
        int elementOid = (int) type.getLong("element");
        if (elementOid == 0) {
          return kind.equals("e") ? StringCodecs.TEXT : StringCodecs.ANY;
        }
        ColumnCodec element = codec(connection, elementOid, typmod);
        // Lists do not nest, so the elements of an array of domains over arrays stay text.
        return new ArrayCodec(
            element instanceof ArrayCodec ? StringCodecs.ANY : element,
            type.getString("typdelim").charAt(0));
      }
    }
  }
}
