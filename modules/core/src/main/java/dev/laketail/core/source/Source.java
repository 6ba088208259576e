package dev.laketail.core.source;

import dev.laketail.core.LaketailException;
import dev.laketail.core.Problem;
import dev.laketail.core.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A database that a lake follows. Every method may be called from any thread, connects when it has
 * to, and fails with a {@link LaketailException}; after {@code SOURCE_UNAVAILABLE} it can be called
 * again. A lake's id is 16 lower-case hex digits and names what the source keeps for that lake.
 */
public interface Source extends AutoCloseable {
  /** Names the database for people, without any secret. */
  String describe();

  /** Names a position as a change's {@code _source} would. */
  default String describe(Position position) {
    return position.token();
  }

  /** Whether a table is followed without a setting that names its schema. */
  default boolean selectsByDefault(TableName table) {
    return true;
  }

  /** Whether a lake that has reached a position elsewhere can be meant to follow this database. */
  boolean isSourceOf(String lakeId, Position stored);

  /**
   * Describes the selected tables and all that stands in the way of following them. Changes
   * nothing, and is cheap enough to call every few seconds.
   *
   * @param lakeId null for a lake that does not exist yet
   */
  Survey survey(@Nullable String lakeId, Predicate<TableName> selected);

  /** The selected tables in a stable order, also those that have a problem. */
  record Survey(List<SourceTable> tables, List<Problem> problems) {}

  /** Describes tables whether or not they can be followed. Changes nothing. */
  List<SourceTable> tables(Predicate<TableName> wanted);

  /**
   * Makes the source keep its log for this lake, or checks that it has done so since {@code
   * stored}. Called before each {@link #stream}.
   *
   * @param tables the tables that are or will be followed
   * @param stored the last position that the lake stored, or null at first
   * @param ahead where the tables stand that have passed {@code stored}. If the source numbers
   *     their transactions anew, its stream must leave out those that they have
   */
  Attachment attach(
      String lakeId,
      List<TableName> tables,
      @Nullable Position stored,
      Map<TableName, Position> ahead);

  /**
   * Where to stream from.
   *
   * @param start never of a lower order than the stored position
   * @param gap why changes of any table may be missing before {@code start}, if they may
   * @param anotherServer whether the log goes on from a server that has replaced the last, and may
   *     lack what copies have seen there since {@code stored}
   */
  record Attachment(Position start, @Nullable Gap gap, boolean anotherServer) {}

  /**
   * Makes the log carry these tables' changes from now on, if it does not already.
   *
   * @return an entry for each table but those that are locked for now
   */
  Map<TableName, Signed> follow(String lakeId, List<TableName> tables);

  /**
   * A table and its signature, both of one moment.
   *
   * @param table null if it is missing or writes no log
   * @param signature for {@link #audit}
   * @param position the log has every change of the table after this, and a copy sees all before
   */
  record Signed(@Nullable SourceTable table, String signature, Position position) {}

  /** Like {@link #follow}, for tables that a gap has detached, with their last signatures. */
  Map<TableName, Rejoined> rejoin(String lakeId, Map<TableName, String> signatures);

  /**
   * A table that may be followed again.
   *
   * @param definition null if the table is gone, or there is an obstacle
   * @param obstacle the cause and the next step, if the table is there and cannot be followed
   */
  record Rejoined(
      String signature,
      @Nullable Definition definition,
      Position position,
      @Nullable String obstacle) {}

  /**
   * Looks for what has happened to tables outside the log since their signatures were taken.
   *
   * @return an entry for each table whose signature has changed
   */
  Map<TableName, Drift> audit(String lakeId, Map<TableName, String> signatures);

  /**
   * A change to a table that only the catalog shows. It is dropped if the log signs the table
   * before it takes effect, and the next audit may then find it again.
   *
   * @param signature replaces the old one
   * @param definition null if the columns and the key are as they were
   * @param gap null if the lake cannot differ from the table for this
   * @param from it takes effect once the log has been read up to this order
   */
  record Drift(String signature, @Nullable Definition definition, @Nullable Gap gap, long from) {}

  /** Returns the keys that carry a table's changes over to others. They then follow its repairs. */
  default List<Reference> referencesTo(TableName parent) {
    return List.of();
  }

  /**
   * Returns the tables in which a column's name may stand for another column than when they were
   * signed. Changes nothing.
   */
  Set<TableName> withMovedColumns(Map<TableName, String> signatures);

  /**
   * Waits until {@link #audit} can see all that has happened to these tables so far, where the
   * source reports some of it late.
   */
  default void awaitAuditable(String lakeId, List<TableName> tables, BooleanSupplier cancelled) {}

  /** Reads the transactions after a position, which may be later than the last acknowledged. */
  LogStream stream(String lakeId, Position from);

  /**
   * Returns an order at or above that of every transaction that a query has seen so far, and below
   * that of every transaction that starts later. Needs {@link #attach} first.
   */
  long headOrder();

  /**
   * Cuts a table into chunks, after waiting until every transaction that has written to it so far
   * is visible to queries. A row that does not change from now on is in exactly one chunk.
   *
   * @return short tokens that stay valid across restarts; at most a few thousand
   */
  List<String> planCopy(TableName table);

  /**
   * Reads one chunk in a short transaction of its own.
   *
   * @throws LaketailException {@code COPY_OUTDATED} if the table was rewritten since the plan;
   *     {@code TABLE} if it or one of the columns is gone, has another type or may not be read
   */
  void copyChunk(TableName table, List<SourceColumn> columns, String chunk, RowSink sink);

  /** Reads a whole table with the effect of exactly the transactions up to the stamp's order. */
  void copyExactly(TableName table, List<SourceColumn> columns, RowSink sink);

  /**
   * Reads the rows that have these values in an indexed set of columns, after the same wait as
   * {@link #planCopy}.
   *
   * @param keys rows with one cell for each of {@code keyColumns}
   */
  void copyKeys(
      TableName table,
      List<SourceColumn> columns,
      List<SourceColumn> keyColumns,
      List<byte[]> keys,
      RowSink sink);

  /**
   * Says what the source holds for this lake, or returns null if its log does not go on from there.
   *
   * @param stored null if the lake has no position yet
   */
  @Nullable Retention retention(String lakeId, @Nullable Position stored);

  /**
   * Tells a user what the source goes on holding for a lake until {@link #teardown}, without asking
   * it. Null if it holds nothing.
   */
  default @Nullable String heldUntilTeardown() {
    return null;
  }

  /**
   * The log that a source keeps for a lake.
   *
   * @param reading whether some process is known to be reading it now
   * @param lagBytes the log written since the lake's position
   * @param heldBytes the log kept on the source's disk for this lake
   * @param notice tells a user who stops laketail what is kept, and any limit
   */
  record Retention(boolean reading, long lagBytes, long heldBytes, String notice) {}

  /** Removes what {@link #attach} and {@link #follow} made, and names each thing removed. */
  List<String> teardown(String lakeId);

  /** Ends every call in progress, which then fails, and closes all connections. */
  @Override
  void close();
}
