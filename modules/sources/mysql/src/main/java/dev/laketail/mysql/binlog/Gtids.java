package dev.laketail.mysql.binlog;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A set of transactions, holes and all. One of MariaDB's stands for all its origin's before it. */
public final class Gtids {
  /** Each origin's intervals from first to last; none touches another. */
  private final Map<String, NavigableMap<Long, Long>> origins = new TreeMap<>();

  /** Reads what either server prints, and {@link #toString}. */
  public static Gtids parse(String text) {
    Gtids gtids = new Gtids();
    for (String element : text.split("[\\s,\\[\\]]+", -1)) {
      String[] parts = element.split(":", -1);
      int dash = element.lastIndexOf('-');
      if (parts.length == 1 && dash > 0) {
        gtids.add(
            new Gtid(element.substring(0, dash), Long.parseLong(element.substring(dash + 1))));
      }
      String origin = parts[0];
      for (int i = 1; i < parts.length; i++) {
        if (Character.isDigit(parts[i].charAt(0))) {
          String[] ends = parts[i].split("-", -1);
          gtids.add(origin, Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1]));
        } else {
          origin = parts[0] + ":" + parts[i];
        }
      }
    }
    return gtids;
  }

  public void add(Gtid gtid) {
    add(gtid.origin(), Gtid.isMariaDb(gtid.origin()) ? 1 : gtid.number(), gtid.number());
  }

  public boolean contains(Gtid gtid) {
    return contains(gtid.origin(), gtid.number(), gtid.number());
  }

  boolean containsAll(Gtids other) {
    return other.origins.entrySet().stream()
        .allMatch(
            origin ->
                origin.getValue().entrySet().stream()
                    .allMatch(each -> contains(origin.getKey(), each.getKey(), each.getValue())));
  }

  long size() {
    return origins.values().stream()
        .flatMap(intervals -> intervals.entrySet().stream())
        .mapToLong(interval -> interval.getValue() - interval.getKey() + 1)
        .sum();
  }

  /** Returns the last of MariaDB's transactions in each domain. */
  Map<String, Gtid> lastByDomain() {
    Map<String, Gtid> last = new HashMap<>();
    origins.forEach(
        (origin, intervals) -> {
          Gtid gtid = new Gtid(origin, intervals.lastEntry().getValue());
          last.merge(
              gtid.domain(), gtid, (one, other) -> one.number() > other.number() ? one : other);
        });
    return last;
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    origins.forEach(
        (origin, intervals) -> {
          text.append(text.isEmpty() ? "" : ",").append(origin);
          intervals.forEach(
              (first, last) -> text.append(':').append(first).append('-').append(last));
        });
    return text.toString();
  }

  private boolean contains(String origin, long first, long last) {
    NavigableMap<Long, Long> intervals = origins.get(origin);
    Map.Entry<Long, Long> below = intervals == null ? null : intervals.floorEntry(first);
    return below != null && below.getValue() >= last;
  }

  private void add(String origin, long first, long last) {
    NavigableMap<Long, Long> intervals = origins.computeIfAbsent(origin, any -> new TreeMap<>());
    long from = first;
    long to = last;
    for (Map.Entry<Long, Long> touching = intervals.floorEntry(to + 1);
        touching != null && touching.getValue() >= from - 1;
        touching = intervals.floorEntry(to + 1)) {
      from = Math.min(from, touching.getKey());
      to = Math.max(to, touching.getValue());
      intervals.remove(touching.getKey());
    }
    intervals.put(from, to);
  }
}
