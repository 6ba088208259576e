package dev.laketail.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.Cells;
import dev.laketail.core.Op;
import dev.laketail.core.Stamp;
import dev.laketail.core.TableName;
import dev.laketail.core.Values;
import dev.laketail.core.source.Definition;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.LogListener;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.Source.Drift;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.testkit.Follower;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every cell that is written holds the number of its column, which shows where it belongs. */
class LineagePropertyTest extends OnEachVersion {
  private static final long SEED = Long.getLong("seed", 20270102);
  private static final int TABLES = Integer.getInteger("tables", 24);
  private static final int STEPS = 8;
  private static final List<String> NAMES = List.of("a", "b", "c", "d", "e");

  enum Reading {
    AS_ONE_BACKLOG,
    STEP_BY_STEP
  }

  private final Map<TableName, Subject> subjects = new HashMap<>();
  private final Listener listener = new Listener();
  private Follower follower;

  @ParameterizedTest
  @EnumSource
  void eachValueArrivesUnderItsColumnOrAnUnguardedTableHasAGap(Reading reading)
      throws SQLException {
    Connection session = closing(database.connect());
    Connection early = closing(database.connect());
    for (int i = 0; i < TABLES; i++) {
      Subject subject = new Subject(i);
      subjects.put(subject.name, subject);
      Sql.execute(session, subject.create());
    }
    follower = follow();
    subjects.values().forEach(each -> each.sign(follower.signatures.get(each.name), null));

    for (int step = 0; step < STEPS; step++) {
      for (Subject subject : subjects.values()) {
        subject.step(session, early, reading == Reading.AS_ONE_BACKLOG);
      }
      if (reading == Reading.STEP_BY_STEP) {
        catchUp();
      }
    }
    catchUp();

    for (Subject subject : subjects.values()) {
      if (subject.guarded || !subject.doubted) {
        subject.columns.forEach((number, name) -> subject.see(name, number));
        assertThat(subject.misplaced).as("%s", subject).isEmpty();
      }
      if (!subject.guarded || !subject.doubted) {
        assertThat(subject.received).as("%s", subject).isEqualTo(subject.written);
      }
      assertThat(subject.lakeIds.keySet())
          .as("%s", subject)
          .containsExactlyInAnyOrderElementsOf(subject.columns.values());
    }
    // Doubt about everything would pass the rest.
    assertThat(subjects.values().stream().filter(each -> !each.doubted))
        .hasSizeGreaterThanOrEqualTo(reading == Reading.STEP_BY_STEP ? TABLES / 2 : TABLES / 8);
  }

  private void catchUp() {
    read(follower.source.headOrder());
    Map<TableName, String> signatures = new HashMap<>();
    subjects.forEach((name, subject) -> signatures.put(name, subject.signature));
    Map<TableName, Drift> drifts = follower.source.audit(follower.lakeId, signatures);
    drifts.forEach(
        (name, drift) -> {
          read(drift.from());
          subjects.get(name).sign(drift.signature(), drift.definition());
        });
  }

  private void read(long order) {
    while (listener.order < order) {
      follower.stream.poll(listener);
    }
  }

  /** A table at the source, and what a lake would make of what it is told. */
  private final class Subject {
    final TableName name;
    final boolean guarded;
    final boolean partitioned;
    final Random random;
    final Map<Integer, String> columns = new TreeMap<>(Map.of(1, "id", 2, "a", 3, "b", 4, "c"));
    final List<String> statements = new ArrayList<>();
    final List<String> misplaced = new ArrayList<>();

    /** The lake's id of each name, and the source's number of each id that has had a value. */
    Map<String, Integer> lakeIds = new HashMap<>(Map.of("id", 1, "a", 2, "b", 3, "c", 4));

    final Map<Integer, Integer> numbers = new HashMap<>(Map.of(1, 1, 2, 2, 3, 3, 4, 4));
    int lastNumber = 4;
    int lastLakeId = 4;
    int written;
    int received;
    boolean doubted;
    String signature;

    Subject(int index) {
      name = Sources.table("t" + index);
      guarded = index % 2 == 0;
      partitioned = index % 3 == 0;
      random = new Random(new Random(SEED + index).nextLong());
    }

    String create() {
      String plain = "create table %1$s (id int primary key, a int, b int, c int)";
      String parts =
          """
           partition by hash (id);
          create table %1$s_even partition of %1$s for values with (modulus 2, remainder 0);
          create table %1$s_odd (c int, gone int, a int, id int not null, b int);
          alter table %1$s_odd drop gone;
          alter table %1$s attach partition %1$s_odd for values with (modulus 2, remainder 1)
          """;
      return (partitioned ? plain + parts : plain).formatted(name.name());
    }

