package dev.laketail.app;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laketail.app.text.Text;
import dev.laketail.pipeline.Answer.OfTable;
import dev.laketail.pipeline.repair.Repair;

/** How commands show a repair. */
final class Repairs {
  private Repairs() {}

  static String describe(Repair repair) {
    return "%s inserted, %s updated, %s deleted"
        .formatted(
            Text.number(repair.inserted()),
            Text.number(repair.updated()),
            Text.number(repair.deleted()));
  }

  static String sentence(OfTable table, Repair repair) {
    return repair.total() == 0
        ? "Read %s again: nothing differs.".formatted(table.table())
        : "Repaired %s: %s.".formatted(table.table(), describe(repair));
  }

  static void addTo(OfTable table, ObjectNode entry) {
    Repair repair = table.repair();
    if (repair == null) {
      entry.putNull("repair");
    } else {
      entry
          .putObject("repair")
          .put("inserted", repair.inserted())
          .put("updated", repair.updated())
          .put("deleted", repair.deleted());
    }
  }
}
