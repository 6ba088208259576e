package dev.laketail.mysql.catalog;

import dev.laketail.mysql.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that it takes to read a table's row events, which name no columns on a stock server. The lake
 * stores it with the table's position.
 *
 * @param columns none if they are unknown
 * @param rowEnd the number of the logged column that tells a system-versioned table's current rows
 *     from its old ones, or -1
 */
public record Signature(
    List<Column> columns, List<String> key, int rowEnd, List<Cascade> cascades) {
  public static final Signature UNKNOWN = new Signature(List.of(), List.of(), -1, List.of());

  public static Signature parse(String text) {
    return Json.read(text, Signature.class);
  }

  public String format() {
    return Json.write(this);
  }

  public List<String> columnNames() {
    return columns.stream().map(Column::name).toList();
  }

  /** A table that gains its first key goes on as one without. */
  public Signature after(Signature earlier) {
    return earlier.key.isEmpty() ? new Signature(columns, List.of(), rowEnd, cascades) : this;
  }

  public Signature withCascades(List<Cascade> next) {
    return new Signature(columns, key, rowEnd, next);
  }

  /** Says why rows read with an earlier signature may now be wrong, or returns null. */
  public @Nullable String breachOf(Signature earlier, boolean strict) {
    List<String> parts = new ArrayList<>();
    addMissing("no longer has ", earlier.columnNames(), columnNames(), parts);
    addMissing("now has ", columnNames(), earlier.columnNames(), parts);
    if (!parts.isEmpty()) {
      return "Its columns have changed: it " + String.join(", and ", parts) + ".";
    }
    if (!columnNames().equals(earlier.columnNames())) {
      return "Its columns have changed their order.";
    }
    for (int i = 0; i < columns.size(); i++) {
      if (!columns.get(i).keepsValuesOf(earlier.columns.get(i), strict)) {
        return "Its column " + columns.get(i).name() + " has changed, and so may its values.";
      }
    }
    if (rowEnd != earlier.rowEnd) {
      return "Its system versioning has changed.";
    }
    return Set.copyOf(key).equals(Set.copyOf(earlier.key)) ? null : "Its key has changed.";
  }

  private static void addMissing(
      String phrase, List<String> from, List<String> in, List<String> parts) {
    List<String> missing = from.stream().filter(name -> !in.contains(name)).toList();
    if (!missing.isEmpty()) {
      parts.add(phrase + String.join(", ", missing));
    }
  }
}
