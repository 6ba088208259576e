/** Real servers and independent readers for tests and benchmarks. */
@NullMarked
package dev.laketail.testkit;

import org.jspecify.annotations.NullMarked;
