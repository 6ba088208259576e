package dev.laketail.lake;

import dev.laketail.core.ValueType;
import java.util.function.IntSupplier;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** The Iceberg type of each value type. */
public final class IcebergTypes {
  private IcebergTypes() {}

  public static Type of(ValueType type, IntSupplier nextFieldId) {
    return switch (type.kind()) {
      case BOOLEAN -> Types.BooleanType.get();
      case INT -> Types.IntegerType.get();
      case LONG -> Types.LongType.get();
      case FLOAT -> Types.FloatType.get();
      case DOUBLE -> Types.DoubleType.get();
      case DECIMAL -> Types.DecimalType.of(type.precision(), type.scale());
      case DATE -> Types.DateType.get();
      case TIMESTAMP -> Types.TimestampType.withoutZone();
      case TIMESTAMPTZ -> Types.TimestampType.withZone();
      case STRING -> Types.StringType.get();
      case BINARY -> Types.BinaryType.get();
      case LIST ->
          Types.ListType.ofOptional(nextFieldId.getAsInt(), of(type.elementOrThrow(), nextFieldId));
    };
  }
}
