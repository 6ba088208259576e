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
   * @param guarded whether it has protected columns. The source must then never guess which column
   *     a value is of, and reports a gap instead
   */
  record Followed(String signature, long order, boolean guarded) {}

  /** Returns the same map for as long as nothing in it changes. Detached tables are not in it. */
  Map<TableName, Followed> followed();

  /** Starts a transaction, and ends any before it. */
  void begin(Stamp transaction);

  /**
   * Takes an insert, update, delete or truncate.
   *
   * @param columns the cells of both rows, which are those of the table's last definition but the
   *     unlogged. Passing the same instance for as long as they stay the same saves comparing them
   * @param before the old row if the source sent any of it, with its other cells unsent
   * @param after the new row; a cell that the source left out as unchanged is unsent
   */
  void change(
      TableName table,
      List<SourceColumn> columns,
      Op op,
      byte @Nullable [] before,
      byte @Nullable [] after);

  /** Says that this transaction did something to the table that cannot be told as changes. */
  void gap(TableName table, Gap gap);

  /**
   * A narrow gap: this transaction may have changed or deleted the rows that had or now have these
   * values, and no others.
   *
   * @param values a row with one cell for each of the columns
   */
  void cascaded(TableName table, List<SourceColumn> columns, byte[] values, String reason);

  /**
   * Says that from this transaction on the table has another signature, which is stored along with
   * it. New values that came without changes, such as a column's default, need a gap as well.
   *
   * @param definition null if the columns and the key are as they were, or not known yet
   */
  void signed(TableName table, String signature, @Nullable Definition definition);

  /**
   * Ends the open transaction, or moves on between two when the log held nothing of interest. It
   * need not come after each of many small transactions.
   */
  void reached(Position position);
}
