package dev.laketail.mysql;

import dev.laketail.core.Cells;
import dev.laketail.core.Op;
import dev.laketail.core.Stamp;
import dev.laketail.core.TableName;
import dev.laketail.core.Values;
import dev.laketail.core.source.Definition;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.LogListener;
import dev.laketail.core.source.LogStream;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.Source;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.core.source.SourceTable;
import dev.laketail.testkit.Await;
import dev.laketail.testkit.Canonical;
import dev.laketail.testkit.MySqlDatabase;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Does with a source what a pipeline does, and keeps all that it is told. */
final class Recorder implements LogListener, AutoCloseable {
  static final String LAKE = "0123456789abcdef";
  static final String UNSENT = "?";

  final MySqlSource source;
  final List<Told> told = new ArrayList<>();

  /** Counts for the tables that are signed from now on. */
  boolean guarded;

  private final MySqlDatabase database;
  private final Map<TableName, String> signatures = new HashMap<>();
  private Map<TableName, Followed> followed = Map.of();
  private Position position;
  private LogStream stream;
  private long order;
  private int shown;

  /** A {@link Definition}, a {@link Gap}, a {@link Change} or a {@link Parent}. */
  record Told(long order, String table, Object what) {
    @Override
    public String toString() {
      return table + " " + describe(what);
    }
  }

  /** The new row, or the old one of a delete. */
  record Change(Op op, Map<String, String> row) {}

  /** The values by which a foreign key cascaded. */
  record Parent(Map<String, String> values) {}

  Recorder(MySqlDatabase database, String... tables) {
    this.database = database;
    source = MySqlSource.open(database.url(), Map.of(), Map.of());
    List<TableName> names = Arrays.stream(tables).map(this::name).toList();
    position = source.attach(LAKE, names, null, Map.of()).start();
    source
        .follow(LAKE, names)
        .forEach((name, signed) -> follow(name, signed.signature(), signed.position().order()));
  }

  TableName name(String table) {
    return new TableName(database.name(), table);
  }

  Map<TableName, String> signatures() {
    return followed.keySet().stream().collect(Collectors.toMap(name -> name, signatures::get));
  }

  /** Reads the log to its end, audits, and returns in short what was not returned before. */
  List<String> read() {
    if (stream == null) {
      stream = source.stream(LAKE, position);
    }
    long head = source.headOrder();
    Await.until(
        "the log is read",
        () -> {
          stream.poll(this);
          return position.order() >= head;
        });
    source.audit(LAKE, signatures()).forEach(this::drift);
    List<String> news = told.subList(shown, told.size()).stream().map(Told::toString).toList();
    shown = told.size();
    return news;
  }

  /** Forgets all but what a lake stores, and returns the gap that the log then begins with. */
  Gap restart() {
    stop();
    Source.Attachment attachment = attach(Map.of());
    position = attachment.start();
    return attachment.gap();
  }

  /** Attaches, and forgets it as a crash before the checkpoint would. */
  Source.Attachment attach(Map<TableName, Position> ahead) {
    return source.attach(LAKE, List.copyOf(followed.keySet()), position, ahead);
  }

  Source.Rejoined rejoin(String table) {
    TableName name = name(table);
    Source.Rejoined rejoined = source.rejoin(LAKE, Map.of(name, signatures.get(name))).get(name);
    if (rejoined.definition() != null) {
      follow(name, rejoined.signature(), rejoined.position().order());
    }
    return rejoined;
  }

  void stop() {
    if (stream != null) {
      stream.close();
      stream = null;
    }
  }

  @Override
  public Map<TableName, Followed> followed() {
    return followed;
  }

  @Override
  public void begin(Stamp transaction) {
    order = transaction.order();
  }

  @Override
  public void change(
      TableName table, List<SourceColumn> columns, Op op, byte[] before, byte[] after) {
    byte[] row = after == null ? before : after;
    tell(table, new Change(op, row == null ? Map.of() : cells(columns, row)));
  }

  @Override
  public void gap(TableName table, Gap gap) {
    tell(table, gap);
    if (gap.kind().detaches()) {
      followed = new HashMap<>(followed);
      followed.remove(table);
    }
  }

  @Override
  public void cascaded(TableName table, List<SourceColumn> columns, byte[] values, String reason) {
    tell(table, new Parent(cells(columns, values)));
  }

  @Override
  public void signed(TableName table, String signature, Definition definition) {
    follow(table, signature, followed.get(table).order());
    if (definition != null) {
      tell(table, definition);
    }
  }

  @Override
  public void reached(Position next) {
    position = next;
  }

  @Override
  public void close() {
    stop();
    source.close();
  }

  static String describe(Object what) {
    if (what instanceof Definition definition) {
      SourceTable table = definition.table();
      return table.columns().stream()
          .map(column -> column.name() + lineage(column.name(), definition))
          .collect(
              Collectors.joining(
                  ", ", definition.traced() ? "has " : "has by name ", " key " + table.key()));
    }
    if (what instanceof Change change) {
      return change.op() + " " + change.row();
    }
    return what instanceof Gap gap ? gap.kind().name() : "cascaded " + ((Parent) what).values();
  }

  static Map<String, String> cells(List<SourceColumn> columns, byte[] row) {
    Map<String, String> cells = new LinkedHashMap<>();
    int at = 0;
    for (SourceColumn column : columns) {
      cells.put(
          column.name(),
          Cells.isUnsent(row, at) ? UNSENT : Canonical.text(Values.of(column.type(), row, at)));
      at = Cells.next(row, at);
    }
    return cells;
  }

  private static String lineage(String column, Definition definition) {
    String former = definition.formerNames().get(column);
    return former == null ? " (new)" : former.equals(column) ? "" : " (was " + former + ")";
  }

  private void drift(TableName table, Source.Drift drift) {
    order = position.order();
    signed(table, drift.signature(), drift.definition());
    if (drift.gap() != null) {
      gap(table, drift.gap());
    }
  }

  private void tell(TableName table, Object what) {
    told.add(new Told(order, table.name(), what));
  }

  private void follow(TableName table, String signature, long from) {
    signatures.put(table, signature);
    followed = new HashMap<>(followed);
    followed.put(table, new Followed(signature, from, guarded));
  }
}
