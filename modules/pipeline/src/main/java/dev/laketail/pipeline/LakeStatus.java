package dev.laketail.pipeline;

import dev.laketail.core.source.Position;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a lake stands.
 *
 * @param source the database that it follows
 * @param position null until the log was first opened
 * @param running whether a run is at work on it
 * @param caughtUpAt bronze holds all that the source had committed at this time; as of the last
 *     checkpoint, which an idle run renews only when the log has moved
 * @param lastError what ended the last run, if it failed
 */
public record LakeStatus(
    String lakeId,
    String source,
    @Nullable Position position,
    boolean running,
    @Nullable Instant caughtUpAt,
    @Nullable String lastError,
    List<TableStatus> tables) {}
