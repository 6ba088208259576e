package dev.laketail.pipeline.schema;

import org.jspecify.annotations.Nullable;

/**
 * Silver and history take no transaction of this order or a higher one.
 *
 * @param reason a sentence that names the cause
 * @param rules the fingerprint of the settings under which derive could not go on; null if the
 *     cause is in bronze itself or awaits a verdict
 */
public record Pause(long order, String reason, @Nullable String rules) {
  public static @Nullable Pause earlier(@Nullable Pause one, @Nullable Pause other) {
    return one == null || (other != null && other.order < one.order) ? other : one;
  }
}
