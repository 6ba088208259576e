package dev.laketail.mysql.value;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import dev.laketail.mysql.client.Sessions;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the codec of each column type of one server. Thread-safe. */
public final class Codecs {
  private final Sessions sessions;
  private final CharacterSets characterSets;
  private final Map<ColumnType, Codec> codecs = new ConcurrentHashMap<>();

  public Codecs(Sessions sessions) {
    this.sessions = sessions;
    characterSets = new CharacterSets(sessions);
  }

  /** The first use of a float, or of a character set outside Unicode, asks the server. */
  public Codec of(ColumnType type) {
    Codec known = codecs.get(type);
    if (known != null) {
      return known;
    }
    Codec codec = create(Declaration.of(type), characterSets::encoding, this::isMariaDb);
    return Objects.requireNonNullElse(codecs.putIfAbsent(type, codec), codec);
  }

  /** Reads text, such as a statement, as the server would convert it. */
  public String decode(byte[] text, String charset) {
    RowBuilder cell = new RowBuilder();
    characterSets.encoding(charset).add(text, 0, text.length, cell);
    byte[] row = cell.build();
    return Cells.stringValue(row, Cells.stored(row, 0));
  }

  public static ValueType lakeType(ColumnType type) {
    return lakeType(Declaration.of(type));
  }

  /** Returns a clause that says why such a column cannot be followed exactly, or null if it can. */
  public static @Nullable String obstacle(ColumnType type) {
    return obstacle(Declaration.of(type));
  }

  static ValueType lakeType(Declaration type) {
    return create(type, charset -> UnicodeEncodings.UTF8, () -> false).type();
  }

  private boolean isMariaDb() {
    return sessions.call(session -> session.server().mariadb());
  }

  private static @Nullable String obstacle(Declaration type) {
    if (type.family() == Family.UNKNOWN) {
      return "laketail does not know the type " + type.name();
    }
    if (type.family() == Family.TEXT && !CharacterSets.isKnown(type.charset())) {
      return "laketail does not know the character set " + type.charset();
    }
    if (Labels.areInDoubt(type)) {
      return "the catalog shows a label with a question mark, which may stand for another character, and the server did not tell which";
    }
    return null;
  }

  private static Codec create(
      Declaration type, Function<String, Encoding> encodings, BooleanSupplier mariaDb) {
    return switch (obstacle(type) == null ? type.family() : Family.UNKNOWN) {
      case INTEGER -> new IntegerCodec(type);
      case DECIMAL -> new DecimalCodec(type.size(), type.scale());
      case FLOAT -> new FloatCodec(type.is("double"), mariaDb.getAsBoolean());
      case BIT -> new BitCodec(type.size());
      case YEAR -> new YearCodec(type.size() == 2);
      case DATE -> new DateCodec(type);
      case TIME -> new TimeCodec(type.size());
      case TEXT -> new TextCodec(type, encodings.apply(type.charset()));
      case BINARY -> new BinaryCodec(type);
      case LABELS -> new LabelCodec(type);
      case JSON -> new JsonCodec();
      case IDENTIFIER -> new IdentifierCodec(type);
      case VECTOR -> new VectorCodec();
      case GEOMETRY -> new GeometryCodec();
      case UNKNOWN -> new NullCodec();
    };
  }
}
