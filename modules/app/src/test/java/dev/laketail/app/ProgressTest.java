package dev.laketail.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.TableName;
import dev.laketail.pipeline.LakeStatus;
import dev.laketail.pipeline.TableStatus;
import dev.laketail.pipeline.TableStatus.Phase;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProgressTest {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

  @Test
  void aResumedCopyCountsOnlyItsOwnRowsInTheRate() {
    Progress progress = new Progress(status(Phase.COPYING, 100_000, 0, null), START);

    assertThat(progress.update(status(Phase.COPYING, 200_000, 0, null), START.plusSeconds(10)))
        .isEqualTo("Copying public.t: 200,000 of about 1,000,000 rows, 10,000/s, 1m 20s left");
    assertThat(progress.update(status(Phase.COPYING, 1_100_000, 0, null), START.plusSeconds(20)))
        .isEqualTo("Copying public.t: 1,100,000 rows, 50,000/s");
  }

  @Test
  void theTimeLeftOfABacklogAllowsForNewChanges() {
    Progress progress = new Progress(status(Phase.STREAMING, 0, 7, START.minusSeconds(140)), START);
    LakeStatus later = status(Phase.STREAMING, 0, 5007, START.minusSeconds(110));

    assertThat(progress.update(later, START.plusSeconds(10)))
        .isEqualTo("Following 1 table: 5,000 changes, 500/s, 2m 0s behind, 1m 0s left");
    assertThat(progress.update(later, START.plusSeconds(100)))
        .isEqualTo("Following 1 table: 5,000 changes");
  }

  @Test
  void aTableUnderRepairIsStillFollowed() {
    LakeStatus status = status(Phase.REPAIRING, 0, 0, START);

    assertThat(new Progress(status, START).update(status, START.plusSeconds(1)))
        .isEqualTo("Following 1 table, repairing public.t: 0 changes");
  }

  @Test
  void aMessageGoesAboveTheRedrawnLine() {
    StringWriter err = new StringWriter();
    Messages messages = new Messages(new PrintWriter(err), true);
    messages.redraw("working");
    messages.say("table \033[2J");

    assertThat(err.toString().replaceAll("\033\\[\\?7.", "").split("\r\033\\[K"))
        .containsExactly("", "working", "table \\u001b[2J\n", "working");
  }

  private static LakeStatus status(Phase phase, long copied, long changes, Instant caughtUpAt) {
    TableStatus table =
        new TableStatus(
            new TableName("public", "t"),
            "t",
            phase,
            copied,
            1_000_000,
            changes,
            0,
            0,
            null,
            null,
            null,
            null,
            List.of(),
            null);
    return new LakeStatus("0", "db", null, true, caughtUpAt, null, List.of(table));
  }
}
