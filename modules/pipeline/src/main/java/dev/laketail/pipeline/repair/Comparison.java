package dev.laketail.pipeline.repair;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.laketail.core.Cells;
import dev.laketail.core.Values;
import dev.laketail.pipeline.derive.Picker;
import dev.laketail.pipeline.derive.RowSet;
import dev.laketail.pipeline.repair.Verification.Difference;
import dev.laketail.pipeline.schema.LakeColumn;
import dev.laketail.pipeline.support.Budget;
import dev.laketail.pipeline.support.Tasks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares two sets of rows by checksums. Keys are spread over buckets, each with the sum of its
 * rows' hashes, and only the rows of buckets that differ are then looked at one by one.
 */
final class Comparison {
  private static final Hasher64 HASHER = Hashing.komihash5_0();
  private static final Pattern DIGITS = Pattern.compile("\\d+");
  private static final int MAX_BUCKET_BITS = 18;
  private static final int MAX_SHOWN_CHARACTERS = 200;

  /** What is kept of a row that may differ, besides a hash for each column. */
  private static final int DIGEST_BYTES = 400;

  private final List<LakeColumn> columns;
  private final List<Integer> key;
  private final Executor helpers;
  private final long maxDigests;
  private final int bucketBits;
  private final AtomicLongArray sums;
  private final List<Difference> examples = new ArrayList<>();
  private long differing;

  private record Digest(long hash, long[] cells, Map<String, @Nullable String> key) {}

  /** The rows of one key on both sides. */
  private record Pair(List<Digest> expected, List<Digest> actual) {}

  /**
   * Makes a comparison, which is used once.
   *
   * @param key the places of its columns among all; none if rows have no key
   */
  Comparison(
      List<LakeColumn> columns,
      List<Integer> key,
      long expectedRows,
      Budget budget,
      Executor helpers) {
    this.columns = columns;
    this.key = key.isEmpty() ? IntStream.range(0, columns.size()).boxed().toList() : key;
    this.helpers = helpers;
    this.maxDigests =
        2L
            * budget.bufferBytes()
            / ((long) DIGEST_BYTES * this.key.size() + (long) Long.BYTES * columns.size());
    this.bucketBits =
        Math.min(MAX_BUCKET_BITS, Long.SIZE - Long.numberOfLeadingZeros(expectedRows | 1));
    this.sums = new AtomicLongArray(1 << bucketBits);
  }

  Verification run(long startedMicros, RowSet expected, RowSet actual) {
    LongAdder[] rows = {new LongAdder(), new LongAdder()};
    scan(
        expected,
        actual,
        (side, keyHash, row) -> {
          long hash = HASHER.hashBytesToLong(row);
          sums.addAndGet(bucketOf(keyHash), side == 0 ? hash : -hash);
          rows[side].increment();
        });
    long rowsPerBucket = 1 + (rows[0].sum() + rows[1].sum()) / sums.length();
    int[] suspect =
        IntStream.range(0, sums.length()).filter(bucket -> sums.get(bucket) != 0).toArray();
    BitSet examined = new BitSet();
    Arrays.stream(suspect)
        .limit(Math.max(1, maxDigests / (rowsPerBucket + 1)))
        .forEach(examined::set);
    boolean whole = examined.isEmpty() || examine(examined, expected, actual);
    int unexamined = suspect.length - examined.cardinality();
    long atLeast =
        Math.max(
            Math.max(differing, examined.cardinality()) + unexamined,
            Math.abs(rows[0].sum() - rows[1].sum()));
    examples.sort(Comparator.comparing(Comparison::sortKey));
    return new Verification(
        startedMicros,
        Values.nowMicros(),
        rows[0].sum(),
        rows[1].sum(),
        atLeast,
        unexamined > 0 || !whole,
        List.copyOf(examples),
        null);
  }

  /** Pads numbers, so that key 9 comes before key 10. */
  private static String sortKey(Difference example) {
    return DIGITS
        .matcher(example.key().toString())
        .replaceAll(at -> "0".repeat(Math.max(0, 20 - at.group().length())) + at.group());
  }

