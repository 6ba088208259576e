package dev.laketail.postgres;

import static dev.laketail.postgres.Sources.table;
import static dev.laketail.testkit.Refusals.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.LaketailException;
import dev.laketail.core.Problem;
import dev.laketail.core.TableName;
import dev.laketail.core.ValueType;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.Source.Survey;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.core.source.SourceTable;
import dev.laketail.testkit.Follower;
import java.util.List;
import org.junit.jupiter.api.Test;

class SurveyTest extends OnEachVersion {
  private static final String TABLES =
      """
      create table items (id int primary key, v text);
      create table log (n int);
      create table parts (id int primary key) partition by range (id);
      create table low partition of parts for values from (0) to (10);
      create table high partition of parts default;
      insert into items values (1, 'a'); insert into parts values (1), (11);
      """;

  @Test
  void describesUsersLoggedTablesAndChangesNothing() {
    database.execute(
        "create schema s; create table s.t (b text, a bigint, primary key (a, b))",
        "insert into s.t select 'x', generate_series(1, 50); analyze s.t",
        "create unlogged table scratch (id int); create view v as select 1",
        "create table owned (id int); create extension ltree; alter extension ltree add table owned",
        "create table unwanted (id int)");

    Survey survey =
        closing(Sources.open(database.url(), null)).survey(null, t -> !t.name().equals("unwanted"));
    SourceTable table = survey.tables().get(0);
    assertThat(survey.tables()).hasSize(1);
    assertThat(table.name()).isEqualTo(new TableName("s", "t"));
    assertThat(table.inDefaultSchema()).isFalse();
    assertThat(table.columns())
        .containsExactly(
            new SourceColumn("b", ValueType.STRING), new SourceColumn("a", ValueType.LONG));
    assertThat(table.key()).containsExactly("a", "b").isEqualTo(table.identity());
    assertThat(table.estimatedRows()).isBetween(50L, 100L);
    assertThat(survey.problems())
        .noneMatch(Problem::blocks)
        .satisfiesExactly(
            cap -> assertThat(cap.message()).contains("max_slot_wal_keep_size"),
            unlogged -> assertThat(unlogged.message()).contains("scratch is left out"));
    assertThat(slots()).isEqualTo("0");
    assertThat(database.rows("select from pg_publication")).isEmpty();
  }

  @Test
  void theSuggestedStatementsAreAllThatABareRoleNeeds() {
    database.execute(
        TABLES,
        "create schema private; create table private.guarded (id int primary key)",
        "insert into private.guarded values (5); alter table private.guarded enable row level security");
    Follower follower = as(createRole(""), null);

    List<Problem> errors = errors(follower);
    assertThat(errors)
        .filteredOn(problem -> problem.table() == null)
        .satisfiesExactly(
            first -> assertThat(first.message()).contains("may not replicate"),
            second -> assertThat(second.message()).contains("cannot publish"));
    errors.forEach(problem -> database.execute(problem.sql()));
    assertThat(errors(follower)).isEmpty();

    follower.start();
    database.execute(
        "update items set v = 'b'", "insert into log values (1)", "update log set n = 2");
    assertThat(follower.drain()).containsExactly("u items (1,b)", "c log (1)");
    assertThat(follower.copy("parts")).containsExactly("(1)", "(11)");
    assertThat(follower.copyExactly("guarded").texts).containsExactly("(5)");
    follower.stop();
    assertThat(follower.source.teardown(follower.lakeId)).hasSize(1);
    assertThat(database.rows("select from pg_publication")).hasSize(2);
  }

  @Test
  void anOwnerPublishesForItselfAndIsToldOfOthersTables() {
    String role = createRole("replication");
    database.execute(
        "create table mine (id int primary key); alter table mine owner to " + role,
        "grant create on database " + database.name() + " to " + role);
    Follower follower = as(role, null).start();
    database.execute("create table theirs (id int primary key); grant select on theirs to " + role);

    assertThat(errors(follower))
        .singleElement()
        .extracting(Problem::table)
        .isEqualTo(table("theirs"));
    assertFails(
        () -> follower.source.follow(follower.lakeId, List.of(table("theirs"))), "TABLE", "owner");
    database.execute(errors(follower).get(0).sql());
    follower.follow(List.of(table("theirs")));
    database.execute("insert into theirs values (1)");
    assertThat(errors(follower)).isEmpty();
    assertThat(follower.drain()).containsExactly("c theirs (1)");
  }

  @Test
  void rowSecurityFailsACopyRatherThanHideRows() {
    Follower follower = withPublication("for table items");
    database.execute("alter table items enable row level security");

    assertThat(errors(follower)).singleElement().asString().contains("Row-level security");
    assertFails(() -> follower.copy("items"), "TABLE", "row-level security");
  }

  @Test
  void theSuggestedIdentityEndsAnInsertOnlyWarning() {
    database.execute(TABLES);
    Follower follower = closing(Sources.followerOf(database));

    Problem warning = follower.survey().problems().get(1);
    assertThat(warning.describe()).contains("public.log", "only its inserts");
    database.execute(warning.sql());
    assertThat(follower.survey().problems()).allMatch(problem -> problem.table() == null);
  }

