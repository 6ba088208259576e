package dev.laketail.core.source;

import dev.laketail.core.Op;
import dev.laketail.core.Stamp;
import dev.laketail.core.TableName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes committed transactions in commit order. It ignores tables that it does not follow. */
public interface LogListener {
  /**
   * A table as the lake has it, for a log that does not describe its own tables.
   *
   * @param order the table takes no transaction up to this order
   */
  record Followed(String signature, long order) {}

  /** Returns the same map for as long as nothing in it changes. */
  Map<TableName, Followed> followed();

  /** Starts a transaction, and ends any before it. */
  void begin(Stamp transaction);

  /**
   * Takes an insert, update, delete or truncate.
   *
   * @param columns the cells of both rows, as the table had them when it was changed. Passing the
   *     same instance for as long as they stay the same saves comparing them
   * @param before the old row if the source sent any of it, with its other cells unsent
   * @param after the new row; a cell that the source left out as unchanged is unsent
   */
  void change(
      TableName table,
      List<SourceColumn> columns,
      Op op,
      byte @Nullable [] before,
      byte @Nullable [] after);

  /**
   * Says that this transaction did something to the table that cannot be told as changes.
   *
   * @param reason a sentence that names the cause
   */
  void gap(TableName table, String reason);

  /** Says that this transaction gave the table another signature, which is stored along with it. */
  void signed(TableName table, String signature);

  /**
   * Ends the open transaction, or moves on between two when the log held nothing of interest. It
   * need not come after each of many small transactions.
   */
  void reached(Position position);
}
