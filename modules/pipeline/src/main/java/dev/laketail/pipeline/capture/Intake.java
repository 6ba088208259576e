package dev.laketail.pipeline.capture;

import dev.laketail.pipeline.TableSettings;
import dev.laketail.pipeline.bronze.BronzeTable;

/**
 * A table that a round takes changes for.
 *
 * @param applies whether its schema changes need no verdict
 */
public record Intake(
    BronzeTable table, TableSettings settings, Cascaded cascaded, boolean applies) {}
