package dev.laketail.lake.parquet;

import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.jspecify.annotations.Nullable;

/**
 * One column of one row group, as a single compressed page. It names no file and no field, so it
 * fits every file that has a column of its type.
 */
public record ColumnChunk(
    @Nullable DictionaryPage dictionary,
    BytesInput page,
    int uncompressedBytes,
    int valueCount,
    Statistics<?> statistics) {}
