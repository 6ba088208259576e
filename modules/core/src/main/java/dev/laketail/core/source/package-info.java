/** The contract between a database and the pipeline. */
@NullMarked
package dev.laketail.core.source;

import org.jspecify.annotations.NullMarked;
