package dev.laketail.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.TableName;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.postgres.Owners.Owner;
import dev.laketail.postgres.value.ColumnCodec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A relation as the log last described it, bound to the table that its rows are told under. */
final class LoggedRelation {
  record Field(String name, ColumnCodec codec, boolean identifies) {}

  /** The content of a Relation message. */
  record Description(long oid, TableName name, boolean wholeOldRows, List<Field> fields) {}

  private final Description description;
  private final Owner owner;
  private final Field[] fields;

  /** The field for each column, since a partition may order them otherwise than its root. */
  private final int[] order;

  private final boolean reordered;
  private final List<SourceColumn> columns;
  private final boolean namesRows;

  LoggedRelation(Description description, Owner owner) {
    this.description = description;
    this.owner = owner;
    fields = description.fields().toArray(Field[]::new);
    Comparator<Integer> asInRoot =
        Comparator.comparing(
            i -> owner.columns().indexOf(fields[i].name()), Integer::compareUnsigned);
    int[] asLogged = IntStream.range(0, fields.length).toArray();
    order =
        description.oid() == owner.rootOid()
            ? asLogged
            : Arrays.stream(asLogged).boxed().sorted(asInRoot).mapToInt(i -> i).toArray();
    reordered = !Arrays.equals(order, asLogged);
    columns =
        Arrays.stream(order)
            .mapToObj(i -> new SourceColumn(fields[i].name(), fields[i].codec().type()))
            .toList();
    Set<String> identity =
        Arrays.stream(fields)
            .filter(Field::identifies)
            .map(Field::name)
            .collect(Collectors.toSet());
    Set<String> expected = owner.identity();
    namesRows =
        description.wholeOldRows()
            || expected == null
            || (!identity.isEmpty() && identity.equals(expected))
            || (!identity.isEmpty()
                && identity.size() == expected.size()
                && !owner.columns().containsAll(identity));
  }

  Description description() {
    return description;
  }

  Owner owner() {
    return owner;
  }

  List<SourceColumn> columns() {
    return columns;
  }

  /**
   * Whether updates and deletes name their row by the identity that the table is known to have. An
   * identity with a column that has since been renamed is left for the audit to judge.
   */
  boolean namesRows() {
    return namesRows;
  }

  /**
   * Reads a tuple: a count, then for each field {@code n} (NULL), {@code u} (unchanged), or {@code
   * t} or {@code b} with a length and the value as text or binary.
   *
   * @param identityOnly whether the other fields are mere padding
   * @param checkText whether the server has not checked that its text is UTF-8
   */
  byte[] readRow(Wire wire, RowBuilder row, boolean identityOnly, boolean checkText)
      throws IOException {
    if (wire.readShort() != fields.length) {
      throw new IllegalStateException("A row of " + owner.name() + " does not fit its description");
    }
    for (Field field : fields) {
      char form = wire.readTag();
      boolean padding = identityOnly && !field.identifies();
      if (form == 'n' && !padding) {
        row.addNull();
      } else if (form == 'n' || form == 'u') {
        row.addUnsent();
      } else if (checkText) {
        readCheckedText(wire.readBytes(wire.readInt()), field.codec(), row);
      } else {
        wire.readValue(wire.readInt(), field.codec(), form == 'b', row);
      }
    }
    return reordered ? reorder(row.build(), row) : row.build();
  }

  private static void readCheckedText(byte[] text, ColumnCodec codec, RowBuilder row)
      throws CharacterCodingException {
    if (IntStream.range(0, text.length).anyMatch(i -> text[i] < 0)) {
      UTF_8.newDecoder().decode(ByteBuffer.wrap(text));
    }
    codec.readText(text, 0, text.length, row);
  }

  private byte[] reorder(byte[] logged, RowBuilder row) {
    int[] offsets = new int[fields.length];
    for (int i = 1; i < offsets.length; i++) {
      offsets[i] = Cells.next(logged, offsets[i - 1]);
    }
    for (int field : order) {
      row.addCell(logged, offsets[field]);
    }
    return row.build();
  }
}
