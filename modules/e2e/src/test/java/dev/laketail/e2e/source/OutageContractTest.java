package dev.laketail.e2e.source;

import static dev.laketail.testkit.Refusals.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.LaketailException;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.testkit.Await;
import dev.laketail.testkit.Follower;
import dev.laketail.testkit.Follower.Rows;
import dev.laketail.testkit.Proxy;
import dev.laketail.testkit.Server;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Every source fails in a way that can be tried again, and then has lost nothing. */
class OutageContractTest extends OnEveryVersion {
  private static final String UNAVAILABLE = "SOURCE_UNAVAILABLE";

  @Test
  void theLogGoesOnAfterACrashAndARestart() {
    Server server = closing(engine.start());
    database = server.createDatabase();
    Follower follower = followItems();
    database.execute("INSERT INTO items VALUES (1, 'a')");
    server.crash();
    assertFails(() -> follower.drainTo(Long.MAX_VALUE), UNAVAILABLE);
    assertFails(follower::survey, UNAVAILABLE);
    follower.stop();

    server.restart();
    database.execute("INSERT INTO items VALUES (2, 'b')");
    server.restart();
    database.execute("INSERT INTO items VALUES (3, 'c')");
    assertThat(follower.attach()).isNull();
    assertThat(follower.drain()).containsExactly("c items (1,a)", "c items (2,b)", "c items (3,c)");
    assertThat(follower.audit()).isEmpty();
  }

  @Test
  void aConnectionCutInsideATransactionLosesAndDoublesNothing() {
    create("items", "id int PRIMARY KEY, v text");
    Proxy proxy = closing(Proxy.to(database.server()));
    Follower follower = closing(new Follower(open(proxy.url(database)))).start();
    proxy.cutAfter(1 << 20);
    database.execute("INSERT INTO items SELECT g, repeat('p', 1500) FROM " + engine.numbers(2000));

    assertFails(() -> follower.drainTo(Long.MAX_VALUE), UNAVAILABLE);
    attachAgain(follower);
    assertThat(follower.drain()).hasSize(2000).doesNotHaveDuplicates();

    proxy.cutAfter(1 << 20);
    assertFails(() -> follower.copy("items"), UNAVAILABLE);
    assertThat(follower.copy("items")).hasSize(2000);
  }

  @Test
  void closingTheSourceEndsACallInProgress() {
    Follower follower = followItems();
    database.execute("INSERT INTO items SELECT g, repeat('p', 1000) FROM " + engine.numbers(5000));
    List<SourceColumn> columns = follower.describe("items").columns();
    Rows rows = new Rows(columns);
    rows.onRow = row -> CompletableFuture.runAsync(follower.source::close).join();

    assertFails(() -> follower.source.copyExactly(table("items"), columns, rows), UNAVAILABLE);
    assertThat(rows.texts).hasSizeLessThan(5000);
    assertFails(follower::survey, UNAVAILABLE);
  }

  /** The server may take a moment to notice that its last reader is gone. */
  private static void attachAgain(Follower follower) {
    Await.until(
        "the source takes a reader again",
        () -> {
          try {
            assertThat(follower.attach()).isNull();
            return true;
          } catch (LaketailException e) {
            assertThat(e.kind()).as(e.getMessage()).hasToString(UNAVAILABLE);
            return false;
          }
        });
  }
}