    /** A transaction that gets its id early commits after others that have higher ones. */
    void step(Connection session, Connection early, boolean backlog) throws SQLException {
      Sql.execute(early, "begin; select pg_current_xact_id()");
      switch (random.nextInt(backlog ? 8 : 5)) {
        case 0 -> {
          run(session, alter());
          run(early, write());
        }
        case 1 -> {
          run(session, write());
          run(early, alter());
        }
        case 2 -> run(session, write() + ";" + alter() + ";" + write());
        case 3 -> run(session, alter());
        default -> run(session, write());
      }
      Sql.execute(early, "commit");
    }

    void run(Connection connection, String sql) throws SQLException {
      statements.add(sql);
      Sql.execute(connection, sql);
    }

    String write() {
      written++;
      return "insert into %s (%s) values (%s)"
          .formatted(
              name.name(),
              String.join(",", columns.values()),
              columns.keySet().stream()
                  .map(number -> Integer.toString(number == 1 ? written : number))
                  .collect(Collectors.joining(",")));
    }

    String alter() {
      List<Integer> others = columns.keySet().stream().filter(number -> number > 1).toList();
      List<String> free = NAMES.stream().filter(each -> !columns.containsValue(each)).toList();
      String unused = free.isEmpty() ? "x" + lastNumber : free.get(random.nextInt(free.size()));
      if (others.size() < 2) {
        return add(unused);
      }
      int first = random.nextInt(others.size());
      int one = others.get(first);
      int other = others.get((first + 1 + random.nextInt(others.size() - 1)) % others.size());
      String oneName = columns.get(one);
      String otherName = columns.get(other);
      return switch (random.nextInt(7)) {
        case 0 -> add(unused);
        case 1 -> drop(one);
        case 2 -> drop(one) + ";" + add(oneName);
        case 3 ->
            String.join(";", rename(one, "spare"), rename(other, oneName), rename(one, otherName));
        case 4 -> drop(one) + ";" + rename(other, oneName);
        case 5 -> table("alter " + oneName + " type " + (random.nextBoolean() ? "int8" : "int4"));
        default -> free.isEmpty() ? drop(one) : rename(one, unused);
      };
    }

    String add(String column) {
      columns.put(++lastNumber, column);
      return table("add " + column + " int");
    }

    String drop(int number) {
      return table("drop " + columns.remove(number));
    }

    String rename(int number, String to) {
      return table("rename " + columns.put(number, to) + " to " + to);
    }

    String table(String action) {
      return "alter table " + name.name() + " " + action;
    }

    void sign(String next, Definition definition) {
      signature = next;
      listener.followed = new HashMap<>(listener.followed);
      listener.followed.put(name, new LogListener.Followed(next, 0, guarded));
      if (definition != null) {
        Map<String, Integer> ids = new HashMap<>();
        for (SourceColumn column : definition.table().columns()) {
          String former = definition.formerNames().get(column.name());
          ids.put(column.name(), former == null ? ++lastLakeId : lakeIds.get(former));
        }
        lakeIds = ids;
      }
    }

    void see(String column, int number) {
      int id = lakeIds.get(column);
      boolean split = !numbers.containsKey(id) && numbers.containsValue(number);
      if (numbers.computeIfAbsent(id, any -> number) != number || split) {
        misplaced.add("column " + number + " as " + column + " in row " + received);
      }
    }

    @Override
    public String toString() {
      return "seed " + SEED + ", " + name + ": " + String.join("\n", statements);
    }
  }

  private final class Listener implements LogListener {
    Map<TableName, Followed> followed = Map.of();
    long order;

    @Override
    public Map<TableName, Followed> followed() {
      return followed;
    }

    @Override
    public void begin(Stamp transaction) {}

    @Override
    public void change(
        TableName table, List<SourceColumn> columns, Op op, byte[] before, byte[] after) {
      Subject subject = subjects.get(table);
      subject.received++;
      assertThat(columns)
          .map(SourceColumn::name)
          .containsExactlyInAnyOrderElementsOf(subject.lakeIds.keySet());
      for (int i = 1; i < columns.size(); i++) {
        Object value = Values.of(columns.get(i).type(), after, Cells.offsetOf(after, i));
        subject.see(columns.get(i).name(), ((Number) value).intValue());
      }
    }

    @Override
    public void gap(TableName table, Gap gap) {
      assertThat(gap.kind()).isEqualTo(Gap.Kind.UNLOGGED);
      subjects.get(table).doubted = true;
    }

    @Override
    public void cascaded(TableName table, List<SourceColumn> columns, byte[] row, String reason) {
      throw new AssertionError(reason);
    }

    @Override
    public void signed(TableName table, String signature, Definition definition) {
      subjects.get(table).sign(signature, definition);
    }

    @Override
    public void reached(Position position) {
      order = position.order();
    }
  }
}
