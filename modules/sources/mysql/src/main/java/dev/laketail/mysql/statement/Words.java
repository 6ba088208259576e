package dev.laketail.mysql.statement;

import dev.laketail.core.TableName;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts a statement into words, names and signs as the server does, as far as it is asked to. */
public final class Words {
  private static final long ANSI_QUOTES = 1 << 2;
  private static final long MSSQL = 1 << 10;
  private static final long NO_BACKSLASH_ESCAPES = 1 << 20;

  /** The server has already made plain comments of those that it did not run. */
  private static final Pattern RUNNING_COMMENT = Pattern.compile("/\\*M?!(?:\\d{5,6})?");

  private enum Kind {
    BARE,
    QUOTED,
    OTHER,
    END
  }

  private final String sql;
  private final long sqlMode;
  private int at;
  private boolean inRunningComment;
  private int depth;
  private Kind kind = Kind.END;
  private String text = "";

  public Words(String sql, long sqlMode) {
    this.sql = sql;
    this.sqlMode = sqlMode;
    advance();
  }

  public boolean atEnd() {
    return kind == Kind.END;
  }

  /** Whether one of these keywords or signs comes next. */
  public boolean is(String... choices) {
    return kind != Kind.QUOTED && Arrays.stream(choices).anyMatch(text::equalsIgnoreCase);
  }

  /** Passes one of these keywords or signs, if it comes next. */
  public boolean take(String... choices) {
    boolean found = is(choices);
    if (found) {
      next();
    }
    return found;
  }

  /** Passes any number of these keywords. */
  public void skip(String... choices) {
    while (is(choices)) {
      next();
    }
  }

  /** Moves to the first of these outside parentheses, or to the end. */
  public void skipTo(String... choices) {
    while (!isOutside(choices)) {
      next();
    }
  }

  /** Whether the end, or one of these outside parentheses, comes next. */
  public boolean isOutside(String... choices) {
    return atEnd() || (depth == 0 && is(choices));
  }

  public boolean isName() {
    return kind == Kind.BARE || kind == Kind.QUOTED;
  }

  /** Passes the next word and returns it without its quotes. A string counts as a single quote. */
  public String next() {
    String passed = text;
    depth += is("(") ? 1 : is(")") ? -1 : 0;
    advance();
    return passed;
  }

  /** Passes the next word, or all that the next parenthesis encloses. */
  void pass() {
    int outside = depth;
    do {
      next();
    } while (depth > outside && !atEnd());
  }

  /** Returns the next keyword in upper case, or the next sign. A quoted name is neither. */
  String keyword() {
    return kind == Kind.QUOTED ? "" : text.toUpperCase(Locale.ROOT);
  }

  public TableName table(String defaultDatabase) {
    String first = is(".") ? defaultDatabase : next();
    return take(".") ? new TableName(first, next()) : new TableName(defaultDatabase, first);
  }

  private void advance() {
    skipBlanks();
    if (at >= sql.length()) {
      kind = Kind.END;
      text = "";
      return;
    }
    char first = sql.charAt(at++);
    if (first == '`' || (first == '"' && has(ANSI_QUOTES)) || (first == '[' && has(MSSQL))) {
      kind = Kind.QUOTED;
      text = quoted(first == '[' ? ']' : first, false);
    } else if (first == '\'' || first == '"') {
      quoted(first, !has(NO_BACKSLASH_ESCAPES));
      kind = Kind.OTHER;
      text = "'";
    } else {
      int start = at - 1;
      kind = isOfWord(first) ? Kind.BARE : Kind.OTHER;
      while (kind == Kind.BARE && at < sql.length() && isOfWord(sql.charAt(at))) {
        at++;
      }
      text = sql.substring(start, at);
    }
  }

  private String quoted(char quote, boolean escapes) {
    StringBuilder content = new StringBuilder();
    while (at < sql.length()) {
      char next = sql.charAt(at++);
      if (next == quote && (at == sql.length() || sql.charAt(at) != quote)) {
        break;
      }
      at += next == quote || (escapes && next == '\\') ? 1 : 0;
      content.append(next);
    }
    return content.toString();
  }

  private void skipBlanks() {
    while (at < sql.length()) {
      char next = sql.charAt(at);
      if (next <= ' ') {
        at++;
      } else if (next == '#' || startsDashComment()) {
        passNext("\n", at);
      } else if (sql.startsWith("/*", at)) {
        Matcher opening = RUNNING_COMMENT.matcher(sql).region(at, sql.length());
        if (opening.lookingAt()) {
          inRunningComment = true;
          at = opening.end();
        } else {
          passNext("*/", at + 2);
        }
      } else if (inRunningComment && sql.startsWith("*/", at)) {
        inRunningComment = false;
        at += 2;
      } else {
        return;
      }
    }
  }

  private boolean startsDashComment() {
    return sql.startsWith("--", at) && (at + 2 == sql.length() || sql.charAt(at + 2) <= ' ');
  }

  private void passNext(String end, int from) {
    int found = sql.indexOf(end, from);
    at = found < 0 ? sql.length() : found + end.length();
  }

  private boolean has(long mode) {
    return (sqlMode & mode) != 0;
  }

  private static boolean isOfWord(char c) {
    return c >= 0x80 || c == '_' || c == '$' || Character.isLetterOrDigit(c);
  }
}
