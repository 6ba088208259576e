package dev.laketail.mysql.value;

/** Bytes that cannot be decoded. The message is a clause that holds no row data. */
public final class UnreadableValue extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public UnreadableValue(String clause) {
    super(clause);
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
