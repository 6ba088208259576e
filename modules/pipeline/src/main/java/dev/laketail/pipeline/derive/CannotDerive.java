package dev.laketail.pipeline.derive;

/** A transaction does not fit the rows before it, so applying it would give a wrong table. */
public final class CannotDerive extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final long order;

  private CannotDerive(long order, String reason) {
    super(reason);
    this.order = order;
  }

  static CannotDerive duplicateKey(long order) {
    return new CannotDerive(
        order, "Two rows have the same key: the key that the settings name is not unique.");
  }

  /** Stops the table where it stands, until its settings change. */
  static CannotDerive tooManyPartitions() {
    return new CannotDerive(
        0,
        "Its `partition_by` gives more than %d partitions at once."
            .formatted(PartitionFiles.MAX_PARTITIONS));
  }

  public CannotDerive at(long otherOrder) {
    return new CannotDerive(otherOrder, reason());
  }

  long order() {
    return order;
  }

  String reason() {
    return String.valueOf(getMessage());
  }
}
