package dev.laketail.pipeline.store;

/** What a store holds for a key. The row stands apart so that a large one is not copied. */
public record Entry(Key key, byte[] head, byte[] row) {}
