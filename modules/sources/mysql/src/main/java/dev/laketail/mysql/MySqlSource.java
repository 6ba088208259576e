package dev.laketail.mysql;

import dev.laketail.core.TableName;
import dev.laketail.core.source.Definition;
import dev.laketail.core.source.LogStream;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.Reference;
import dev.laketail.core.source.RowSink;
import dev.laketail.core.source.Source;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.core.source.SourceTable;
import dev.laketail.mysql.binlog.Binlog;
import dev.laketail.mysql.binlog.Cursor;
import dev.laketail.mysql.binlog.Damage;
import dev.laketail.mysql.binlog.Place;
import dev.laketail.mysql.binlog.Resumption;
import dev.laketail.mysql.binlog.Resumption.Found;
import dev.laketail.mysql.catalog.Catalog;
import dev.laketail.mysql.catalog.Signature;
import dev.laketail.mysql.catalog.Surveyor;
import dev.laketail.mysql.catalog.Table;
import dev.laketail.mysql.client.ConnectionSettings;
import dev.laketail.mysql.client.ServerChecks;
import dev.laketail.mysql.client.Sessions;
import dev.laketail.mysql.copy.Copier;
import dev.laketail.mysql.copy.ExactCopier;
import dev.laketail.mysql.stream.BinlogStream;
import dev.laketail.mysql.stream.Definitions;
import dev.laketail.mysql.stream.Definitions.Present;
import dev.laketail.mysql.value.Codecs;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A MySQL server, version 8.0 or later, or a MariaDB server, version 10.11 or later. */
public final class MySqlSource implements Source {
  /** How long a stream or a short query waits for a sign of life, and a copy for a commit. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Sessions sessions;
  private final Codecs codecs;
  private final Surveyor surveyor;
  private final Duration patience;
  private final String database;
  private final Damage damage = new Damage();
  private volatile @Nullable Attached attached;

  /** The log that the lake is in, and how far into it its signatures hold. */
  private record Attached(Binlog binlog, Definitions definitions, Supplier<Place> reached) {}

  private MySqlSource(ConnectionSettings settings, Duration patience) {
    this.sessions = new Sessions(settings, patience);
    this.codecs = new Codecs(sessions);
    this.surveyor = new Surveyor(sessions);
    this.patience = patience;
    this.database = Objects.requireNonNullElse(settings.database(), "");
  }

  public static boolean accepts(String url) {
    return ConnectionSettings.accepts(url);
  }

  /**
   * Checks the settings and connects to nothing.
   *
   * @param properties parameters that override the URL's
   * @param environment where MYSQL_PWD is looked up
   */
  public static MySqlSource open(
      String url, Map<String, String> properties, Map<String, String> environment) {
    return open(url, properties, environment, PATIENCE);
  }

  public static MySqlSource open(
      String url,
      Map<String, String> properties,
      Map<String, String> environment,
      Duration patience) {
    return new MySqlSource(new ConnectionSettings(url, properties, environment), patience);
  }

  @Override
  public String describe() {
    return sessions.settings().describe();
  }

  @Override
  public String describe(Position position) {
    return Cursor.of(position).place().toString();
  }

  @Override
  public boolean selectsByDefault(TableName table) {
    return database.isEmpty() || surveyor.isInDefaultSchema(table);
  }

  /**
   * Another server may well be a replica that has taken over, but another database is a mistake.
   */
  @Override
  public boolean isSourceOf(String lakeId, Position stored) {
    return Cursor.of(stored).database().equals(database);
  }

  @Override
  public Survey survey(@Nullable String lakeId, Predicate<TableName> selected) {
    return surveyor.survey(selected);
  }

  @Override
  public List<SourceTable> tables(Predicate<TableName> wanted) {
    return surveyor.describe(wanted);
  }

  @Override
  public Attachment attach(
      String lakeId,
      List<TableName> tables,
      @Nullable Position stored,
      Map<TableName, Position> ahead) {
    Resumption resumption = resumption();
    Found found = stored == null ? resumption.afresh(0, null) : resumption.after(stored, ahead);
    Place start = Cursor.of(found.attachment().start()).place();
    attached = new Attached(found.binlog(), new Definitions(found.binlog()), () -> start);
    if (found.attachment().gap() != null) {
      damage.forget();
    }
    return found.attachment();
  }

  @Override
  public Map<TableName, Signed> follow(String lakeId, List<TableName> tables) {
    Present present = attached().definitions().present(tables);
    Position position = positionOf(present);
    Map<TableName, Signed> signed = new LinkedHashMap<>();
    for (TableName name : present.held()) {
      Table table = present.tables().get(name);
      signed.put(
          name,
          table == null || !table.keepsLoggedRows()
              ? new Signed(null, Signature.UNKNOWN.format(), position)
              : new Signed(surveyor.describe(table), signatureAt(position, table), position));
    }
    return signed;
  }

