/** The versions of a table's schema, and their review. */
@NullMarked
package dev.laketail.pipeline.schema;

import org.jspecify.annotations.NullMarked;
