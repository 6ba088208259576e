package dev.laketail.pipeline.derive;

import dev.laketail.pipeline.bronze.ChangeLog;

/** A batch that capture has just committed, which saves derive from reading it back. */
public record Handover(long previousBatch, long batch, ChangeLog changes) {}
