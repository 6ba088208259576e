package dev.laketail.app.text;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Aligned columns. Rows are written a page at a time, so a table may have any number of them. */
public final class TextTable {
  private static final int PAGE_CHARS = 1 << 18;

  /** A longer value is written in full, and does not widen the other rows. */
  private static final int MAX_PADDED_WIDTH = 80;

  private static final Pattern ZERO_WIDTH = Pattern.compile("[\\p{Mn}\\p{Me}\\p{Cf}]");
  private static final Pattern DOUBLE_WIDTH =
      Pattern.compile(
          "[[\\p{IsHan}\\p{IsHangul}\\u3000-\\u30ff\\uff01-\\uff60\\x{1f300}-\\x{1faff}]"
              + "&&[^\\uffa0-\\uffdc]]");

  /** A column's title, and whether it holds numbers, which are aligned to the right. */
  public record Heading(String title, boolean numeric) {}

  private final Writer out;
  private final List<Heading> headings;
  private final int[] widths;
  private final List<List<String>> page = new ArrayList<>();
  private long pageChars;
  private boolean ruled;

  public TextTable(Writer out, List<Heading> headings) {
    this.out = out;
    this.headings = headings;
    this.widths = new int[headings.size()];
    hold(headings.stream().map(heading -> Text.oneLine(heading.title())).toList());
  }

  public void add(List<? extends @Nullable String> cells) throws IOException {
    hold(cells.stream().map(TextTable::display).toList());
    if (pageChars > PAGE_CHARS) {
      flush();
    }
  }

  /** Writes the rows that are held. */
  public void flush() throws IOException {
    for (List<String> row : page) {
      writeRow(row);
      if (!ruled) {
        ruled = true;
        writeRow(Arrays.stream(widths).mapToObj("-"::repeat).toList());
      }
    }
    page.clear();
    pageChars = 0;
  }

  private void hold(List<String> row) {
    for (int i = 0; i < widths.length; i++) {
      widths[i] = Math.max(widths[i], Math.min(width(row.get(i)), MAX_PADDED_WIDTH));
      pageChars += row.get(i).length() + 1;
    }
    page.add(row);
  }

  private void writeRow(List<String> row) throws IOException {
    for (int i = 0; i < widths.length; i++) {
      String cell = row.get(i);
      String padding = " ".repeat(Math.max(0, widths[i] - width(cell)));
      boolean last = i == widths.length - 1;
      out.write(headings.get(i).numeric() ? padding + cell : last ? cell : cell + padding);
      out.write(last ? "\n" : "  ");
    }
  }

  /** Quotes a text only where it could be taken for another one, or for NULL. */
  private static String display(@Nullable String cell) {
    if (cell == null) {
      return "NULL";
    }
    boolean plain =
        !cell.isEmpty()
            && !cell.equals("NULL")
            && !cell.startsWith("\"")
            && cell.strip().length() == cell.length()
            && (isPrintableAscii(cell) || Text.oneLine(cell).equals(cell));
    return plain ? cell : Text.quoted(cell);
  }

  private static int width(String text) {
    if (isPrintableAscii(text)) {
      return text.length();
    }
    String visible = ZERO_WIDTH.matcher(text).replaceAll("");
    return visible.codePointCount(0, visible.length())
        + (int) DOUBLE_WIDTH.matcher(visible).results().count();
  }

  private static boolean isPrintableAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
        return false;
      }
    }
    return true;
  }
}
