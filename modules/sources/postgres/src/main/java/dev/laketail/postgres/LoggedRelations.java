package dev.laketail.postgres;

import dev.laketail.core.Op;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.LogListener;
import dev.laketail.postgres.FollowedTables.Entry;
import dev.laketail.postgres.Lineage.Sent;
import dev.laketail.postgres.Signature.Doubt;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Binds each relation that a stream is told about to a followed table and its columns, and signs
 * the table wherever the log shows another shape.
 */
@SuppressWarnings("ReferenceEquality") // Runs for each row, and what is unchanged is reused.
final class LoggedRelations {
  private static final String UNCERTAIN_COLUMNS =
      "%s was altered so that the log does not tell for certain which columns its changes are of.";
  private static final String LOST_PARTITION = "A partition of %s was detached or dropped.";
  private static final String OTHER_IDENTITY =
      "Rows of %s were changed while it had another replica identity.";

  /** The transaction that is being read. */
  record Transaction(long order, long xid, LogListener listener) {}

  /** What has been worked out about a relation since its last message. */
  private static final class Known {
    private final RelationMessage message;

    /** The table that it is or belongs to now; zero if it is gone, and null before looking. */
    private @Nullable Long root;

    private @Nullable Entry table;

    /** The table holds for these followed tables, and for transactions up to this order. */
    private long generation = -1;

    private long routedThrough;

    /** Kept only if it rests on no guess. */
    private @Nullable Tracing tracing;

    /** The signature for which the rest holds. */
    private @Nullable Signature signature;

    private @Nullable Binding binding;
    private boolean takesOnlyInserts;

    private Known(RelationMessage message) {
      this.message = message;
    }
  }

  private final Connections connections;
  private final Catalog catalog;
  private final Publications.Choice choice;
  private final Duration patience;
  private final FollowedTables tables;
  private final Outbox outbox;
  private final Map<Long, Known> byOid = new HashMap<>();
  private long generation;

  LoggedRelations(
      Connections connections,
      Catalog catalog,
      Publications.Choice choice,
      int epoch,
      Duration patience) {
    this.connections = connections;
    this.catalog = catalog;
    this.choice = choice;
    this.patience = patience;
    tables = new FollowedTables(epoch);
    outbox = new Outbox(connections);
  }

  Outbox outbox() {
    return outbox;
  }

  /** Even a message like the last may be of other columns, if one was dropped and added again. */
  void describe(Wire wire) throws IOException {
    RelationMessage message = RelationMessage.read(wire, connections, catalog.types());
    byOid.put(message.oid(), new Known(message));
  }

  /** Returns null if no table takes this transaction's changes of the relation. */
  @Nullable Entry tableOf(long oid, Transaction transaction) {
    return route(known(oid), transaction);
  }

  /** Returns null if the change is to be left out. */
  @Nullable Binding bind(long oid, Op op, Transaction transaction) {
    Known known = known(oid);
    Entry table = route(known, transaction);
    if (table == null) {
      return null;
    }
    if (known.signature != table.signature || (known.takesOnlyInserts && op != Op.INSERT)) {
      outbox.flush();
      known.binding = bindAnew(known, table, op, transaction);
      known.signature = table.signature;
    }
    return known.binding;
  }

  private Known known(long oid) {
    return Objects.requireNonNull(byOid.get(oid), "undescribed relation");
  }

