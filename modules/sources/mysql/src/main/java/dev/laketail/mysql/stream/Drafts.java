package dev.laketail.mysql.stream;

import dev.laketail.core.TableName;
import dev.laketail.mysql.catalog.Names;
import dev.laketail.mysql.catalog.Signature;
import dev.laketail.mysql.statement.Alter;
import dev.laketail.mysql.statement.Effect;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The columns of tables that this stream has seen made, as one may take a followed one's name. */
final class Drafts {
  private static final int MAX_TABLES = 256;

  private final Names names;
  private final Map<TableName, Draft> drafts = new LinkedHashMap<>();

  Drafts(Names names) {
    this.names = names;
  }

  /**
   * Takes a statement's effect.
   *
   * @param followed gives the columns that the lake knows a table to have had before the statement
   */
  void apply(Effect effect, Function<TableName, Signature> followed) {
    TableName origin = effect.kind() == Effect.Kind.ALTERED ? effect.table() : effect.origin();
    Draft draft =
        origin == null
            ? Draft.UNKNOWN
            : Objects.requireNonNullElseGet(
                drafts.get(names.fold(origin)), () -> Draft.of(followed.apply(origin)));
    Alter alter = effect.alter();
    if (alter != null && origin == null) {
      draft = Draft.of(draft.altered(alter).signature());
    } else if (alter != null && draft.signature().hasColumns()) {
      draft = draft.altered(alter);
    }
    drafts.keySet().removeIf(table -> names.concerns(effect, table));
    drafts.put(names.fold(effect.table()), draft);
    if (drafts.size() > MAX_TABLES) {
      drafts.remove(drafts.keySet().iterator().next());
    }
  }

  /** Returns a table's columns if they are known, and leaves it to its signature from now on. */
  @Nullable Draft take(TableName table) {
    Draft draft = drafts.remove(names.fold(table));
    return draft != null && draft.signature().hasColumns() ? draft : null;
  }
}
