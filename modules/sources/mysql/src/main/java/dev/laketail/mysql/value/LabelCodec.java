package dev.laketail.mysql.value;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.Utf8;
import dev.laketail.core.ValueType;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * ENUM and SET, which are read as their number and land as their labels. Where two numbers would
 * have the same text, as an empty or repeated label allows, one also keeps its number.
 */
final class LabelCodec implements Codec {
  private final boolean isSet;
  private final List<byte[]> labels;

  /** The number that each label stands for in an ENUM, and its position from 1 in a SET. */
  private final Map<ByteBuffer, Integer> ordinals = new HashMap<>();

  private final boolean[] ambiguous;
  private final boolean hasEmptyLabel;

  LabelCodec(Declaration type) {
    isSet = type.is("set");
    labels = Labels.of(type);
    ambiguous = new boolean[labels.size()];
    for (int i = 0; i < labels.size(); i++) {
      byte[] label = labels.get(i);
      boolean repeated = ordinals.putIfAbsent(ByteBuffer.wrap(label), i + 1) != null;
      boolean valid = Utf8.validEnd(label, 0, label.length) == label.length;
      ambiguous[i] = repeated || !valid || (isSet && label.length == 0);
    }
    hasEmptyLabel = ordinals.containsKey(ByteBuffer.allocate(0));
  }

  @Override
  public ValueType type() {
    return ValueType.STRING;
  }

  /** A bit operation is a BIGINT on both servers, whatever the column's length. */
  @Override
  public String selected(String quotedColumn) {
    return quotedColumn + " | 0";
  }

  @Override
  public int readResult(byte[] bytes, int at, RowBuilder into) {
    return read(bytes, at, Long.BYTES, into);
  }

  @Override
  public @Nullable LoggedReader logged(LoggedType logged) {
    int count = labels.size();
    int length = !isSet ? (count < 256 ? 1 : 2) : count > 32 ? 8 : (count + 7) / 8;
    return logged.is(LoggedType.STRING, length << 8 | (isSet ? LoggedType.SET : LoggedType.ENUM))
        ? (bytes, at, into) -> read(bytes, at, length, into)
        : null;
  }

  @Override
  public String literal(byte[] row, int cell) {
    if (Cells.isRaw(row, cell)) {
      return Long.toString(
          Long.parseUnsignedLong(Cells.stringValue(row, Cells.rawText(row, cell))));
    }
    String text = Cells.stringValue(row, cell);
    if (!isSet) {
      return Integer.toString(ordinal(text));
    }
    long members = 0;
    for (String member : text.isEmpty() ? new String[0] : text.split(",", -1)) {
      members |= 1L << (ordinal(member) - 1);
    }
    return Long.toString(members);
  }

  /** Tells whether the earlier type's cells stay, even if an ALTER copies them by their text. */
  boolean continues(LabelCodec earlier) {
    return labels.size() >= earlier.labels.size()
        && !hasEmptyLabel
        && IntStream.range(0, earlier.labels.size())
            .allMatch(i -> !ambiguous[i] && Arrays.equals(labels.get(i), earlier.labels.get(i)));
  }

  private int ordinal(String label) {
    return ordinals.getOrDefault(ByteBuffer.wrap(label.getBytes(StandardCharsets.UTF_8)), 0);
  }

  private int read(byte[] bytes, int at, int length, RowBuilder into) {
    long number = Bytes.littleEndian(bytes, at, length);
    long highest = isSet ? Long.SIZE - Long.numberOfLeadingZeros(number) : number;
    if (Long.compareUnsigned(highest, labels.size()) > 0) {
      throw new UnreadableValue("an ENUM or SET value has a number that no label has");
    }
    TextBuffer text = TextBuffer.scratch();
    boolean identifies = true;
    if (isSet) {
      for (long rest = number; rest != 0; rest &= rest - 1) {
        identifies &= append(Long.numberOfTrailingZeros(rest), text);
      }
    } else {
      // Zero is what a lenient sql_mode makes of a value that is no label.
      identifies = number == 0 ? !hasEmptyLabel : append((int) number - 1, text);
    }
    if (identifies) {
      text.addTo(into);
    } else {
      into.startRaw().addString(text.toString()).addString(Long.toUnsignedString(number));
    }
    return at + length;
  }

  /** Returns whether the text tells which label it is. */
  private boolean append(int index, TextBuffer text) {
    if (text.size() > 0) {
      text.append(',');
    }
    byte[] label = labels.get(index);
    text.append(label, 0, label.length);
    return !ambiguous[index];
  }
}
