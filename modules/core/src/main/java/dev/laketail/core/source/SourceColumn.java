package dev.laketail.core.source;

import dev.laketail.core.ValueType;

/** A column under its name at the source, with the type of its values in the lake. */
public record SourceColumn(String name, ValueType type) {}
