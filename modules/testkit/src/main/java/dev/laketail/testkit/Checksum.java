package dev.laketail.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Stands for a table too large to hold: equal for the same rows, in any order. */
public record Checksum(long rows, long sumOfHashes) {
  static Checksum of(RowScan scan) {
    Sum sum = new Sum();
    scan.forEachRow(sum);
    return new Checksum(sum.rows, sum.hashes);
  }

  private static final class Sum implements Consumer<List<@Nullable String>> {
    // Neither byte occurs in UTF-8, so different rows never give the same input.
    private static final byte END_OF_VALUE = (byte) 0xfe;
    private static final byte NULL = (byte) 0xff;

    private final MessageDigest digest = Unchecked.get(() -> MessageDigest.getInstance("MD5"));
    private long rows;
    private long hashes;

    @Override
    public void accept(List<@Nullable String> row) {
      for (String value : row) {
        if (value != null) {
          digest.update(value.getBytes(UTF_8));
        }
        digest.update(value == null ? NULL : END_OF_VALUE);
      }
      rows++;
      hashes += ByteBuffer.wrap(digest.digest()).getLong();
    }
  }
}
