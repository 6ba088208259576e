package dev.laketail.pipeline;

import dev.laketail.lake.LakeSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that a run needs besides its source.
 *
 * @param include table names, with or without their schema, where * is any text; empty for all
 * @param maxRowsPerSecond the cap on rows copied from the source, or zero for none
 * @param state the folder of the local cache
 * @param tables by table name, with or without its schema
 * @param appliesSchemaChanges whether they are approved without a review
 */
public record PipelineSettings(
    List<String> include,
    List<String> exclude,
    int maxConnections,
    long maxRowsPerSecond,
    LakeSettings lake,
    Path state,
    Duration commitInterval,
    @Nullable String hashKey,
    Map<String, TableSettings> tables,
    boolean appliesSchemaChanges,
    VerifySchedule verify) {

  @Override
  public String toString() {
    return "settings for " + lake.path(); // The hash key is a secret.
  }
}
