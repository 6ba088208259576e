package dev.laketail.pipeline.schema;

import java.util.List;

/**
 * A table's schema from a place on, as its difference from the version before.
 *
 * @param position in the source's words
 * @param key by the numbers of its columns, as is {@code identity}
 */
public record SchemaVersion(
    Place place,
    long micros,
    String position,
    List<Integer> key,
    List<Integer> identity,
    List<Edit> edits) {}
