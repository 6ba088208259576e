package dev.laketail.postgres;

import dev.laketail.core.LaketailException;
import dev.laketail.core.TableName;
import dev.laketail.core.source.LogStream;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.RowSink;
import dev.laketail.core.source.Source;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.core.source.SourceTable;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A PostgreSQL database, version 13 or later. */
public final class PostgresSource implements Source {
  /** How long a new slot waits for one open transaction, and a stream for a sign of life. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Duration patience;
  private final Connections connections;
  private final Catalog catalog = new Catalog();
  private final PublicationChooser chooser;
  private final Surveyor surveyor;
  private final Attacher attacher;
  private final Auditor auditor;
  private final Copier copier;

  /** The start of the log, or without a slot the last head that was asked for. */
  private final AtomicReference<@Nullable Place> attached = new AtomicReference<>();

  PostgresSource(ConnectionSettings settings, @Nullable String publication, Duration patience) {
    this.patience = patience;
    connections = new Connections(settings);
    chooser = new PublicationChooser(publication, catalog);
    surveyor = new Surveyor(connections, catalog, chooser);
    attacher = new Attacher(connections, chooser, patience);
    CopiedLeaves copied = new CopiedLeaves();
    auditor = new Auditor(catalog, chooser, copied);
    copier = new Copier(connections, catalog, copied, patience);
  }

  public static boolean accepts(String url) {
    return ConnectionSettings.URL.accepts(url);
  }

  /**
   * Checks the settings and connects to nothing.
   *
   * @param properties the driver's or libpq's parameters, which override the URL's
   * @param publication a DBA's publications, with commas between them; null to let laketail choose
   * @param environment where libpq's variables, such as PGPASSWORD, are looked up
   */
  public static PostgresSource open(
      String url,
      Map<String, String> properties,
      @Nullable String publication,
      Map<String, String> environment) {
    return new PostgresSource(
        new ConnectionSettings(url, properties, environment), publication, PATIENCE);
  }

  @Override
  public String describe() {
    ConnectionSettings settings = connections.settings();
    return "postgres://" + settings.user() + "@" + settings.address() + "/" + settings.database();
  }

  @Override
  public String describe(Position position) {
    return "lsn=" + Place.format(Place.of(position).lsn());
  }

  @Override
  public boolean isSourceOf(String lakeId, Position stored) {
    String database = Place.of(stored).database();
    return connections.call(
        connection -> {
          // The slot stays with a database that is renamed.
          Slot slot = Slot.find(connection, lakeId);
          return slot == null
              ? Sql.strings(connection, "select current_database()").contains(database)
              : slot.inThisDatabase();
        });
  }

  @Override
  public Survey survey(@Nullable String lakeId, Predicate<TableName> selected) {
    return connections.call(
        connection ->
            Catalog.atOneMoment(connection, same -> surveyor.survey(same, lakeId, selected)));
  }

  @Override
  public List<SourceTable> tables(Predicate<TableName> wanted) {
    return connections.call(
        connection -> Catalog.atOneMoment(connection, same -> surveyor.describe(same, wanted)));
  }

  @Override
  public Attachment attach(
      String lakeId,
      List<TableName> tables,
      @Nullable Position stored,
      Map<TableName, Position> ahead) {
    Place place = stored == null ? null : Place.of(stored);
    List<Place> further = ahead.values().stream().distinct().map(Place::of).toList();
    return connections.call(
        connection -> {
          Attachment attachment =
              connections.callReplication(
                  replication ->
                      attacher.attach(connection, replication, lakeId, tables, place, further));
          attached.set(Place.of(attachment.start()));
          return attachment;
        });
  }

  @Override
  public Map<TableName, Signed> follow(String lakeId, List<TableName> tables) {
    return tables.isEmpty()
        ? Map.of()
        : connections.call(
            connection ->
                auditor.follow(connection, lakeId, tables, claim(connection, lakeId, tables)));
  }

  @Override
  public Map<TableName, Rejoined> rejoin(String lakeId, Map<TableName, String> signatures) {
    return signatures.isEmpty()
        ? Map.of()
        : connections.call(
            connection ->
                auditor.rejoin(
                    connection,
                    lakeId,
                    signatures,
                    claim(connection, lakeId, List.copyOf(signatures.keySet()))));
  }

  @Override
  public Map<TableName, Drift> audit(String lakeId, Map<TableName, String> signatures) {
    Place log = attachedOrThrow();
    return log.slotless()
        ? Map.of()
        : connections.call(connection -> auditor.audit(connection, lakeId, signatures, log));
  }

