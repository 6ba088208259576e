package dev.laketail.core.source;

import dev.laketail.core.TableName;
import java.util.List;

/**
 * A table as the source's catalog describes it. A partitioned table is one table.
 *
 * @param key the columns that are unique whenever a transaction commits; empty if there are none
 * @param identity the columns, unique at every moment, by which an update or delete names its row:
 *     the key wherever the log carries it and it is not deferrable. Empty if the log names a row by
 *     all its old values, or carries no updates and deletes
 * @param unlogged the columns that a copy returns and the log does not carry
 * @param estimatedRows a guess for progress reports and sizing; zero if unknown
 */
public record SourceTable(
    TableName name,
    boolean inDefaultSchema,
    List<SourceColumn> columns,
    List<String> key,
    List<String> identity,
    List<String> unlogged,
    long estimatedRows) {}
