package dev.laketail.core.source;

import dev.laketail.core.TableName;
import java.util.List;

/** A foreign key through which the source changes a child's rows without logging them. */
public record Reference(TableName child, List<String> columns, List<String> parentColumns) {}
