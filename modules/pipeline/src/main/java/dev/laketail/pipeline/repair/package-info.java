/** Reads tables again while their log flows, to verify and to repair them. */
@NullMarked
package dev.laketail.pipeline.repair;

import org.jspecify.annotations.NullMarked;
