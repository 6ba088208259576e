package dev.laketail.mysql.value;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import dev.laketail.core.Values;

/** VECTOR: little-endian floats, which MariaDB logs as a VARBINARY. */
final class VectorCodec extends StringCodec {
  private static final ThreadLocal<RowBuilder> ELEMENTS = ThreadLocal.withInitial(RowBuilder::new);

  @Override
  public ValueType type() {
    return ValueType.listOf(ValueType.FLOAT);
  }

  @Override
  public String literal(byte[] row, int cell) {
    if (Cells.isRaw(row, cell)) {
      return Cells.stringValue(row, Cells.rawText(row, cell));
    }
    TextBuffer floats = new TextBuffer();
    int end = Cells.next(row, cell);
    for (int at = Cells.valueStart(row, cell); at < end; at = Cells.next(row, at)) {
      floats.append(row, Cells.valueStart(row, at), Cells.next(row, at));
    }
    // MySQL compares a vector only with another, and MariaDB only with bytes.
    return "/*!90000 TO_VECTOR('%s') */ /*M! %s */"
        .formatted(
            Values.of(type(), row, cell), Bytes.hexLiteral(floats.array(), 0, floats.size()));
  }

  @Override
  boolean isLoggedAs(LoggedType logged) {
    return logged.code() == LoggedType.VECTOR || logged.code() == LoggedType.VARCHAR;
  }

  @Override
  void add(byte[] bytes, int start, int end, RowBuilder into) {
    if ((end - start) % Float.BYTES != 0) {
      into.startRaw().addNull().addString(Bytes.hexNumber(bytes, start, end));
      return;
    }
    RowBuilder elements = ELEMENTS.get();
    for (int at = start; at < end; at += Float.BYTES) {
      elements.addFloat(Float.intBitsToFloat((int) Bytes.littleEndian(bytes, at, Float.BYTES)));
    }
    into.addBytes(elements.build());
  }
}
