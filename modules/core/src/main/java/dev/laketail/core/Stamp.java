package dev.laketail.core;

/**
 * When and where a transaction committed, or a set of rows was read.
 *
 * @param order sorts transactions as the source committed them; above zero in the log
 * @param micros the source's clock, since 1970
 * @param position the place in the log in the source's own words, for {@code _source}
 */
public record Stamp(long order, long micros, String position) {}
