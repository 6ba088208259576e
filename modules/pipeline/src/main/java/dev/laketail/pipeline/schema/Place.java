package dev.laketail.pipeline.schema;

/**
 * A place among a table's records. What does not come from the log, such as a repair, is
 * interjected: it shares the order of the position that the log had reached, and sorts after it.
 *
 * <p>An interjection's row order bits: [0][1][1][its number: 27][row: 34].
 */
public record Place(long order, long rowOrder) {
  public static final Place START = new Place(0, -1);

  private static final long INTERJECTED = 3L << 61;
  private static final int ROW_BITS = 34;

  public static Place beforeTransaction(long order) {
    return new Place(order, -1);
  }

  public static Place interjected(long order, long number) {
    return new Place(order, INTERJECTED + (number << ROW_BITS));
  }

  public static boolean isInterjected(long rowOrder) {
    return rowOrder >= INTERJECTED;
  }

  /** Whether two records of one order come from the log, or from one read or one interjection. */
  public static boolean areTogether(long rowOrder, long other) {
    return !isInterjected(Math.max(rowOrder, other)) || rowOrder >> ROW_BITS == other >> ROW_BITS;
  }

  public boolean isAtOrBefore(long otherOrder, long otherRowOrder) {
    return order < otherOrder || (order == otherOrder && rowOrder <= otherRowOrder);
  }

  /** The lowest order that a transaction after this place can have. */
  public long nextOrder() {
    return isInterjected(rowOrder) ? order + 1 : order;
  }
}
