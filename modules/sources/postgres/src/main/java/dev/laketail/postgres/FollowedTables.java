package dev.laketail.postgres;

import dev.laketail.core.TableName;
import dev.laketail.core.source.LogListener;
import dev.laketail.core.source.LogListener.Followed;
import dev.laketail.core.source.SourceColumn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The tables that a stream's listener follows, by the oids in their signatures. Going by oid joins
 * partitions to their root, and keeps one table's changes from another that takes its name.
 */
final class FollowedTables {
  /** A table as it is at the stream's position. */
  static final class Entry {
    final TableName name;
    Followed followed;
    Signature signature;
    List<SourceColumn> columns;

    private Entry(TableName name, Followed followed, Signature signature) {
      this.name = name;
      this.followed = followed;
      this.signature = signature;
      this.columns = signature.shape().describeColumns();
    }

    /** Tells the listener of another signature, if it is one. */
    void sign(Signature next, LogListener listener) {
      if (!next.equals(signature)) {
        Shape earlier = signature.shape();
        followed = new Followed(next.format(), followed.order(), followed.guarded());
        signature = next;
        columns = next.shape().describeColumns();
        listener.signed(name, followed.signature(), next.shape().since(earlier, name, 0));
      }
    }
  }

  private final int epoch;
  private Map<TableName, Followed> followed = Map.of();
  private Map<TableName, Entry> byName = Map.of();
  private Map<Long, List<Entry>> byRelation = Map.of();

  FollowedTables(int epoch) {
    this.epoch = epoch;
  }

  /** Returns whether anything may have changed since the last call. */
  @SuppressWarnings("ReferenceEquality") // Runs for each row.
  boolean refresh(LogListener listener) {
    Map<TableName, Followed> current = listener.followed();
    if (current == followed) {
      return false;
    }
    followed = current;
    Map<TableName, Entry> known = byName;
    byName = new HashMap<>();
    byRelation = new HashMap<>();
    current.forEach(
        (name, table) -> {
          Entry entry = known.get(name);
          if (entry != null && entry.followed.signature().equals(table.signature())) {
            entry.followed = table;
            add(entry);
            return;
          }
          Signature signature = Signature.parse(table.signature());
          if (signature != null && signature.epoch() == epoch) {
            add(new Entry(name, table, signature));
          }
        });
    return true;
  }

  /** Returns the tables that are this relation or have had it as a partition. */
  List<Entry> claiming(long relation) {
    return byRelation.getOrDefault(relation, List.of());
  }

  private void add(Entry entry) {
    byName.put(entry.name, entry);
    List<Long> relations = new ArrayList<>(entry.signature.leaves());
    if (!relations.contains(entry.signature.oid())) {
      relations.add(entry.signature.oid());
    }
    relations.forEach(oid -> byRelation.computeIfAbsent(oid, any -> new ArrayList<>()).add(entry));
  }
}
