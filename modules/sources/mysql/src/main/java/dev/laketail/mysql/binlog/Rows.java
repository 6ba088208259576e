package dev.laketail.mysql.binlog;

import dev.laketail.core.Op;
import java.util.Arrays;
import java.util.BitSet;

/**
 * The images of a row event, from {@code start} to {@code end} of some bytes.
 *
 * @param before the columns that old images hold
 * @param after the columns that new images hold
 * @param editsJson whether a new image can hold edits in place of a JSON value
 */
public record Rows(
    TableMap map,
    Op op,
    boolean checksForeignKeys,
    boolean editsJson,
    BitSet before,
    BitSet after,
    byte[] bytes,
    int start,
    int end) {

  int length() {
    return end - start;
  }

  Rows copy() {
    byte[] own = Arrays.copyOfRange(bytes, start, end);
    return new Rows(map, op, checksForeignKeys, editsJson, before, after, own, 0, own.length);
  }
}