  @Test
  void onlyAGivenPublicationsTablesAreFollowed() {
    Follower follower = withPublication("for table items");

    assertThat(follower.survey().tables()).map(SourceTable::name).containsExactly(table("items"));
    follower.start();
    database.execute("alter publication \"Dba's\" add table parts");
    assertThat(follower.survey().tables()).hasSize(2);
    follower.follow(List.of(table("parts")));
    database.execute("delete from parts where id = 1");
    assertThat(follower.drain()).containsExactly("d parts (1)");
    database.execute("alter publication \"Dba's\" drop table items");
    assertThat(follower.audit()).containsOnlyKeys("items");
    assertThat(follower.rejoin().get(table("items")).obstacle()).contains("not in the publication");
  }

  @Test
  void aNewColumnThatAColumnListLeavesOutDetachesItsTable() {
    Follower follower =
        withPublication(version >= 15 ? "for table items (id, v)" : "for table items").start();
    database.execute("alter table items add note text");

    assertThat(follower.audit().values())
        .map(drift -> drift.gap().kind())
        .isEqualTo(version >= 15 ? List.of(Gap.Kind.DETACHED) : List.of());
    assertThat(String.valueOf(follower.rejoin().get(table("items")).obstacle()))
        .contains(version >= 15 ? "leaves out columns" : "null");
  }

  @Test
  void aMissingPublicationIsRefused() {
    Follower follower = closing(new Follower(Sources.open(database.url(), "absent")));

    assertThat(errors(follower)).singleElement().asString().contains("no publication named absent");
    assertFails(follower::attach, "SETUP", "absent");
    assertThat(slots()).isEqualTo("0");
  }

  @Test
  void publicationsThatOmitSomethingAreRefused() {
    Follower follower =
        withPublication("for table items with (publish = 'insert, update, delete')");
    assertThat(errors(follower)).singleElement().asString().contains("operations");

    database.execute("alter publication \"Dba's\" set (publish = 'insert, truncate')");
    assertThat(errors(follower)).isEmpty();
    assertThat(follower.describe("items").identity()).isEmpty();
    database.execute("alter publication \"Dba's\" set table low");
    assertThat(errors(follower)).singleElement().asString().contains("high", "not published");
    if (version >= 15) {
      database.execute("alter publication \"Dba's\" set table items (id) where (id < 5)");
      assertThat(errors(follower)).asString().contains("filters the rows", "leaves out columns");
      database.execute("alter publication \"Dba's\" set tables in schema public");
      assertThat(follower.survey().tables()).hasSize(3);
    }
  }

  @Test
  void aPublicationThroughTheRootStreamsAndItsHiddenTruncateIsAGap() {
    Follower follower = withPublication("for all tables with (publish_via_partition_root)").start();
    database.execute("update parts set id = 12 where id = 1", "truncate low");

    assertThat(errors(follower)).isEmpty();
    assertThat(follower.drain()).containsExactly("d parts (1)", "c parts (12)");
    assertThat(follower.audit()).containsOnlyKeys("parts");
    database.execute("truncate parts", "alter table parts replica identity full");
    assertThat(follower.drain()).containsExactly("t parts");
    assertThat(errors(follower)).singleElement().asString().contains("replica identity");
  }

  @Test
  void aPublicationThatWasMadeAgainIsAGapAndDoesNotStopTheLog() {
    Follower follower = withPublication("for table items").start();
    follower.stop();
    database.execute(
        "drop publication \"Dba's\"",
        "insert into items values (2)",
        "create publication \"Dba's\" for table items");
    follower.start();
    try {
      follower.drain();
    } catch (LaketailException e) {
      assertThat(e.kind()).isEqualTo(LaketailException.Kind.SOURCE_UNAVAILABLE);
      assertThat(follower.attach()).contains("cannot be decoded");
    }

    assertThat(follower.audit()).containsOnlyKeys("items");
    database.execute("insert into items values (3)");
    assertThat(follower.drain()).containsExactly("c items (3,null)");
  }

  @Test
  void anUnloggedPartitionIsLeftOutOfTheCopy() {
    Follower follower = follow(TABLES, "alter table high set unlogged");

    assertThat(follower.survey().problems())
        .anyMatch(p -> p.message().contains("high is left out"));
    assertThat(follower.copy("parts")).containsExactly("(1)");
    assertThat(follower.copyExactly("parts").texts).containsExactly("(1)");
  }

  private Follower withPublication(String definition) {
    String role = createRole("replication");
    database.execute(
        TABLES,
        "grant select on items, log, parts to " + role,
        "create publication \"Dba's\" " + definition);
    return as(role, "Dba's");
  }

  private static List<Problem> errors(Follower follower) {
    return follower.survey().problems().stream().filter(Problem::blocks).toList();
  }
}
