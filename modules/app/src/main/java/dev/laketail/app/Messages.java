package dev.laketail.app;

import dev.laketail.app.text.Text;
import java.io.PrintWriter;

/** Standard error: sentences for the user and, on a terminal, one redrawn line below them. */
final class Messages {
  private static final String ERASE_LINE = "\r\033[K";

  // Only the last row of a wrapped line would be erased, so a long line is cut at the margin.
  private static final String WRAP_OFF = "\033[?7l";
  private static final String WRAP_ON = "\033[?7h";

  private final PrintWriter err;
  private final boolean terminal;
  private String liveLine = "";

  Messages(PrintWriter err, boolean terminal) {
    this.err = err;
    this.terminal = terminal;
  }

  boolean isTerminal() {
    return terminal;
  }

  synchronized void say(String message) {
    String below = liveLine;
    redraw("");
    err.print(Text.printable(message.replace("\t", "  ").stripTrailing()) + "\n");
    err.flush();
    redraw(below);
  }

  /** Replaces the redrawn line; an empty one removes it. Does nothing off a terminal. */
  synchronized void redraw(String line) {
    if (terminal && !line.equals(liveLine)) {
      liveLine = line;
      err.print(ERASE_LINE + (line.isEmpty() ? "" : WRAP_OFF + Text.oneLine(line) + WRAP_ON));
      err.flush();
    }
  }
}
