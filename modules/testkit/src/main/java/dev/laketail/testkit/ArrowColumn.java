package dev.laketail.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a column from pyiceberg_reader.py: its kind, its length, a byte per row that is zero for
 * NULL, and then only the other values. Python's own objects would be slow, and its dates end at
 * the years 1 and 9999.
 */
final class ArrowColumn {
  private ArrowColumn() {}

  static List<@Nullable Object> read(DataInputStream in) throws IOException {
    String kind = String.valueOf(Worker.readString(in));
    byte[] present = Worker.readBytes(in, in.readInt());
    IntFunction<Object> values = values(kind, in);
    List<@Nullable Object> column = new ArrayList<>(present.length);
    int next = 0;
    for (byte isPresent : present) {
      column.add(isPresent == 0 ? null : values.apply(next++));
    }
    return column;
  }

  private static IntFunction<Object> values(String kind, DataInputStream in) throws IOException {
    return switch (kind) {
      case "boolean" -> numbers(in, number -> number != 0);
      case "integer" -> numbers(in, number -> number);
      case "float" -> numbers(in, bits -> (float) Double.longBitsToDouble(bits));
      case "double" -> numbers(in, Double::longBitsToDouble);
      case "date" -> numbers(in, LocalDate::ofEpochDay);
      case "timestamptz" -> numbers(in, ArrowColumn::instant);
      case "timestamp" ->
          numbers(in, micros -> LocalDateTime.ofInstant(instant(micros), ZoneOffset.UTC));
      case "decimal" -> slices(in, bytes -> new BigDecimal(new String(bytes, UTF_8)));
      case "string" -> slices(in, bytes -> new String(bytes, UTF_8));
      case "binary" -> slices(in, bytes -> bytes);
      case "list" -> lists(in);
      case "map" -> maps(in);
      case "struct" -> structs(in);
      default -> throw new IOException("Unknown kind of column: " + kind);
    };
  }

  private static IntFunction<Object> numbers(DataInputStream in, Function<Long, Object> convert)
      throws IOException {
    long[] numbers = longs(in);
    return i -> convert.apply(numbers[i]);
  }

  private static IntFunction<Object> slices(DataInputStream in, Function<byte[], Object> convert)
      throws IOException {
    int[] offsets = offsets(in);
    byte[] data = Worker.readBytes(in, offsets[offsets.length - 1]);
    return i -> convert.apply(Arrays.copyOfRange(data, offsets[i], offsets[i + 1]));
  }

  private static IntFunction<Object> lists(DataInputStream in) throws IOException {
    int[] offsets = offsets(in);
    List<@Nullable Object> elements = read(in);
    return i -> elements.subList(offsets[i], offsets[i + 1]);
  }

  private static IntFunction<Object> maps(DataInputStream in) throws IOException {
    int[] offsets = offsets(in);
    List<@Nullable Object> keys = read(in);
    List<@Nullable Object> values = read(in);
    return i -> {
      Map<@Nullable Object, @Nullable Object> map = new HashMap<>();
      for (int entry = offsets[i]; entry < offsets[i + 1]; entry++) {
        map.put(keys.get(entry), values.get(entry));
      }
      return map;
    };
  }

  private static IntFunction<Object> structs(DataInputStream in) throws IOException {
    Map<String, List<@Nullable Object>> fields = new HashMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      fields.put(String.valueOf(Worker.readString(in)), read(in));
    }
    return i -> {
      Map<String, @Nullable Object> struct = new HashMap<>();
      fields.forEach((name, values) -> struct.put(name, values.get(i)));
      return struct;
    };
  }

  /** Reads the lengths of values and returns where each starts, and where the last ends. */
  private static int[] offsets(DataInputStream in) throws IOException {
    long[] lengths = longs(in);
    int[] offsets = new int[lengths.length + 1];
    for (int i = 0; i < lengths.length; i++) {
      offsets[i + 1] = Math.toIntExact(offsets[i] + lengths[i]);
    }
    return offsets;
  }

  private static long[] longs(DataInputStream in) throws IOException {
    byte[] bytes = Worker.readBytes(in, in.readInt());
    long[] longs = new long[bytes.length / Long.BYTES];
    ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).asLongBuffer().get(longs);
    return longs;
  }

  private static Instant instant(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }
}
