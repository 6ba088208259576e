package dev.laketail.lake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laketail.core.LaketailException;
import dev.laketail.core.RowBuilder;
import dev.laketail.lake.LakeTable.Expect;
import dev.laketail.lake.parquet.ChunkEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LakeTableTest {
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.optional(1, "n", Types.LongType.get()));

  private Lake lake;
  private LakeTable table;

  @BeforeEach
  void createTable(@TempDir Path folder) {
    lake = Lake.openOrCreate(LakeSettings.at(folder.resolve("a lake's 100% path")));
    table = lake.table("test", "numbers");
    table.publish(table.draft(SCHEMA, PartitionSpec.unpartitioned()), FileSet.NONE, "0");
  }

  @AfterEach
  void closeLake() {
    lake.close();
  }

  @Test
  void aLakeCanBeOpenedWhileItIsMade(@TempDir Path folder) {
    for (int i = 0; i < 20; i++) {
      LakeSettings settings = LakeSettings.at(folder.resolve("lake" + i));
      CompletableFuture<Lake> made =
          CompletableFuture.supplyAsync(() -> Lake.openOrCreate(settings));
      while (!Lake.exists(settings) && !made.isDone()) {
        Thread.onSpinWait();
      }
      try (Lake onlooker = Lake.open(settings);
          Lake maker = made.join()) {
        maker.createNamespace("test");
        assertThat(onlooker.tableNames("test")).isEmpty();
      }
    }
  }

  @Test
  void aWriterThatMissedACommitIsFenced() {
    LakeTable stale = lake.table("test", "numbers");
    FileSet late = files();
    table.commit(files(), "1", Expect.ANYTHING);

    assertFenced(() -> stale.commit(late, "1", Expect.ANYTHING));
    assertFenced(() -> stale.commit(FileSet.NONE, "1", Expect.ANYTHING));
    assertFenced(
        () -> stale.publish(stale.draft(SCHEMA, PartitionSpec.unpartitioned()), late, "1"));
    assertThat(table.locateRows(Expect.UNTOUCHED)).hasSize(1);
  }

  @Test
  void progressOutlivesCompactionAndExpiryAndTellsThemFromARollback() {
    FileSet first = files();
    table.commit(first, "1", Expect.UNTOUCHED);
    Table other = iceberg();
    other.newRewrite().deleteFile(first.data().get(0)).addFile(file()).commit();
    other.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    LakeTable reopened = lake.table("test", "numbers");
    assertThat(reopened.progress()).isEqualTo("1");
    assertThat(reopened.meets(Expect.SAME_ROWS)).isTrue();
    assertThatThrownBy(() -> table.commit(files(), "2", Expect.UNTOUCHED))
        .isInstanceOf(ForeignChangeException.class);

    long compacted = other.currentSnapshot().snapshotId();
    table.commit(files(), "2", Expect.ROWS_KEPT);
    iceberg().manageSnapshots().rollbackTo(compacted).commit();
    iceberg().newAppend().appendFile(file()).commit();

    assertThat(lake.table("test", "numbers").meets(Expect.ROWS_KEPT)).isFalse();
  }

  @Test
  void rowsThatOthersAddedAreNotTakenForACompaction() {
    table.commit(files(), "1", Expect.UNTOUCHED);
    iceberg().newAppend().appendFile(file()).commit();

    assertThatThrownBy(() -> table.locateRows(Expect.SAME_ROWS))
        .isInstanceOf(ForeignChangeException.class);
  }

  @Test
  void snapshotsLevelOffAndNoRowGoesWithThem() {
    for (int commit = 1; commit <= 150; commit++) {
      table.commit(files(), "" + commit, Expect.UNTOUCHED);
    }

    assertThat(iceberg().snapshots()).hasSizeBetween(100, 120);
    assertThat(table.locateRows(Expect.UNTOUCHED)).hasSize(150);
  }

  @Test
  void aTableThatLaketailDidNotMakeIsNeverReplaced() {
    lake.catalog().createTable(TableIdentifier.of("test", "theirs"), SCHEMA);

    assertThatThrownBy(
            () -> lake.table("test", "theirs").draft(SCHEMA, PartitionSpec.unpartitioned()))
        .hasMessageContaining("test.theirs that laketail did not make");
  }

  private static void assertFenced(Runnable commit) {
    assertThatThrownBy(commit::run)
        .isInstanceOfSatisfying(
            LaketailException.class,
            e -> assertThat(e.kind()).isEqualTo(LaketailException.Kind.FENCED));
  }

  private Table iceberg() {
    return lake.catalog().loadTable(TableIdentifier.of("test", "numbers"));
  }

  private FileSet files() {
    return new FileSet(List.of(file()), List.of());
  }

  private DataFile file() {
    MessageType layout = table.files().fileSchema(List.of("n"));
    DataWriter writer = new DataWriter(table.files(), layout);
    byte[][] rows = {new RowBuilder().addLong(1).build()};
    writer.append(1, ChunkEncoder.encode(layout.getColumns(), rows));
    return writer.finish().get(0);
  }
}
