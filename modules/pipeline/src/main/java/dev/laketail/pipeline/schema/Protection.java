package dev.laketail.pipeline.schema;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The columns that are kept out of the lake or hashed, by their names at the source, sorted.
 *
 * @param only the allow-list, or empty for none
 * @param keyFingerprint tells whether the hash key is the same, without giving it away
 */
public record Protection(
    List<String> only, List<String> exclude, List<String> hash, @Nullable String keyFingerprint) {

  public boolean captures(String column) {
    return (only.isEmpty() || only.contains(column)) && !exclude.contains(column);
  }

  public boolean protectsAny() {
    return !only.isEmpty() || !exclude.isEmpty() || !hash.isEmpty();
  }
}
