package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.testkit.Await;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A run verifies by itself, repairs what it finds and keeps the results. */
class VerifyScheduleTest {
  @AutoClose private final Scenario shop = new Scenario();

  @Test
  void aWrongValueIsRepairedAndRecordedWithinTheSetHours() {
    shop.sql(
        "CREATE TABLE parts (id int PRIMARY KEY, v int); INSERT INTO parts VALUES (1, 0), (2, 0)");
    LocalTime now = LocalTime.now(ZoneId.systemDefault()).truncatedTo(ChronoUnit.MINUTES);
    String settings = "verify_every: %s\nverify_hours: '%s-%s'";
    shop.settings(settings.formatted("1ms", now.plusHours(6), now.plusHours(7)));
    shop.runOnce();
    shop.database().executeUnlogged("parts", "UPDATE parts SET v = 7 WHERE id = 2");
    shop.runOnce();
    assertThat(shop.status("parts").verified()).isNull();
    assertThat(shop.rows("silver.parts")).containsExactly("1|0", "2|0");

    shop.settings(settings.formatted("200ms", now.minusHours(2), now.plusHours(2)));
    shop.start();
    Await.until(
        "a verification finds nothing",
        () ->
            shop.status("parts").verified() != null
                && shop.status("parts").verified().differingRows() == 0);
    shop.stop();

    shop.assertRepaired("parts", "verification");
    String results = "laketail.verifications";
    assertThat(
            shop.rows(
                results,
                "lake_table",
                "source_rows",
                "silver_rows",
                "differing_rows",
                "repaired_rows"))
        .containsOnly("parts|2|2|0|0", "parts|2|2|1|1")
        .containsOnlyOnce("parts|2|2|1|1");
    assertThat(shop.rowsWhere(results, "differing_rows > 0", "differences"))
        .singleElement()
        .asString()
        .contains("\"id\":\"2\"", "[\"v\"]");
  }
}
