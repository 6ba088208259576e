package dev.laketail.postgres;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A range of pages in one version of one leaf's file.
 *
 * @param endPage zero if the range has no end
 */
record Chunk(long leafOid, long filenode, long firstPage, long endPage) {
  private static final long SMALLEST_BYTES = 8 << 20;
  private static final long USUAL_BYTES = 128 << 20;

  /** Enough for a few connections to finish a table of middling size at about the same time. */
  private static final int FEWEST = 8;

  private static final int MOST = 2000;

  /** Before 14 each chunk costs a scan of its whole leaf. */
  private static final int MOST_WITHOUT_RANGE_SCAN = 4;

  static List<Chunk> plan(Table table, Map<Long, Long> heapBytes, long pageBytes, int version) {
    long total = heapBytes.values().stream().mapToLong(Long::longValue).sum();
    long target =
        Math.max(Math.max(SMALLEST_BYTES, total / MOST), Math.min(USUAL_BYTES, total / FEWEST));
    List<Chunk> chunks = new ArrayList<>();
    for (Relation leaf : table.leaves()) {
      long bytes = heapBytes.getOrDefault(leaf.oid(), 0L);
      long count = (bytes + target - 1) / target;
      count = version < 14 ? Math.min(count, MOST_WITHOUT_RANGE_SCAN) : count;
      long pages = bytes / pageBytes;
      for (long i = 0; i < count; i++) {
        long end = i == count - 1 ? 0 : pages * (i + 1) / count;
        chunks.add(new Chunk(leaf.oid(), leaf.filenode(), pages * i / count, end));
      }
    }
    if (chunks.isEmpty()) {
      Relation any = table.leaves().isEmpty() ? table.root() : table.leaves().get(0);
      chunks.add(new Chunk(any.oid(), any.filenode(), 0, 0));
    }
    return chunks;
  }

  static Chunk parse(String token) {
    String[] parts = token.split(":", -1);
    return new Chunk(
        Long.parseLong(parts[0]),
        Long.parseLong(parts[1]),
        Long.parseLong(parts[2]),
        Long.parseLong(parts[3]));
  }

  String token() {
    return leafOid + ":" + filenode + ":" + firstPage + ":" + endPage;
  }

  String condition() {
    String from = firstPage == 0 ? "true" : "ctid >= '(" + firstPage + ",0)'";
    return endPage == 0 ? from : from + " and ctid < '(" + endPage + ",0)'";
  }
}
