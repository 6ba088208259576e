package dev.laketail.pipeline;

import dev.laketail.core.TableName;
import dev.laketail.pipeline.schema.Edit;
import dev.laketail.pipeline.schema.Verdict;

/**
 * One line of the registry of schemas. A version has one for each thing that changed.
 *
 * @param version counted from 1, which is the table as it entered the lake
 * @param position in the source's words
 * @param column its name at the source after the change; empty for a change of the key
 * @param description such as "renamed from a" or "int to string"
 */
public record SchemaChange(
    TableName table,
    String lakeName,
    int version,
    long micros,
    long commitOrder,
    String position,
    Edit.Kind kind,
    String column,
    String description,
    Verdict verdict) {}
