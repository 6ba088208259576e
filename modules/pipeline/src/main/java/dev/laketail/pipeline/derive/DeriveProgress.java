package dev.laketail.pipeline.derive;

import dev.laketail.core.Json;
import dev.laketail.lake.LakeTable;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a commit to silver or history stores with its rows. One step stores the same in both.
 *
 * @param step names the step; the local cache is stamped with it
 * @param rules the fingerprint of the rules
 * @param batch the last batch of bronze that is applied
 * @param order the highest order that is applied, with its commit time in {@code micros}
 * @param truncateOrder that of the last truncate
 * @param limit changes above this order were passed over, because the table was paused
 * @param rows the rows that are not deleted
 */
public record DeriveProgress(
    String step,
    String rules,
    long batch,
    long order,
    long micros,
    long truncateOrder,
    long limit,
    long rows) {

  DeriveProgress asNewStep() {
    return new DeriveProgress(
        UUID.randomUUID().toString(), rules, batch, order, micros, truncateOrder, limit, rows);
  }

  public static @Nullable DeriveProgress of(LakeTable table) {
    String json = table.progress();
    return json == null ? null : Json.read(json, DeriveProgress.class);
  }
}
