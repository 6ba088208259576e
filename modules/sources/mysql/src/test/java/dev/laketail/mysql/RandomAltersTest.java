package dev.laketail.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.Op;
import dev.laketail.core.source.Definition;
import dev.laketail.core.source.Gap;
import dev.laketail.mysql.Recorder.Change;
import dev.laketail.mysql.Recorder.Told;
import dev.laketail.mysql.client.OnEachVersion;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whenever the log is read, it tells what the server showed at the time, or has a gap. */
class RandomAltersTest extends OnEachVersion {
  private static final int ALTERS = 12;

  /**
   * The table after a statement.
   *
   * @param identities the comment of each column, which stays with it
   * @param rows by their id, each with its values by those identities
   */
  private record Moment(
      String sql,
      long order,
      Map<String, String> identities,
      List<String> key,
      Map<String, Map<String, String>> rows) {}

  /** {@code -Dseeds=500} searches further. */
  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 2));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aBacklogAndALiveLogBothKeepEveryChangeInItsColumn(int seed) {
    Random random = new Random(seed);
    RandomTable table = new RandomTable(random, version.isMariaDb());
    database.execute(table.create());
    Recorder live = closing(new Recorder(database, "t"));
    Recorder late = closing(new Recorder(database, "t"));
    late.guarded = seed % 2 == 1;
    List<Moment> moments = new ArrayList<>(List.of(moment("", live)));
    for (int i = 0; i < 3 * ALTERS; i++) {
      String sql = i % 3 == 2 ? table.alter() : table.write();
      if (runs(sql)) {
        moments.add(moment(sql, live));
        table.reload(database);
        live.read();
      }
      if (random.nextInt(12) == 0) {
        live.restart();
      }
    }
    live.stop();
    late.read();

    assertThat(moments.stream().filter(each -> each.sql.startsWith("ALTER"))).hasSizeGreaterThan(2);
    replay(live.told, moments);
    replay(late.told, moments);
    assertThat(live.told).noneMatch(each -> each.toString().contains(Recorder.UNSENT));
    assertThat(late.signatures()).isEqualTo(live.signatures());
  }

  /** The server refuses some of the random statements. */
  private boolean runs(String sql) {
    try {
      database.execute("SET sql_mode = ''", sql);
      return true;
    } catch (IllegalStateException refused) {
      return false;
    }
  }

  private Moment moment(String sql, Recorder recorder) {
    Map<String, String> identities = new LinkedHashMap<>();
    List<String> key = new ArrayList<>();
    for (List<String> column : RandomTable.columnsOf(database)) {
      identities.put(column.get(0), column.get(1));
      if (column.get(3).equals("PRI")) {
        key.add(column.get(0));
      }
    }
    Map<String, Map<String, String>> rows = new HashMap<>();
    for (List<String> values : database.canonicalRows("t")) {
      Map<String, String> row = new HashMap<>();
      identities.values().forEach(identity -> row.put(identity, values.get(row.size())));
      rows.put(row.get(RandomTable.ID), row);
    }
    return new Moment(sql, recorder.source.headOrder(), identities, key, rows);
  }

  private static void replay(List<Told> all, List<Moment> moments) {
    Deque<Told> told = new ArrayDeque<>(all);
    for (int i = 1; i < moments.size(); i++) {
      List<Object> news = new ArrayList<>();
      while (!told.isEmpty() && told.peek().order() <= moments.get(i).order) {
        news.add(told.poll().what());
      }
      String story =
          String.join("\n", moments.subList(1, i + 1).stream().map(Moment::sql).toList());
      check(news, moments.get(i - 1), moments.get(i), story + "\n" + news);
    }
    assertThat(told).isEmpty();
  }

  private static void check(List<Object> news, Moment before, Moment after, String story) {
    Map<String, Map<String, String>> rows = new HashMap<>();
    before.rows.forEach(
        (id, row) -> {
          rows.put(id, new HashMap<>());
          after.identities.values().forEach(each -> rows.get(id).put(each, row.get(each)));
        });
    boolean gap = false;
    boolean defined = false;
    for (Object what : news) {
      if (what instanceof Gap found) {
        assertThat(found.kind()).as(story).isEqualTo(Gap.Kind.UNLOGGED);
        gap = true;
      } else if (what instanceof Definition definition) {
        checkLineage(definition, before, after, story);
        defined = true;
      } else {
        apply((Change) what, rows, after, gap, story);
      }
    }
    if (!defined) {
      assertThat(after.identities).as(story).containsExactlyEntriesOf(before.identities);
      assertThat(after.key).as(story).isEqualTo(before.key);
    }
    if (!gap || !after.sql.startsWith("ALTER")) {
      assertThat(rows).as(story).isEqualTo(after.rows);
    }
  }

  private static void checkLineage(
      Definition definition, Moment before, Moment after, String story) {
    Map<String, String> formerNames = new HashMap<>();
    before.identities.forEach(
        (former, identity) ->
            after.identities.forEach(
                (name, same) -> {
                  if (same.equals(identity)) {
                    formerNames.put(name, former);
                  }
                }));
    assertThat(definition.table().columns())
        .as(story)
        .map(column -> column.name())
        .containsExactlyElementsOf(after.identities.keySet());
    assertThat(definition.formerNames()).as(story).isEqualTo(formerNames);
    assertThat(definition.table().key()).as(story).isEqualTo(after.key);
    assertThat(definition.traced()).isTrue();
  }

  private static void apply(
      Change change,
      Map<String, Map<String, String>> rows,
      Moment after,
      boolean gap,
      String story) {
    assertThat(change.row().keySet())
        .as(story)
        .containsExactlyElementsOf(after.identities.keySet());
    Map<String, String> row = new HashMap<>();
    change.row().forEach((name, value) -> row.put(after.identities.get(name), value));
    String id = row.get(RandomTable.ID);
    if (change.op() == Op.DELETE) {
      rows.remove(id);
      return;
    }
    row.replaceAll(
        (identity, value) ->
            gap && Recorder.UNSENT.equals(value) ? after.rows.get(id).get(identity) : value);
    rows.put(id, row);
  }
}
