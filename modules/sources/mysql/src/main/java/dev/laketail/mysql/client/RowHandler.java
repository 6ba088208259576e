package dev.laketail.mysql.client;

/** Takes the rows of a scan, in the binary protocol. */
@FunctionalInterface
public interface RowHandler {
  /**
   * Takes one row, whose bytes are valid only during the call.
   *
   * @param start where the NULL bitmap starts; its first two bits belong to no column
   */
  void row(byte[] buffer, int start, int end);
}
