package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.pipeline.TableStatus.Phase;
import dev.laketail.testkit.Await;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A repair enters the lake whole or not at all, wherever the process dies. */
class RepairKillTest {
  @AutoClose private final Scenario shop = new Scenario();

  @Test
  void killsDuringARepairLoseAndDoubleNothing() throws Exception {
    shop.sql(
        "CREATE TABLE parts (id int PRIMARY KEY, v int)",
        "INSERT INTO parts SELECT g, 0 FROM generate_series(1, 20000) g");
    shop.runOnce();
    List<String> before = shop.rows("silver.parts");
    shop.sql("DELETE FROM parts WHERE id <= 1000", "UPDATE parts SET v = 9 WHERE id > 15000");
    List<String> after = Scenario.lines(shop.database().canonicalRows("parts"));
    shop.slot("pg_drop_replication_slot(slot_name)");
    Files.writeString(
        shop.folder().resolve("laketail.yaml"),
        "commit_interval: 50ms\nsource: {max_rows_per_second: 100}");
    try (LaketailProcess run = new LaketailProcess(shop.folder(), "run", shop.database().url())) {
      awaitThenKill(run, () -> run.output().contains("Reading public.parts again"));
    }
    assertThat(shop.status("parts").phase()).isEqualTo(Phase.REPAIRING);
    assertThat(shop.rows("silver.parts")).isEqualTo(before);

    Files.writeString(shop.folder().resolve("laketail.yaml"), "commit_interval: 50ms");
    try (LaketailProcess run = new LaketailProcess(shop.folder(), "run", shop.database().url())) {
      awaitThenKill(run, () -> shop.status("parts").gap().repairedAt() != null);
    }
    assertThat(shop.rows("silver.parts")).isIn(before, after);

    shop.runOnce();
    shop.assertRepaired("parts", "slot");
    assertThat(shop.rowsWhere("bronze.parts", "_op IN ('c', 'u', 'd')", "id")).hasSize(6000);
    assertThat(shop.rows("gold.parts_history", "id")).hasSize(25_000);
  }

  private void awaitThenKill(LaketailProcess run, Callable<Boolean> moment) {
    Await.until(
        "the moment has come",
        () -> {
          run.assertAlive();
          return moment.call();
        });
    run.close();
    Await.until("the slot is free", () -> !"t".equals(shop.slot("active")));
  }
}
