package dev.laketail.mysql.value;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A geometry, stored as its SRID and then well-known binary. It lands as extended well-known text,
 * such as {@code SRID=4326;POINT(13.4 52.5)}, with the coordinates in their stored order.
 */
final class GeometryCodec extends StringCodec {
  private static final List<String> SHAPES =
      List.of(
          "POINT",
          "LINESTRING",
          "POLYGON",
          "MULTIPOINT",
          "MULTILINESTRING",
          "MULTIPOLYGON",
          "GEOMETRYCOLLECTION");
  private static final int POINT = 0;
  private static final int POLYGON = 2;
  private static final int COLLECTION = 6;

  /** From a shape to the one that holds several of it. */
  private static final int MULTI = 3;

  private static final int MAX_DEPTH = 200;
  private static final Pattern TEXT = Pattern.compile("(?:SRID=(\\d+);)?(.*)");

  /**
   * Both servers read a MULTIPOINT without parentheses around each point, and not all with them.
   */
  private static final Pattern ENCLOSED_POINTS =
      Pattern.compile("(?<=MULTIPOINT\\()(?:,?\\([^()]*+\\))++");

  @Override
  public ValueType type() {
    return ValueType.STRING;
  }

  /** The SRID is put in afterwards, since MySQL would swap the axes of some. */
  @Override
  public String literal(byte[] row, int cell) {
    if (Cells.isRaw(row, cell)) {
      return Cells.stringValue(row, Cells.rawText(row, cell));
    }
    Matcher parts = TEXT.matcher(Cells.stringValue(row, cell));
    int srid =
        parts.matches() && parts.group(1) != null ? Integer.parseUnsignedInt(parts.group(1)) : 0;
    return "CONCAT(x'%08x', ST_AsBinary(ST_GeomFromText('%s')))"
        .formatted(
            Integer.reverseBytes(srid),
            ENCLOSED_POINTS
                .matcher(parts.group(2))
                .replaceAll(points -> points.group().replaceAll("[()]", "")));
  }

  @Override
  boolean isLoggedAs(LoggedType logged) {
    return logged.code() == LoggedType.GEOMETRY;
  }

  @Override
  void add(byte[] bytes, int start, int end, RowBuilder into) {
    TextBuffer text = TextBuffer.scratch();
    if (print(ByteBuffer.wrap(bytes, start, end - start).order(ByteOrder.LITTLE_ENDIAN), text)) {
      text.addTo(into);
    } else {
      into.startRaw().addNull().addString(Bytes.hexNumber(bytes, start, end));
    }
  }

  /** Returns false for bytes that are no geometry, which MariaDB lets a column hold. */
  private static boolean print(ByteBuffer stored, TextBuffer text) {
    try {
      long srid = Integer.toUnsignedLong(stored.getInt());
      if (srid != 0) {
        text.append("SRID=").appendDigits(srid, 1).append(';');
      }
      printNamed(stored, 0, text);
      return !stored.hasRemaining();
    } catch (BufferUnderflowException | UnreadableValue malformed) {
      return false;
    }
  }

  private static void printNamed(ByteBuffer stored, int depth, TextBuffer text) {
    int shape = shape(stored);
    require(shape >= POINT && shape <= COLLECTION && depth < MAX_DEPTH);
    printBody(stored, shape, depth, text.append(SHAPES.get(shape)));
  }

  private static void printBody(ByteBuffer stored, int shape, int depth, TextBuffer text) {
    int count = shape == POINT ? 1 : stored.getInt();
    if (count == 0 && shape == COLLECTION) {
      text.append(" EMPTY");
      return;
    }
    require(count > 0);
    for (int i = 0; i < count; i++) {
      text.append(i == 0 ? '(' : ',');
      if (shape < POLYGON) {
        printCoordinate(stored, text);
        printCoordinate(stored, text.append(' '));
      } else if (shape == POLYGON) {
        printBody(stored, POLYGON - 1, depth, text);
      } else if (shape == COLLECTION) {
        printNamed(stored, depth + 1, text);
      } else {
        require(shape(stored) == shape - MULTI);
        printBody(stored, shape - MULTI, depth, text);
      }
    }
    text.append(')');
  }

  private static void printCoordinate(ByteBuffer stored, TextBuffer text) {
    double coordinate = stored.getDouble();
    require(Double.isFinite(coordinate));
    Doubles.print(coordinate, text);
  }

  /** Reads a header: the byte order, which the servers store as little-endian, and the shape. */
  private static int shape(ByteBuffer stored) {
    require(stored.get() == 1);
    return stored.getInt() - 1;
  }

  private static void require(boolean wellFormed) {
    if (!wellFormed) {
      throw new UnreadableValue("a geometry is malformed");
    }
  }
}
