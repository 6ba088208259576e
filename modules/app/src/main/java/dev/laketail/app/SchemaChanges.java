package dev.laketail.app;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.laketail.core.Values;
import dev.laketail.pipeline.SchemaChange;
import java.util.List;

/** How commands show schema changes. */
final class SchemaChanges {
  private SchemaChanges() {}

  static String describe(SchemaChange change) {
    return switch (change.kind()) {
      case CREATE -> "entered the lake with " + change.description();
      case KEY -> "key changed " + change.description();
      case WIDEN -> "column " + change.column() + " widened " + change.description();
      case RETYPE -> "column " + change.column() + " changed " + change.description();
      case ADD, RENAME, DROP -> "column " + change.column() + " " + change.description();
    };
  }

  static void addTo(ArrayNode list, List<SchemaChange> changes) {
    for (SchemaChange change : changes) {
      list.addObject()
          .put("table", change.table().toString())
          .put("lake_name", change.lakeName())
          .put("version", change.version())
          .put("at", Values.instant(change.micros()).toString())
          .put("position", change.position())
          .put("commit_order", change.commitOrder())
          .put("kind", BaseCommand.word(change.kind()))
          .put("column", change.column().isEmpty() ? null : change.column())
          .put("description", change.description())
          .put("verdict", BaseCommand.word(change.verdict()));
    }
  }
}
