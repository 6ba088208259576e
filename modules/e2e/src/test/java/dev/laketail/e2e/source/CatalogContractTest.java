package dev.laketail.e2e.source;

import static dev.laketail.testkit.Refusals.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.Problem;
import dev.laketail.core.TableName;
import dev.laketail.core.ValueType;
import dev.laketail.core.source.Source;
import dev.laketail.core.source.Source.Survey;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.core.source.SourceTable;
import dev.laketail.testkit.Follower;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What every source says of its tables, and of what has happened to them. */
class CatalogContractTest extends OnEveryVersion {
  @Test
  void aSurveyDescribesTheSelectedTablesInAStableOrder() {
    create("pairs", "b varchar(9), fee decimal(6,2), a bigint, PRIMARY KEY (a, b)");
    create("bag", "n int");
    create("unwanted", "n int");
    database.execute(
        "CREATE VIEW seen AS SELECT 1 AS n",
        "INSERT INTO pairs SELECT 'x', 0, g FROM " + engine.numbers(50),
        engine.analyze("pairs"));
    Source source = closing(open(database.url()));
    Predicate<TableName> selected =
        name -> source.selectsByDefault(name) && !name.equals(table("unwanted"));

    Survey survey = source.survey(null, selected);
    assertThat(survey.problems()).noneMatch(Problem::blocks);
    assertThat(survey.tables())
        .map(SourceTable::name)
        .containsExactly(table("bag"), table("pairs"));
    assertThat(source.tables(selected))
        .map(SourceTable::columns)
        .containsExactlyInAnyOrderElementsOf(
            survey.tables().stream().map(SourceTable::columns).toList());
    assertThat(survey.tables().get(0).key()).isEmpty();
    assertThat(survey.tables().get(0).identity()).isEmpty();
    SourceTable pairs = survey.tables().get(1);
    assertThat(pairs.inDefaultSchema()).isTrue();
    assertThat(pairs.columns())
        .containsExactly(
            new SourceColumn("b", ValueType.STRING),
            new SourceColumn("fee", ValueType.decimal(6, 2)),
            new SourceColumn("a", ValueType.LONG));
    assertThat(pairs.key()).containsExactlyInAnyOrder("a", "b").isEqualTo(pairs.identity());
    assertThat(pairs.unlogged()).isEmpty();
    assertThat(pairs.estimatedRows()).isBetween(25L, 200L);
  }

  @Test
  void noDescriptionOrRefusalHoldsAPassword() {
    Source source = closing(open(database.url("nobody", "wrong-secret")));

    assertThat(source.describe()).contains(database.name()).doesNotContain("secret");
    assertThat(assertFails(() -> source.survey(null, name -> true), "SETUP", "password"))
        .doesNotContain("wrong-secret");
  }

  @Test
  void aSourceKnowsItsLakeAndHowFarItLags() {
    Follower follower = followItems();
    database.execute("INSERT INTO items SELECT g, repeat('v', 100) FROM " + engine.numbers(1000));

    assertThat(follower.source.isSourceOf(follower.lakeId, follower.position)).isTrue();
    assertThat(follower.source.retention(follower.lakeId, follower.position).lagBytes())
        .isBetween(100_000L, 20_000_000L);
  }

  @Test
  void aTableJoinsARunningStreamWhereItsCopyEnds() {
    Follower follower = followItems();
    create("late", "id int PRIMARY KEY");
    database.execute("INSERT INTO late VALUES (1)");

    Map<TableName, Source.Signed> signed = follower.follow(List.of(table("late"), table("absent")));
    assertThat(signed.get(table("absent")).table()).isNull();
    assertThat(signed.get(table("late")).table().key()).containsExactly("id");
    assertThat(follower.copy("late")).containsExactly("(1)");
    database.execute("INSERT INTO late VALUES (2)");
    assertThat(follower.drain()).containsExactly("c late (2)");
  }

  @Test
  void theLogOrAnAuditNamesEachTableThatChangedAndNoOther() {
    List<String> changed =
        List.of("grown", "shrunk", "relabelled", "dropped", "renamed", "replaced");
    for (String name : Stream.concat(changed.stream(), Stream.of("indexed", "spared")).toList()) {
      create(name, "id int PRIMARY KEY, n int");
    }
    Follower follower = follow();
    Map<TableName, String> before = Map.copyOf(follower.signatures);
    assertThat(follower.source.audit(follower.lakeId, before)).isEmpty();
    database.execute(
        "ALTER TABLE grown ADD m int DEFAULT 1",
        "ALTER TABLE shrunk DROP n",
        "ALTER TABLE relabelled RENAME COLUMN n TO m; ALTER TABLE relabelled ADD n int",
        "DROP TABLE dropped",
        "ALTER TABLE renamed RENAME TO moved",
        "DROP TABLE replaced; CREATE TABLE replaced (id int PRIMARY KEY, n int)",
        "CREATE INDEX by_n ON indexed (n)",
        "ALTER TABLE indexed ALTER n SET DEFAULT 3",
        engine.analyze("indexed"));

    follower.drain();
    assertThat(
            Stream.concat(
                follower.loggedGaps.keySet().stream(), follower.audit().keySet().stream()))
        .hasSameElementsAs(List.of("grown", "dropped", "renamed", "replaced"));
    assertThat(follower.definitions.get("shrunk").formerNames()).isEqualTo(Map.of("id", "id"));
    assertThat(follower.definitions.get("relabelled").formerNames()).containsOnlyKeys("id", "m");
    // A pipeline no longer audits the tables that are detached.
    assertThat(follower.audit().keySet()).isSubsetOf("dropped", "renamed", "replaced");
    assertThat(follower.source.withMovedColumns(before))
        .contains(table("relabelled"))
        .doesNotContain(table("indexed"), table("spared"));
  }

  @Test
  void awkwardNamesStayText() {
    String name = "a\"`';%s {fn x} \\é?";
    create(
        engine.quote(name),
        engine.quote("k\"`'?") + " varchar(9) PRIMARY KEY, " + engine.quote("%d") + " int");
    Follower follower = follow();
    database.execute("INSERT INTO " + engine.quote(name) + " VALUES ('it''s', 1)");

    assertThat(follower.drain()).containsExactly("c " + name + " (it's,1)");
    assertThat(follower.copy(name)).containsExactly("(it's,1)");
    assertThat(follower.copyExactly(name).texts).containsExactly("(it's,1)");
    database.execute("TRUNCATE " + engine.quote(name));
    assertThat(follower.drain()).containsExactly("t " + name);
    assertThat(follower.audit()).isEmpty();
  }
}
