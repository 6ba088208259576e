package dev.laketail.pipeline.derive;

import java.util.List;
import java.util.function.Consumer;

/** Rows in parts, which may be read side by side and more than once. */
public record RowSet(List<Consumer<Consumer<byte[]>>> parts) {}
