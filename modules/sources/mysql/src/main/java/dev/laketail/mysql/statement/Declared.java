package dev.laketail.mysql.statement;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a statement says of one column. The server may have made something else of the type.
 *
 * @param type as the catalog would spell it, without any labels
 * @param fills whether existing rows may get anything but NULL if the column is new
 * @param computed auto_increment, generated or empty
 * @param after the column that it is put behind, {@link #FIRST}, or null if no place is given
 */
public record Declared(
    String type,
    boolean fills,
    String computed,
    boolean primary,
    boolean unique,
    boolean cascades,
    @Nullable String after) {
  static final String FIRST = "";

  private static final Map<String, String> SYNONYMS =
      Map.of(
          "integer", "int",
          "bool", "tinyint",
          "boolean", "tinyint",
          "numeric", "decimal",
          "dec", "decimal",
          "serial", "bigint");
  private static final Map<String, String> DEFAULT_SIZES =
      Map.of("decimal", "(10,0)", "char", "(1)", "binary", "(1)", "bit", "(1)");
  private static final Set<String> UNSIGNED = Set.of("UNSIGNED", "ZEROFILL");
  private static final Set<String> FILLING = Set.of("NOT", "AS", "AUTO_INCREMENT", "SERIAL", "KEY");

  /** Reads from the type to the end of the column's definition. */
  static Declared read(Words words) {
    String written = words.keyword().toLowerCase(Locale.ROOT);
    String name = SYNONYMS.getOrDefault(written, written);
    words.next();
    String size = words.is("(") ? size(words) : DEFAULT_SIZES.getOrDefault(name, "");
    List<String> rest = new ArrayList<>();
    String after = null;
    while (!words.atEnd() && !words.is(",", ")", "PARTITION", "REMOVE")) {
      boolean isName =
          !rest.isEmpty() && rest.get(rest.size() - 1).matches("DEFAULT|REFERENCES|\\.");
      if (!isName && words.take("FIRST")) {
        after = FIRST;
      } else if (!isName && words.take("AFTER")) {
        after = words.next();
      } else {
        rest.add(words.keyword());
        words.pass();
      }
    }
    boolean serial = written.equals("serial");
    boolean unsigned = serial || !Collections.disjoint(rest, UNSIGNED);
    boolean unique = serial || rest.contains("UNIQUE") || rest.contains("SERIAL");
    return new Declared(
        name + size + (unsigned ? " unsigned" : ""),
        serial || fills(name, rest),
        serial || rest.contains("AUTO_INCREMENT") || rest.contains("SERIAL")
            ? "auto_increment"
            : rest.contains("AS") ? "generated" : "",
        rest.contains("PRIMARY") || (rest.contains("KEY") && !unique),
        unique,
        rest.contains("REFERENCES"),
        after);
  }

  private static boolean fills(String type, List<String> rest) {
    int given = rest.lastIndexOf("DEFAULT");
    return !Collections.disjoint(rest, FILLING)
        || (given >= 0 && rest.lastIndexOf("NULL") != given + 1)
        // Without explicit_defaults_for_timestamp, one that does not say NULL is NOT NULL.
        || (type.equals("timestamp") && !rest.contains("NULL"));
  }

  private static String size(Words words) {
    StringBuilder size = new StringBuilder();
    while (!words.atEnd() && !words.is(")")) {
      size.append(words.next());
    }
    size.append(words.next());
    return size.toString().matches("\\(\\d{1,5}(,\\d\\d?)?\\)") ? size.toString() : "";
  }
}
