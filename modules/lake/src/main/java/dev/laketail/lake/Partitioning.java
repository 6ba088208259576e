package dev.laketail.lake;

import dev.laketail.core.Cells;
import dev.laketail.core.ValueType;
import dev.laketail.core.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Finds the partition of a row whose cells are the first columns of a table. */
public final class Partitioning {
  private static final Pattern TERM =
      Pattern.compile(
          "(?i)(year|month|day|hour|bucket|truncate)s?\\s*\\(\\s*(?:(\\d{1,9})\\s*,)?(.*)\\)");

  private record Field(int column, ValueType type, Function<Object, Object> transform) {}

  private final List<Field> fields = new ArrayList<>();

  @SuppressWarnings("unchecked")
  public Partitioning(PartitionSpec spec, List<ValueType> types) {
    for (PartitionField field : spec.fields()) {
      Types.NestedField source = spec.schema().findField(field.sourceId());
      int column = spec.schema().columns().indexOf(source);
      Transform<Object, Object> transform = (Transform<Object, Object>) field.transform();
      fields.add(new Field(column, types.get(column), transform.bind(source.type())));
    }
  }

  /**
   * Parses terms such as {@code region}, {@code day(created_at)} or {@code bucket(8, id)}.
   *
   * @param lakeName gives a column's name in the schema
   * @throws RuntimeException with a message for users, if a term does not fit the schema
   */
  public static PartitionSpec parse(
      List<String> terms, Schema schema, UnaryOperator<String> lakeName) {
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    for (String term : terms) {
      Matcher call = TERM.matcher(term.strip());
      if (!call.matches()) {
        spec.identity(lakeName.apply(term));
        continue;
      }
      String transform = call.group(1).toLowerCase(Locale.ROOT);
      String column = lakeName.apply(columnOf(term));
      String name = "_" + column + "_" + transform;
      boolean takesWidth = transform.equals("bucket") || transform.equals("truncate");
      if (takesWidth != (call.group(2) != null)) {
        throw new IllegalArgumentException(
            "write it as %s(%scolumn)".formatted(transform, takesWidth ? "N, " : ""));
      }
      switch (transform) {
        case "year" -> spec.year(column, name);
        case "month" -> spec.month(column, name);
        case "day" -> spec.day(column, name);
        case "hour" -> spec.hour(column, name);
        case "bucket" -> spec.bucket(column, Integer.parseInt(call.group(2)), name);
        default -> spec.truncate(column, Integer.parseInt(call.group(2)), name);
      }
    }
    return spec.build();
  }

  /** Returns the column that a term names. */
  public static String columnOf(String term) {
    Matcher call = TERM.matcher(term.strip());
    return call.matches() ? call.group(3).strip() : term;
  }

  public boolean isPartitioned() {
    return !fields.isEmpty();
  }

  public Partition of(byte[] row) {
    List<@Nullable Object> values = new ArrayList<>(fields.size());
    for (Field field : fields) {
      int cell = Cells.stored(row, Cells.offsetOf(row, field.column()));
      values.add(
          Cells.isValue(row, cell)
              ? field.transform().apply(icebergValue(field.type(), row, cell))
              : null);
    }
    return new Partition(values);
  }

  private static @Nullable Object icebergValue(ValueType type, byte[] row, int cell) {
    return switch (type.kind()) {
      case DATE -> Values.of(ValueType.INT, row, cell);
      case TIMESTAMP, TIMESTAMPTZ -> Values.of(ValueType.LONG, row, cell);
      default -> Values.of(type, row, cell);
    };
  }
}
