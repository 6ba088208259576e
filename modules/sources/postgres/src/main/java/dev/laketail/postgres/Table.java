package dev.laketail.postgres;

import dev.laketail.core.TableName;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.core.source.SourceTable;
import dev.laketail.postgres.Column.Generation;
import dev.laketail.postgres.Publications.Membership;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A table with all its partitions, and what the log can tell about it. */
final class Table {
  private final Relation root;
  private final List<Relation> relations;
  private final List<Relation> leaves;
  private final List<Column> columns;
  private final Publications publications;
  private final List<Membership> memberships;
  private final List<String> unlogged;
  private final List<String> identity;

  Table(List<Relation> relations, List<Column> columns, Publications publications) {
    this.root = relations.stream().filter(r -> r.oid() == r.rootOid()).findAny().orElseThrow();
    this.relations = relations;
    this.leaves = relations.stream().filter(r -> r.logged() && !r.partitioned()).toList();
    this.columns = columns;
    this.publications = publications;
    this.memberships =
        relations.stream().flatMap(r -> publications.covering(r).stream()).distinct().toList();
    this.unlogged = columns.stream().filter(c -> !isLogged(c)).map(Column::name).toList();
    this.identity =
        Stream.of(root.identityIndex(), root.immediateKey())
            .filter(key -> !key.isEmpty() && Collections.disjoint(key, unlogged))
            .filter(key -> leaves.stream().allMatch(leaf -> logsChangesBy(leaf, key)))
            .findFirst()
            .orElse(List.of());
  }

  TableName name() {
    return root.name();
  }

  Relation root() {
    return root;
  }

  /** Returns the root and all partitions. */
  List<Relation> relations() {
    return relations;
  }

  /** Returns the relations that hold rows and log their changes. */
  List<Relation> leaves() {
    return leaves;
  }

  List<Column> columns() {
    return columns;
  }

  Publications publications() {
    return publications;
  }

  List<String> unlogged() {
    return unlogged;
  }

  List<String> identity() {
    return identity;
  }

  List<String> key() {
    return Stream.of(root.primaryKey(), root.identityIndex())
        .filter(key -> !key.isEmpty() && Collections.disjoint(key, unlogged))
        .findFirst()
        .orElse(List.of());
  }

  List<Membership> memberships() {
    return memberships;
  }

  /** Whether the log reports this table's partitions as their root. */
  boolean publishedAsRoot() {
    return root.partitioned() && memberships().stream().anyMatch(m -> m.publication().viaRoot());
  }

  /** Whether a leaf's updates and deletes are, or can be, published so that they name their row. */
  boolean logsChanges(Relation leaf) {
    return logsChangesBy(leaf, identity);
  }

  /** Whether PostgreSQL accepts updates and deletes of a leaf once they are published. */
  boolean hasReplicaIdentity(Relation leaf) {
    if (leaf.logsWholeOldRow()) {
      return unlogged.isEmpty() || publications.serverVersion() < 18;
    }
    return !leaf.loggedKey().isEmpty() && Collections.disjoint(leaf.loggedKey(), unlogged);
  }

  /** Whether the publications carry a column, or leave it out only for being generated. */
  boolean isSentUnlessGenerated(Column column) {
    return column.generation() != Generation.NONE
        || memberships().stream().allMatch(member -> member.sends(column));
  }

  /** Whether a DBA has published some of its partitions and not all. */
  boolean hasUnpublishedPartition() {
    return !memberships().isEmpty()
        && leaves.stream().anyMatch(leaf -> publications.covering(leaf).isEmpty());
  }

  boolean hasLeaf(long oid) {
    return leaves.stream().anyMatch(leaf -> leaf.oid() == oid);
  }

  /** Returns the numbers of those of these columns that exist. */
  List<Integer> numbers(List<String> names) {
    return names.stream()
        .flatMap(name -> columns.stream().filter(column -> column.name().equals(name)))
        .map(Column::number)
        .toList();
  }

  long estimatedRows() {
    return leaves.stream().mapToLong(Relation::estimatedRows).sum();
  }

  SourceTable describe() {
    List<SourceColumn> described = columns.stream().map(Column::describe).toList();
    return describe(name(), described, key(), identity, estimatedRows());
  }

  /** No column is unlogged to the lake, as the stream has a cell for each generated one. */
  static SourceTable describe(
      TableName name,
      List<SourceColumn> columns,
      List<String> key,
      List<String> identity,
      long estimatedRows) {
    return new SourceTable(
        name, name.schema().equals("public"), columns, key, identity, List.of(), estimatedRows);
  }

  private boolean logsChangesBy(Relation leaf, List<String> key) {
    return hasReplicaIdentity(leaf)
        && (leaf.logsWholeOldRow() || Set.copyOf(leaf.loggedKey()).equals(Set.copyOf(key)))
        && (publications.own() || publications.carriesChanges(leaf));
  }

  private boolean isLogged(Column column) {
    if (column.generation() != Generation.STORED) {
      return column.generation() == Generation.NONE;
    }
    return publications.serverVersion() >= 18
        && (publications.own() || memberships().stream().allMatch(m -> m.sends(column)));
  }
}