  @Override
  public Set<TableName> withMovedColumns(Map<TableName, String> signatures) {
    return connections.call(
        connection -> auditor.withMovedColumns(connection, signatures, attached.get()));
  }

  @Override
  public void awaitAuditable(String lakeId, List<TableName> tables, BooleanSupplier cancelled) {
    if (!attachedOrThrow().slotless()
        && connections.call(connection -> auditor.reliesOnStatistics(connection, lakeId, tables))) {
      Statistics.awaitReported(connections, cancelled);
    }
  }

  @Override
  public LogStream stream(String lakeId, Position from) {
    Place place = Place.of(from);
    return place.slotless()
        ? new WaitingStream(place, this::attachedOrThrow, start -> stream(lakeId, start))
        : stream(lakeId, place);
  }

  @Override
  public long headOrder() {
    Place head = attachedOrThrow().at(connections.call(ServerLog::head));
    attached.updateAndGet(
        last ->
            last != null && last.slotless() && last.order() < head.order()
                ? last.at(head.lsn())
                : last);
    return head.order();
  }

  @Override
  public List<String> planCopy(TableName table) {
    return copier.plan(table);
  }

  @Override
  public void copyChunk(TableName table, List<SourceColumn> columns, String chunk, RowSink sink) {
    copier.copyChunk(table, columns, Chunk.parse(chunk), sink);
  }

  @Override
  public void copyExactly(TableName table, List<SourceColumn> columns, RowSink sink) {
    copier.copyExactly(table, columns, attachedOrThrow(), sink);
  }

  @Override
  public void copyKeys(
      TableName table,
      List<SourceColumn> columns,
      List<SourceColumn> keyColumns,
      List<byte[]> keys,
      RowSink sink) {
    copier.copyKeys(table, columns, keyColumns, keys, sink);
  }

  @Override
  public @Nullable Retention retention(String lakeId, @Nullable Position stored) {
    return connections
        .call(connection -> Optional.ofNullable(Slot.find(connection, lakeId)))
        .map(Slot::retention)
        .orElse(null);
  }

  @Override
  public String heldUntilTeardown() {
    return "Unless it was removed, this lake's replication slot keeps holding WAL while laketail is"
        + " stopped, without limit if max_slot_wal_keep_size is not set.";
  }

  @Override
  public List<String> teardown(String lakeId) {
    return connections.call(connection -> attacher.teardown(connection, lakeId));
  }

  @Override
  public void close() {
    connections.close();
  }

  private synchronized Place claim(Connection connection, String lakeId, List<TableName> tables)
      throws SQLException {
    Place log = attachedOrThrow();
    if (log.slotless()) {
      attached.set(log.at(attacher.claim(connection, lakeId, tables)).withSlot(true));
    }
    return attachedOrThrow();
  }

  private LogStream stream(String lakeId, Place from) {
    Connection replication = connections.openReplication();
    try {
      return stream(replication, lakeId, from);
    } catch (SQLException | IOException e) {
      connections.discard(replication);
      SQLException cause = e instanceof IOException io ? Wire.broken(io) : (SQLException) e;
      // The slot was dropped or invalidated a moment ago; the next attach reports it.
      throw Failures.state(cause).matches(Failures.NO_SUCH_OBJECT + "|55000")
          ? changedSinceAttach()
          : connections.failure(cause);
    } catch (RuntimeException e) {
      connections.discard(replication);
      throw e;
    }
  }

  private LogStream stream(Connection replication, String lakeId, Place from)
      throws SQLException, IOException {
    Place server = ServerLog.identify(replication);
    if (!ServerLog.contains(replication, server, from)) {
      throw changedSinceAttach();
    }
    Publications.Choice publications =
        connections.call(connection -> chooser.choose(connection, lakeId, List.of()));
    ReplicationStream stream =
        new ReplicationStream(
            connections,
            replication,
            new LoggedRelations(connections, catalog, publications, from.epoch(), patience),
            server.at(from.lsn()).inEpoch(from.epoch()),
            patience,
            attacher::giveUpSlot);
    stream.start(Slot.nameFor(lakeId), publications.names());
    // The server would start later than asked without a word. Now nobody else can move the slot.
    if (!connections.call(connection -> Slot.hasLogFrom(connection, lakeId, from.lsn()))) {
      stream.close();
      throw changedSinceAttach();
    }
    return stream;
  }

  private Place attachedOrThrow() {
    return Objects.requireNonNull(attached.get(), "attach comes first");
  }

  private static LaketailException changedSinceAttach() {
    return new LaketailException(
        LaketailException.Kind.SOURCE_UNAVAILABLE,
        "The server or the replication slot changed while laketail was connecting.");
  }
}
