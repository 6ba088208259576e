package dev.laketail.app;

import dev.laketail.app.text.Text;
import dev.laketail.pipeline.LakeStatus;
import dev.laketail.pipeline.TableStatus;
import dev.laketail.pipeline.TableStatus.Phase;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Turns a run's successive statuses into a line with the rate and the time left. */
final class Progress {
  /** Spans a few commits, at which the counts jump. */
  private static final Duration RATE_WINDOW = Duration.ofSeconds(20);

  private record Sample(Instant at, long copied, long changes, @Nullable Instant caughtUpAt) {}

  private final Deque<Sample> samples = new ArrayDeque<>();
  private final long changesAtStart;

  Progress(LakeStatus start, Instant now) {
    samples.add(sample(start, now));
    changesAtStart = samples.getFirst().changes();
  }

  String update(LakeStatus status, Instant now) {
    Sample last = sample(status, now);
    while (samples.size() > 1 && samples.getFirst().at().isBefore(now.minus(RATE_WINDOW))) {
      samples.removeFirst();
    }
    Sample first = samples.getFirst();
    samples.add(last);
    double seconds = Math.max(1, Duration.between(first.at(), now).toMillis()) / 1000.0;
    List<TableStatus> copying = inPhase(status, Phase.COPYING);
    if (!copying.isEmpty()) {
      return copying(copying, (last.copied() - first.copied()) / seconds);
    }
    long stuck = status.tables().stream().filter(StatusReport::isHeldUp).count();
    List<TableStatus> repairing = repairing(status);
    long flowing =
        repairing.size()
            + inPhase(status, Phase.STREAMING).stream()
                .filter(table -> table.problem() == null)
                .count();
    String text =
        "Following %s%s%s: %s"
            .formatted(
                Text.count(flowing, "table"),
                stuck == 0 ? "" : " (" + stuck + " more held up)",
                repairing.isEmpty() ? "" : ", repairing " + nameOrCount(repairing),
                Text.count(last.changes() - changesAtStart, "change"));
    if (last.changes() <= first.changes()) {
      return text;
    }
    long rate = Math.round((last.changes() - first.changes()) / seconds);
    return text
        + (rate == 0 ? "" : ", " + Text.number(rate) + "/s")
        + backlog(first, last, seconds);
  }

  static String copied(long rows, long estimate) {
    return Text.number(rows) + (estimate > rows ? " of about " + Text.number(estimate) : "");
  }

  /** Says whether silver and history have all of bronze. */
  static boolean isDerived(TableStatus table) {
    return table.capturedAt() == null
        || (table.derivedAt() != null && !table.derivedAt().isBefore(table.capturedAt()));
  }

  static long sum(List<TableStatus> tables, ToLongFunction<TableStatus> count) {
    return tables.stream().mapToLong(count).sum();
  }

  private static String copying(List<TableStatus> tables, double rate) {
    long rows = sum(tables, TableStatus::copiedRows);
    long total = sum(tables, table -> Math.max(table.copiedRows(), table.estimatedRows()));
    String text = "Copying " + nameOrCount(tables) + ": " + copied(rows, total) + " rows";
    if (rate < 1) {
      return text;
    }
    text += ", " + Text.number(Math.round(rate)) + "/s";
    return total > rows ? text + timeLeft((total - rows) / rate) : text;
  }

  private static List<TableStatus> repairing(LakeStatus status) {
    return inPhase(status, Phase.REPAIRING).stream()
        .filter(table -> table.problem() == null)
        .toList();
  }

  private static String nameOrCount(List<TableStatus> tables) {
    return tables.size() == 1
        ? tables.get(0).table().toString()
        : Text.count(tables.size(), "table");
  }

  private static String backlog(Sample first, Sample last, double seconds) {
    if (first.caughtUpAt() == null || last.caughtUpAt() == null) {
      return "";
    }
    Duration behind = Duration.between(last.caughtUpAt(), last.at());
    if (behind.compareTo(RATE_WINDOW) < 0) {
      return "";
    }
    // The source moves on by a second each second, so only what exceeds that closes the gap.
    double gain =
        Duration.between(first.caughtUpAt(), last.caughtUpAt()).toMillis() / 1000.0 / seconds - 1;
    return ", "
        + Text.duration(behind)
        + " behind"
        + (gain > 0.1 ? timeLeft(behind.toSeconds() / gain) : "");
  }

  private static String timeLeft(double seconds) {
    return ", " + Text.duration(Duration.ofSeconds((long) Math.ceil(seconds))) + " left";
  }

  private static List<TableStatus> inPhase(LakeStatus status, Phase phase) {
    return status.tables().stream().filter(table -> table.phase() == phase).toList();
  }

  private static Sample sample(LakeStatus status, Instant now) {
    return new Sample(
        now,
        sum(status.tables(), TableStatus::copiedRows),
        sum(status.tables(), TableStatus::changes),
        status.caughtUpAt());
  }
}
