/** What capture and derive both use: budgets, tasks and stored JSON. */
@NullMarked
package dev.laketail.pipeline.support;

import org.jspecify.annotations.NullMarked;
