package dev.laketail.e2e;

import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/**
 * What happens to one table, and the check of it. Many share a scenario, which saves its runs.
 *
 * @param before statements with semicolons between them, each of which commits alone
 * @param after the same, for when the lake has the table
 */
record Alteration(String guarantee, String before, String after, Runnable check) {
  /** Makes the changes under a run or in the backlog of one, and returns a test for each. */
  static Stream<DynamicTest> play(Scenario shop, boolean running, Alteration... all) {
    Stream.of(all).forEach(each -> shop.sql(each.before.split(";")));
    shop.runOnce();
    if (running) {
      shop.start();
      shop.catchUp();
    }
    Stream.of(all).forEach(each -> shop.sql(each.after.split(";")));
    shop.catchUp();
    return Stream.of(all).map(each -> DynamicTest.dynamicTest(each.guarantee, each.check::run));
  }
}
