package dev.laketail.pipeline.repair;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.pipeline.derive.RowSet;
import dev.laketail.pipeline.repair.Verification.Difference;
import dev.laketail.pipeline.repair.Verification.Kind;
import dev.laketail.pipeline.schema.LakeColumn;
import dev.laketail.pipeline.support.Budget;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ComparisonTest {
  private static final List<Integer> KEY = List.of(0);
  private static final int ROOMY = 1 << 24;

  @Test
  void itNamesExactlyTheKeysAndColumnsThatDifferInAnyOrderOfRows() {
    List<byte[]> silver = new ArrayList<>(rows(5000, "a"));
    silver.set(7, row(7, "b", "a"));
    silver.set(8, row(9000, "a", "b"));
    Collections.reverse(silver);

    Verification found = compare(KEY, rows(5000, "a"), silver, ROOMY);

    assertThat(found.examples())
        .containsExactly(
            new Difference(Kind.DIFFERS, Map.of("id", "7"), List.of("one", "other")),
            new Difference(Kind.MISSING_IN_SILVER, Map.of("id", "8"), List.of()),
            new Difference(Kind.ONLY_IN_SILVER, Map.of("id", "9000"), List.of()));
    assertThat(found.differingRows()).isEqualTo(3);
    assertThat(found.atLeast()).isFalse();
  }

  @Test
  void aRowThatSilverHasTwiceIsFound() {
    List<byte[]> twice = List.of(row(0, "a", "b"), row(0, "a", "b"));

    assertThat(compare(KEY, rows(1, "a"), twice, ROOMY).examples())
        .containsExactly(new Difference(Kind.ONLY_IN_SILVER, Map.of("id", "0"), List.of()));
  }

  @Test
  void withoutAKeyEqualRowsAreCounted() {
    byte[] row = row(1, "a", "b");

    Verification found =
        compare(List.of(), Collections.nCopies(5, row), Collections.nCopies(3, row), ROOMY);

    assertThat(found.examples())
        .map(Difference::kind)
        .containsExactly(Kind.MISSING_IN_SILVER, Kind.MISSING_IN_SILVER);
  }

  @Test
  void withMoreDifferencesThanFitInMemoryTheCountIsALowerBoundAndSaysSo() {
    Verification roomy = compare(KEY, rows(5000, "a"), rows(5000, "x"), ROOMY);
    Verification tight = compare(KEY, rows(5000, "a"), rows(5000, "x"), 4000);

    assertThat(roomy.differingRows()).isEqualTo(5000);
    assertThat(roomy.atLeast()).isFalse();
    assertThat(roomy.examples()).hasSize(Verification.MAX_EXAMPLES);
    assertThat(tight.differingRows()).isBetween(2500L, 5000L);
    assertThat(tight.atLeast()).isTrue();
    assertThat(tight.examples()).isNotEmpty().allMatch(each -> each.kind() == Kind.DIFFERS);
  }

  private static Verification compare(
      List<Integer> key, List<byte[]> source, List<byte[]> silver, int bufferBytes) {
    List<LakeColumn> columns =
        Stream.of(
                new SourceColumn("id", ValueType.LONG),
                new SourceColumn("one", ValueType.STRING),
                new SourceColumn("other", ValueType.STRING))
            .map(column -> new LakeColumn(column, column.name(), false))
            .toList();
    Budget budget = new Budget(1, bufferBytes, 0, 0, 0);
    return new Comparison(columns, key, silver.size(), budget, Runnable::run)
        .run(0, new RowSet(List.of(source::forEach)), new RowSet(List.of(silver::forEach)));
  }

  private static List<byte[]> rows(int count, String one) {
    return IntStream.range(0, count).mapToObj(id -> row(id, one, "b")).toList();
  }

  private static byte[] row(long id, String one, String other) {
    return new RowBuilder().addLong(id).addString(one).addString(other).build();
  }
}