  /** Returns false if there were more keys than it had room for. */
  private boolean examine(BitSet buckets, RowSet expected, RowSet actual) {
    Map<Long, Pair> pairs = new HashMap<>();
    AtomicBoolean whole = new AtomicBoolean(true);
    scan(
        expected,
        actual,
        (side, keyHash, row) -> {
          if (buckets.get(bucketOf(keyHash))) {
            Digest digest = digest(row);
            synchronized (pairs) {
              if (pairs.size() > 2 * maxDigests + Verification.MAX_EXAMPLES
                  && !pairs.containsKey(keyHash)) {
                whole.set(false);
                return;
              }
              Pair pair =
                  pairs.computeIfAbsent(
                      keyHash, any -> new Pair(new ArrayList<>(1), new ArrayList<>(1)));
              add(
                  digest,
                  side == 0 ? pair.expected() : pair.actual(),
                  side == 0 ? pair.actual() : pair.expected());
            }
          }
        });
    pairs.values().forEach(this::report);
    return whole.get();
  }

  /** A row that the other side has too cancels out, and equal rows share one digest. */
  private static void add(Digest digest, List<Digest> own, List<Digest> other) {
    for (int i = other.size() - 1; i >= 0; i--) {
      if (other.get(i).hash() == digest.hash()) {
        other.remove(i);
        return;
      }
    }
    own.add(!own.isEmpty() && own.get(0).hash() == digest.hash() ? own.get(0) : digest);
  }

  private void report(Pair pair) {
    int count = Math.max(pair.expected().size(), pair.actual().size());
    differing += count;
    for (int i = 0; i < count && examples.size() < Verification.MAX_EXAMPLES; i++) {
      if (i >= pair.actual().size()) {
        examples.add(
            new Difference(
                Verification.Kind.MISSING_IN_SILVER, pair.expected().get(i).key(), List.of()));
      } else if (i >= pair.expected().size()) {
        examples.add(
            new Difference(
                Verification.Kind.ONLY_IN_SILVER, pair.actual().get(i).key(), List.of()));
      } else {
        Digest one = pair.expected().get(i);
        Digest other = pair.actual().get(i);
        List<String> names =
            IntStream.range(0, columns.size())
                .filter(column -> one.cells()[column] != other.cells()[column])
                .mapToObj(column -> columns.get(column).name())
                .toList();
        examples.add(new Difference(Verification.Kind.DIFFERS, one.key(), names));
      }
    }
  }

  private Digest digest(byte[] row) {
    long[] cells = new long[columns.size()];
    Map<String, @Nullable String> shown = new LinkedHashMap<>();
    for (int column = 0, at = 0; column < cells.length; column++, at = Cells.next(row, at)) {
      cells[column] = HASHER.hashBytesToLong(row, at, Cells.next(row, at) - at);
      if (key.contains(column)) {
        String text = Values.text(columns.get(column).type(), row, at);
        shown.put(
            columns.get(column).name(),
            Cells.isNull(row, at)
                ? null
                : text.substring(0, Math.min(text.length(), MAX_SHOWN_CHARACTERS)));
      }
    }
    return new Digest(HASHER.hashBytesToLong(row), cells, shown);
  }

  private interface Visitor {
    void visit(int side, long keyHash, byte[] row);
  }

  private void scan(RowSet expected, RowSet actual, Visitor visitor) {
    List<Runnable> parts = new ArrayList<>();
    // Silver's files are fewer and slower to read, so they start first.
    for (int side : new int[] {1, 0}) {
      for (Consumer<Consumer<byte[]>> part : (side == 0 ? expected : actual).parts()) {
        Picker picker = new Picker(key);
        parts.add(
            () ->
                part.accept(
                    row -> visitor.visit(side, HASHER.hashBytesToLong(picker.pick(row)), row)));
      }
    }
    Tasks.forEach(parts, helpers, Runnable::run);
  }

  private int bucketOf(long keyHash) {
    return (int) (keyHash >>> (Long.SIZE - bucketBits));
  }
}
