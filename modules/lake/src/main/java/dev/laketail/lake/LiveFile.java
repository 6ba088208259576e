package dev.laketail.lake;

import org.apache.iceberg.DataFile;
import org.roaringbitmap.RoaringBitmap;

/** A data file of a table, and the positions in it that are deleted. */
public record LiveFile(DataFile file, RoaringBitmap dead) {}
