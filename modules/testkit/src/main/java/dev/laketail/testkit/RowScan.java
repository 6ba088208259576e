package dev.laketail.testkit;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Rows in their {@link Canonical} text, one at a time. */
interface RowScan {
  void forEachRow(Consumer<List<@Nullable String>> sink);

  default List<List<@Nullable String>> toList() {
    List<List<@Nullable String>> rows = new ArrayList<>();
    forEachRow(rows::add);
    return rows;
  }
}
