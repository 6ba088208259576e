package dev.laketail.testkit;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;

/** Sessions that keep writing until they are closed. */
public final class Writers implements AutoCloseable {
  private final AtomicInteger count = new AtomicInteger();
  private final List<CompletableFuture<Void>> sessions = new ArrayList<>();
  private volatile boolean stopping;

  /** Each write is given a number of its own, counted from 1. */
  public Writers(Database database, int sessionCount, IntFunction<String> write) {
    for (int i = 0; i < sessionCount; i++) {
      sessions.add(
          CompletableFuture.runAsync(
              () -> keepWriting(database, write), work -> new Thread(work, "writer").start()));
    }
    awaitMore(1);
  }

  public void awaitMore(int writes) {
    int goal = count.get() + sessions.size() + writes;
    Await.until(
        "more is written",
        () -> count.get() >= goal || sessions.stream().anyMatch(CompletableFuture::isDone));
  }

  /** Rethrows what ended a session. */
  @Override
  public void close() {
    stopping = true;
    sessions.forEach(CompletableFuture::join);
  }

  private void keepWriting(Database database, IntFunction<String> write) {
    try (Connection session = database.connect();
        Statement statement = session.createStatement()) {
      while (!stopping) {
        statement.execute(write.apply(count.incrementAndGet()));
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