  private @Nullable Entry route(Known known, Transaction transaction) {
    generation += tables.refresh(transaction.listener()) ? 1 : 0;
    if (known.generation == generation && transaction.order() <= known.routedThrough) {
      return known.table;
    }
    long oid = known.message.oid();
    if (known.root == null) {
      known.root =
          connections.call(
              connection -> {
                OpenTransactions.awaitAlteration(connection, oid, transaction.xid(), patience);
                return Catalog.rootOf(connection, oid);
              });
    }
    long root = known.root;
    List<Entry> claims =
        Stream.concat(
                tables.claiming(root).stream().filter(each -> each.signature.oid() == root),
                tables.claiming(oid).stream())
            .distinct()
            .toList();
    known.generation = generation;
    known.routedThrough =
        claims.stream()
            .mapToLong(each -> each.followed.order())
            .filter(order -> order >= transaction.order())
            .min()
            .orElse(Long.MAX_VALUE);
    List<Entry> due =
        claims.stream()
            .filter(each -> each.followed.order() < transaction.order())
            .sorted(
                Comparator.<Entry, Boolean>comparing(each -> each.signature.oid() != root)
                    .thenComparing(each -> -each.followed.order()))
            .toList();
    Entry table = due.isEmpty() ? null : due.get(0);
    for (Entry other : due) {
      if (other != table && other.signature.oid() == oid) {
        String reason = "%s was renamed or made a partition.";
        outbox.gap(other.name, Gap.Kind.DETACHED, reason, transaction.listener());
      }
    }
    if (table == null
        || known.table == null
        || !table.name.equals(known.table.name)
        || table.signature.oid() != known.table.signature.oid()) {
      known.tracing = null;
    }
    known.table = table;
    return table;
  }

  private @Nullable Binding bindAnew(Known known, Entry table, Op op, Transaction transaction) {
    Signature signature = table.signature;
    long oid = known.message.oid();
    Tracing tracing = known.tracing == null ? trace(known, signature, transaction) : known.tracing;
    Shape traced =
        tracing == null ? null : tracing.shapeAfter(signature.shape(), transaction.xid());
    boolean certain =
        tracing != null
            && traced != null
            && tracing.certain()
            && !tracing.lacksColumn(traced)
            && signature.doubt() != Doubt.GUESSED;
    String reason = isAttached(known, signature) ? UNCERTAIN_COLUMNS : LOST_PARTITION;
    known.takesOnlyInserts = false;
    if (tracing == null || traced == null || (!certain && table.followed.guarded())) {
      doubt(table, Doubt.SKIPPED, reason, transaction);
      return null;
    }
    known.tracing = certain ? tracing : null;
    // The audit reports a table that is gone.
    if (!certain && !tracing.catalog().isEmpty()) {
      doubt(table, Doubt.GUESSED, reason, transaction);
    }
    Shape shape =
        LoggedKeys.place(
            tracing,
            traced,
            !signature.scope().leaves().equals(List.of(signature.oid())),
            op,
            () -> connections.call(connection -> lookUp(connection, table)));
    table.sign(table.signature.following(oid, shape), transaction.listener());
    known.takesOnlyInserts = !LoggedKeys.namesRows(tracing, shape);
    if (known.takesOnlyInserts && op != Op.INSERT) {
      known.takesOnlyInserts = false;
      doubt(table, Doubt.SKIPPED, OTHER_IDENTITY, transaction);
      return null;
    }
    return new Binding(table.name, shape, table.columns, tracing, transaction.xid());
  }

  /** The signature has the audit report another gap, where the doubt ends. */
  private void doubt(Entry table, Doubt doubt, String reason, Transaction transaction) {
    if (table.signature.doubt() == Doubt.NONE) {
      outbox.gap(table.name, Gap.Kind.UNLOGGED, reason, transaction.listener());
    }
    table.sign(table.signature.doubting(doubt), transaction.listener());
  }

  private static boolean isAttached(Known known, Signature signature) {
    return known.message.oid() == signature.oid() || Objects.equals(known.root, signature.oid());
  }

  private @Nullable Tracing trace(Known known, Signature signature, Transaction transaction) {
    boolean attached = isAttached(known, signature);
    return connections
        .call(
            connection -> {
              Sent published = choice.own() ? Sent.ALWAYS : Sent.PERHAPS;
              Sent stored = Sql.majorVersion(connection) >= 18 ? published : Sent.NEVER;
              return Optional.ofNullable(
                  Tracing.of(
                      connection,
                      catalog,
                      known.message,
                      signature,
                      attached,
                      stored,
                      transaction.xid()));
            })
        .orElse(null);
  }

  private Optional<Table> lookUp(Connection connection, Entry table) throws SQLException {
    return Catalog.atOneMoment(
        connection,
        same ->
            catalog
                .tables(same, List.of(table.name), new Publications(same, choice))
                .values()
                .stream()
                .filter(found -> found.root().oid() == table.signature.oid())
                .findAny());
  }
}
