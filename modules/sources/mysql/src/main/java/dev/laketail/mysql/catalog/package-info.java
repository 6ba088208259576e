/** Describes tables, and what stands in the way of following them. */
@NullMarked
package dev.laketail.mysql.catalog;

import org.jspecify.annotations.NullMarked;
