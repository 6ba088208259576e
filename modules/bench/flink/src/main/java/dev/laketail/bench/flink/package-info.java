/** The Flink CDC side of the benchmark. */
@NullMarked
package dev.laketail.bench.flink;

import org.jspecify.annotations.NullMarked;
