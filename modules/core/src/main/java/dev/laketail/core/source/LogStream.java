package dev.laketail.core.source;

/**
 * An open reading of the log. It keeps its connection alive by itself, however long the caller
 * takes between polls or inside the listener.
 */
public interface LogStream extends AutoCloseable {
  /**
   * Hands over a bounded amount of what has arrived, waiting some tens of milliseconds if nothing
   * has. It may return inside a transaction. With no write at the source, the position still soon
   * reaches every order that {@link Source#headOrder} has returned.
   */
  void poll(LogListener listener);

  /**
   * Lets the source drop the log up to a position that the lake has stored. Any thread; no wait.
   */
  void acknowledge(Position position);

  /** Sends the last acknowledgement if it can, and frees the log for the next reader. */
  @Override
  void close();
}
