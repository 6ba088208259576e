package dev.laketail.pipeline.bronze;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.Change;
import dev.laketail.core.Op;
import dev.laketail.core.Stamp;
import dev.laketail.pipeline.support.Budget;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangeSorterTest {
  @ParameterizedTest(name = "rows from {0} bytes are large")
  @ValueSource(ints = {50_000, 1 << 30})
  void anyNumberOfRunsComesOutInOrderAndOnce(int largeRowBytes, @TempDir Path folder) {
    Random random = new Random(largeRowBytes);
    TreeSet<Integer> added = new TreeSet<>();
    List<Integer> drained = new ArrayList<>();
    try (ChangeSorter sorter = new ChangeSorter(new Budget(1, 2000, 0, largeRowBytes, 0), folder)) {
      for (int i = 0; i < 8000; i++) {
        int place = random.nextInt(10_000);
        added.add(place);
        sorter.accept(
            new Change(Op.INSERT, new Stamp(place / 7, 0, ""), place % 7, null, rowAt(place)));
      }
      sorter.drain(
          change -> {
            int place = (int) (change.stamp().order() * 7 + change.rowOrder());
            assertThat(change.after()).isEqualTo(rowAt(place));
            drained.add(place);
          });
    }
    assertThat(drained).isEqualTo(List.copyOf(added));
  }

  private static byte[] rowAt(int place) {
    byte[] row = new byte[place % 200 == 0 ? 70_000 : place % 50];
    new Random(place).nextBytes(row);
    return row;
  }
}