  @Override
  public Map<TableName, Rejoined> rejoin(String lakeId, Map<TableName, String> signatures) {
    Present present = attached().definitions().present(signatures.keySet());
    Position position = positionOf(present);
    Map<TableName, Rejoined> rejoined = new LinkedHashMap<>();
    for (TableName name : present.held()) {
      String last = Objects.requireNonNull(signatures.get(name));
      rejoined.put(name, rejoin(present.tables().get(name), last, position));
    }
    return rejoined;
  }

  @Override
  public Map<TableName, Drift> audit(String lakeId, Map<TableName, String> signatures) {
    return auditor().audit(signatures);
  }

  @Override
  public List<Reference> referencesTo(TableName parent) {
    return sessions.call(session -> Catalog.referencesTo(session, parent));
  }

  @Override
  public Set<TableName> withMovedColumns(Map<TableName, String> signatures) {
    Set<TableName> moved = sessions.call(session -> Auditor.movedInCatalog(session, signatures));
    if (attached != null) {
      moved.addAll(auditor().movedInLog(signatures));
    }
    return moved;
  }

  @Override
  public LogStream stream(String lakeId, Position from) {
    Attached log = attached();
    // In the upper half of all ids, away from those that people give their replicas.
    long serverId = Long.parseLong(lakeId.substring(0, 8), 16) | 1L << 31;
    BinlogStream stream =
        new BinlogStream(
            log.binlog(),
            log.definitions(),
            codecs,
            surveyor::isInDefaultSchema,
            Cursor.of(from),
            serverId);
    attached = new Attached(log.binlog(), log.definitions(), stream::reached);
    return stream;
  }

  @Override
  public long headOrder() {
    Attached log = attached();
    Place reached = log.reached().get();
    Place head = log.binlog().call(log.binlog()::head);
    if (head.isBefore(reached)) {
      throw Binlog.changed();
    }
    return log.binlog().order(head);
  }

  @Override
  public List<String> planCopy(TableName table) {
    return copier().plan(table);
  }

  @Override
  public void copyChunk(TableName table, List<SourceColumn> columns, String chunk, RowSink sink) {
    copier().copyChunk(table, columns, chunk, sink);
  }

  @Override
  public void copyExactly(TableName table, List<SourceColumn> columns, RowSink sink) {
    new ExactCopier(attached().binlog(), codecs, table).copy(columns, sink);
  }

  @Override
  public void copyKeys(
      TableName table,
      List<SourceColumn> columns,
      List<SourceColumn> keyColumns,
      List<byte[]> keys,
      RowSink sink) {
    copier().copyKeys(table, columns, keyColumns, keys, sink);
  }

  @Override
  public @Nullable Retention retention(String lakeId, @Nullable Position stored) {
    if (stored == null || !isSourceOf(lakeId, stored)) {
      return null;
    }
    Resumption resumption = resumption();
    Attachment next = resumption.after(stored, Map.of()).attachment();
    if (next.gap() != null) {
      return null;
    }
    Duration kept = sessions.call(ServerChecks::retention);
    return new Retention(
        false,
        resumption.bytesAfter(next.start()),
        0,
        kept == null
            ? "The server keeps its binlog until someone purges it."
            : "The server keeps its binlog for %d hours. Start laketail again before then."
                .formatted(kept.toHours()));
  }

  @Override
  public List<String> teardown(String lakeId) {
    return List.of();
  }

  @Override
  public void close() {
    sessions.close();
  }

  private Resumption resumption() {
    String server = sessions.call(session -> session.server().identity());
    return new Resumption(new Binlog(sessions, codecs, patience, damage, server), database);
  }

  private Position positionOf(Present present) {
    Binlog binlog = attached().binlog();
    return binlog.call(session -> Resumption.signedAt(present.head(), binlog, session));
  }

  private static String signatureAt(Position position, Table table) {
    return table.signature().withSince(position.order()).format();
  }

  private Rejoined rejoin(@Nullable Table table, String last, Position position) {
    String obstacle = table == null ? null : surveyor.obstacle(table);
    if (table == null || obstacle != null) {
      return new Rejoined(last, null, position, obstacle);
    }
    Definition byName = Definition.byName(surveyor.describe(table));
    boolean same = table.signature().columns().equals(Signature.parse(last).columns());
    return new Rejoined(
        signatureAt(position, table),
        new Definition(byName.table(), byName.formerNames(), same),
        position,
        null);
  }

  private Auditor auditor() {
    Attached log = attached();
    return new Auditor(log.binlog(), log.definitions(), surveyor, log.reached().get());
  }

  private Copier copier() {
    return new Copier(attached().binlog(), codecs);
  }

  private Attached attached() {
    return Objects.requireNonNull(attached, "attach comes first");
  }
}
