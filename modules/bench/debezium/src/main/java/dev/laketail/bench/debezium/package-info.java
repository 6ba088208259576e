/** The Debezium side of the benchmark. */
@NullMarked
package dev.laketail.bench.debezium;

import org.jspecify.annotations.NullMarked;
