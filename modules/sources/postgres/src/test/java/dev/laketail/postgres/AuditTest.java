package dev.laketail.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.source.Source.Drift;
import dev.laketail.testkit.Await;
import dev.laketail.testkit.Follower;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AuditTest extends OnEachVersion {
  private static final String SCHEMA =
      """
      create type mood as enum ('sad', 'fine');
      create type pair as (a int, m mood);
      create table t (id int primary key, n int, v varchar(9), net cidr, pairs pair[]);
      insert into t values (1, 3, 'a');
      create table p (id int primary key, n text) partition by range (id);
      create table p0 partition of p for values from (0) to (10);
      create table p1 partition of p for values from (10) to (20);
      insert into p values (1), (11);
      """;

  @Test
  void harmlessWorkIsNoGap() {
    Follower follower = follow(SCHEMA, "create table log (n int)");
    for (String statement :
        new String[] {
          "vacuum full",
          "vacuum (freeze, analyze)",
          "cluster t using t_pkey",
          "create unique index on t (n)",
          "reindex table t",
          "alter table t alter n set not null, alter v set default 'x'",
          "alter table t alter v type varchar(20)",
          "alter table t alter v type text",
          "alter table t replica identity full",
          "alter table t replica identity default",
          "alter table p1 replica identity full",
          "alter table t alter n drop not null; truncate t",
          "alter type mood add value 'glad' before 'sad'",
          "create table p2 partition of p for values from (20) to (30); insert into p values (21)",
          "create table p3 (like p); alter table p attach partition p3 default",
          "alter table p1 rename to renamed",
          "truncate p, log",
          "grant select on t to public; comment on table t is 'x'",
          "select pg_stat_reset()"
        }) {
      database.execute(statement);
      assertThat(follower.audit()).as(statement).isEmpty();
    }
    assertThat(follower.source.audit(follower.lakeId, follower.signatures)).isEmpty();
    assertThat(follower.signatures.values()).allMatch(signature -> signature.length() < 140);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          t | dropped     | drop table t
          t | renamed     | alter table t rename to u
          t | replaced    | create table u (like t including all); drop table t; alter table u rename to t
          t | rewritten   | alter table t alter n type int using n * 100
          p | rewritten   | alter table p alter n type text using 7
          t | column      | alter table t drop pairs; alter table t add pairs pair[]
          t | column      | alter table t drop n; alter table t add n int, add other int
          t | type        | alter table t alter net type inet
          t | enum label  | alter type mood rename value 'sad' to 'low'
          t | fields      | alter type pair add attribute b int
          t | key         | alter table t drop constraint t_pkey, add primary key (n)
          t | publication | alter publication %s drop table t
          t | publication | alter publication %s drop table t; alter publication %s add table t
          t | unlogged    | alter publication %s drop table t; alter table t set unlogged
          p | unlogged    | alter table p0 set unlogged; alter table p0 set logged
          p | partition   | drop table p0
          p | partition   | alter table p detach partition p0
          p | partition   | alter table p0 set unlogged
          p | partition   | alter table p detach partition p0; alter table p attach partition p0 default
          p | p2          | create table p2 (like p); insert into p2 values (25); alter table p attach partition p2 default
          """)
  void whatTheLogLacksIsOneGap(String table, String word, String statements) {
    Follower follower = follow(SCHEMA);
    database.execute(statements.replace("%s", "laketail_" + follower.lakeId));

    Map<String, Drift> gaps = follower.audit();
    assertThat(gaps).containsOnlyKeys(table);
    assertThat(gaps.get(table).gap()).contains(word, "public." + table);
    assertThat(gaps.get(table).safeThrough()).isZero();
    assertThat(follower.audit()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "add tier text default 'basic'",
        "add luck float8 default random()",
        "drop n",
        "rename id to k"
      })
  void theLogIsCompleteUpToAChangeOfColumnsThatItShows(String change) {
    Follower follower = follow(SCHEMA);
    database.execute("delete from t", "alter table t " + change);
    long head = follower.source.headOrder();

    Drift drift = follower.audit().get("t");
    assertThat(drift.gap()).contains("column");
    assertThat(drift.safeThrough()).isGreaterThanOrEqualTo(head);
    assertThat(follower.drainTo(drift.safeThrough())).containsExactly("d t (1,?,?,?,?)");
  }

  @Test
  void aPartitionThatComesAndGoesBetweenAuditsIsAGap() {
    Follower follower = follow(SCHEMA);
    database.execute("create table p2 partition of p default", "insert into p values (25)");
    assertThat(follower.drain()).containsExactly("c p (25,null)");
    database.execute("drop table p2");

    assertThat(follower.audit().get("p").gap()).contains("partition");
    assertThat(follower.audit()).isEmpty();
  }

  @Test
  void anUpdateOfAnInsertOnlyTableIsAGapAndLostStatisticsAreNot() {
    Follower follower = follow("create table log (n int)");
    database.execute("insert into log values (1)", "update log set n = 2");
    awaitUpdates("1");
    assertThat(follower.audit().get("log").gap()).contains("updated or deleted");

    database.execute("select pg_stat_reset()");
    awaitUpdates("0");
    assertThat(follower.audit()).isEmpty();
  }

  @Test
  void aTableThatLosesItsIdentityCanBeUpdatedAgain() {
    Follower follower = follow(SCHEMA, "create table paused (id int primary key)");
    follower.signatures.remove(Sources.table("paused"));
    database.execute(
        "alter table t drop constraint t_pkey",
        "alter table paused drop constraint paused_pkey",
        "alter table p0 replica identity nothing");

    assertThat(follower.audit()).containsOnlyKeys("t", "p");
    database.execute(
        "update t set n = 4",
        "delete from paused",
        "update p set n = 4",
        "insert into p values (2)");
    assertThat(follower.drain()).containsExactly("c p (2,null)");
  }

  @Test
  void aTableThatGainsAnIdentityHasItsUpdatesPublished() {
    Follower follower = follow("create table log (n int); insert into log values (1)");
    database.execute("alter table log replica identity full");
    assertThat(follower.audit()).containsOnlyKeys("log");

    database.execute("update log set n = 2");
    assertThat(follower.drain()).containsExactly("u log (1) (2)");
    assertThat(follower.audit()).isEmpty();
  }

  private void awaitUpdates(String count) {
    String query = "select n_tup_upd from pg_stat_user_tables where relname = 'log'";
    Await.until("the statistics show " + count, () -> count.equals(database.value(query)));
  }
}
