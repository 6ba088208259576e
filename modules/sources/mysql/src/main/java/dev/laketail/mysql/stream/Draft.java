package dev.laketail.mysql.stream;

import dev.laketail.mysql.catalog.Reshaping;
import dev.laketail.mysql.catalog.Signature;
import dev.laketail.mysql.statement.Alter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A table that may come to replace a followed one.
 *
 * @param firstNames for each column that it was made with, the name that it had then
 */
record Draft(Signature signature, Map<String, String> firstNames) {
  static final Draft UNKNOWN = of(Signature.UNKNOWN);

  static Draft of(Signature signature) {
    Map<String, String> names = new HashMap<>();
    signature.columnNames().forEach(name -> names.put(name, name));
    return new Draft(signature, names);
  }

  Draft altered(Alter alter) {
    Reshaping step = Reshaping.of(signature, alter);
    if (step == null) {
      return UNKNOWN;
    }
    Map<String, String> names = new HashMap<>();
    step.formerNames(step.after())
        .forEach(
            (name, former) -> {
              if (firstNames.containsKey(former)) {
                names.put(name, firstNames.get(former));
              }
            });
    return new Draft(step.after(), names);
  }

  /**
   * Matches columns with those of the table that it replaces: first by the names that they were
   * made with, since the tools copy a renamed column's values, and then by their present names.
   *
   * @param known its signature, with all that is known of its columns
   */
  Map<String, String> formerNames(Signature known, Signature replaced) {
    Map<String, String> former = new HashMap<>();
    List<String> names = known.columnNames();
    for (int i = 0; i < names.size(); i++) {
      String first = firstNames.get(signature.columns().get(i).name());
      if (first != null && (!replaced.hasColumns() || replaced.columnNames().contains(first))) {
        former.put(names.get(i), first);
      }
    }
    for (String name : names) {
      if (!former.containsValue(name)) {
        former.putIfAbsent(name, name);
      }
    }
    return former;
  }
}
