package dev.laketail.mysql.stream;

import dev.laketail.core.Op;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.mysql.binlog.Rows;
import dev.laketail.mysql.binlog.TableMap;
import dev.laketail.mysql.catalog.Cascade;
import dev.laketail.mysql.catalog.Column;
import dev.laketail.mysql.value.LoggedReader;
import dev.laketail.mysql.value.LoggedType;
import dev.laketail.mysql.value.UnreadableValue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A followed table that an ancestor's changes can reach, and by which values they do. */
final class Dependent {
  final FollowedTable table;
  final Cascade cascade;
  final List<SourceColumn> columns;
  final String reason;

  private final List<Column> referring;
  private final Readers readers;
  private final RowBuilder builder = new RowBuilder();
  private @Nullable TableMap map;
  private Images images = new Images(List.of());

  /** One for each referring column, or none if the parent's cells cannot be read. */
  private List<LoggedReader> cells = List.of();

  Dependent(FollowedTable table, Cascade cascade, Readers readers) {
    this.table = table;
    this.cascade = cascade;
    this.readers = readers;
    List<Column> all = table.signature().columns();
    List<String> names = table.signature().columnNames();
    this.referring =
        names.containsAll(cascade.columns())
            ? cascade.columns().stream().map(name -> all.get(names.indexOf(name))).toList()
            : List.of();
    this.columns = referring.stream().map(Column::describe).toList();
    this.reason =
        "A foreign key may have carried a change of %s over to it, and the binlog lacks such rows."
            .formatted(cascade.ancestor());
  }

  /**
   * Finds the referenced values of the rows whose delete or update cascades.
   *
   * @return false if there are such rows and the event does not tell their values
   */
  boolean findParents(Rows event, Consumer<byte[]> found) {
    boolean deletes = event.op() == Op.DELETE;
    if (deletes ? !cascade.onDelete() : cascade.onUpdateOf().isEmpty()) {
      return true;
    }
    if (referring.isEmpty() && (deletes || cascade.onUpdateOf().contains(Cascade.ANY_COLUMN))) {
      return false;
    }
    try {
      prepareFor(event.map());
      for (int at = event.start(); at < event.end(); ) {
        at = images.walk(event, at);
        if (deletes || isUpdated(event.bytes())) {
          if (!tell(event.bytes(), images.before, found)) {
            return false;
          }
          if (!deletes) {
            tell(event.bytes(), images.after, found);
          }
        }
      }
      return true;
    } catch (UnreadableValue e) {
      return false;
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void prepareFor(TableMap next) {
    if (next == map) {
      return;
    }
    List<LoggedType> types = new ArrayList<>(next.types());
    cascade
        .fractional()
        .forEach(
            (number, type) -> {
              if (number < types.size()) {
                types.set(number, types.get(number).in(type));
              }
            });
    List<LoggedReader> found = new ArrayList<>();
    for (int i = 0; i < referring.size(); i++) {
      int number = cascade.referenced().get(i);
      LoggedReader reader =
          number < types.size() ? readers.ofReferenced(referring.get(i), types.get(number)) : null;
      if (reader != null) {
        found.add(reader);
      }
    }
    map = next;
    images = new Images(types);
    cells = found.size() == referring.size() ? found : List.of();
  }

  private boolean isUpdated(byte[] bytes) {
    for (int column : cascade.onUpdateOf()) {
      if (column >= images.after.length || images.differ(bytes, column)) {
        return true;
      }
    }
    return false;
  }

  /** Hands over the values in one image, unless one is NULL, to which nothing refers. */
  private boolean tell(byte[] bytes, int[] image, Consumer<byte[]> found) {
    if (cells.isEmpty()) {
      return false;
    }
    builder.clear();
    for (int i = 0; i < cells.size(); i++) {
      int column = cascade.referenced().get(i);
      int at = image[column] == Images.ABSENT ? images.before[column] : image[column];
      if (at < 0) {
        return at == Images.NULL;
      }
      cells.get(i).read(bytes, at, builder);
    }
    found.accept(builder.build());
    return true;
  }
}
