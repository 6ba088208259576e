package dev.laketail.postgres;

import static dev.laketail.postgres.Sources.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.source.Definition;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.Source.Drift;
import dev.laketail.testkit.Await;
import dev.laketail.testkit.Follower;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
          "alter table t add note text; alter table t alter note set default 'x'",
          "alter table p add amount numeric(6, 1)",
          "alter table p alter amount type numeric(9, 1)",
          "alter table t rename n to m",
          "alter table t drop net",
          "select pg_stat_reset()"
        }) {
      database.execute(statement);
      assertThat(follower.audit()).as(statement).isEmpty();
    }
    assertThat(follower.source.audit(follower.lakeId, follower.signatures)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          t | DETACHED | dropped     | drop table t
          t | DETACHED | renamed     | alter table t rename to u
          t | DETACHED | replaced    | create table u (like t including all); drop table t; alter table u rename to t
          t | DETACHED | unlogged    | alter publication %s drop table t; alter table t set unlogged
          t | LOST     | publication | alter publication %s drop table t
          t | LOST     | publication | alter publication %s drop table t; alter publication %s add table t
          t | UNLOGGED | rewritten   | alter table t alter n type int using n * 100
          t | UNLOGGED | type        | alter table t alter n type bigint using n * 100
          p | UNLOGGED | rewritten   | alter table p alter n type text using 7
          t | UNLOGGED | value       | alter table t add tier text default 'basic'; alter table t alter tier drop default
          p | UNLOGGED | value       | alter table p add tier text default 'basic'
          t | UNLOGGED | value       | alter table t add luck float8 default random()
          t | UNLOGGED | value       | alter table t add serial int generated always as identity
          t | UNLOGGED | value       | alter table t add twice int generated always as (n * 2) stored
          t | UNLOGGED | type        | alter table t alter net type inet
          t | UNLOGGED | enum label  | alter type mood rename value 'sad' to 'low'
          t | UNLOGGED | fields      | alter type pair add attribute b int
          t | UNLOGGED | key         | alter table t drop constraint t_pkey, add primary key (n)
          t | UNLOGGED | key         | alter table t drop constraint t_pkey
          p | UNLOGGED | unlogged    | alter table p0 set unlogged; alter table p0 set logged
          p | UNLOGGED | partition   | drop table p0
          p | UNLOGGED | partition   | alter table p detach partition p0
          p | UNLOGGED | partition   | alter table p0 set unlogged
          p | UNLOGGED | partition   | alter table p detach partition p0; alter table p attach partition p0 default
          p | UNLOGGED | p2          | create table p2 (like p); insert into p2 values (25); alter table p attach partition p2 default
          """)
  void whatTheLogLacksIsOneGap(String table, Gap.Kind kind, String word, String statements) {
    Follower follower = follow(SCHEMA);
    database.execute(statements.replace("%s", "laketail_" + follower.lakeId));
    long head = follower.source.headOrder();

    Map<String, Drift> gaps = follower.audit();
    assertThat(gaps).containsOnlyKeys(table);
    assertThat(gaps.get(table).gap().kind()).isEqualTo(kind);
    assertThat(gaps.get(table).gap().reason()).contains(word, "public." + table);
    assertThat(gaps.get(table).from()).isGreaterThanOrEqualTo(head);
    if (kind.detaches()) {
      follower
          .rejoin()
          .forEach(
              (name, rejoined) -> {
                if (rejoined.definition() == null) {
                  follower.signatures.remove(name);
                }
              });
    }
    assertThat(follower.audit()).isEmpty();
  }

  @Test
  void aGapIsStillFoundAfterTheLogHasShownTheNewColumn() {
    Follower follower = follow(SCHEMA);
    database.execute("alter table t add tier text default 'basic'", "delete from t");

    assertThat(follower.drain()).containsExactly("d t (1,?,?,?,?,?)");
    Drift drift = follower.audit().get("t");
    assertThat(drift.gap().reason()).contains("tier");
    assertThat(drift.definition()).isNull();
  }

  @Test
  void aTableRejoinsByNumberIfItIsTheSameAndByNameIfNot() {
    Follower follower = follow(SCHEMA);
    database.execute("alter table t rename to away", "alter table away rename n to m");
    assertThat(follower.audit()).containsOnlyKeys("t");
    assertThat(follower.rejoin().get(table("t")).definition()).isNull();

    database.execute("alter table away rename to t", "alter table t drop v, add v text");
    Definition same = follower.rejoin().get(table("t")).definition();
    assertThat(same.traced()).isTrue();
    assertThat(same.formerNames()).containsEntry("m", "n").doesNotContainKey("v");

    database.execute("drop table t", "create unlogged table t (id int primary key)");
    assertThat(follower.rejoin().get(table("t")).obstacle()).contains("SET LOGGED");
    database.execute("alter table t set logged");
    assertThat(follower.rejoin().get(table("t")).definition().traced()).isFalse();
    database.execute("insert into t values (5)");
    assertThat(follower.drain()).containsExactly("c t (5)");
  }

  @Test
  void aPartitionThatComesAndGoesBetweenAuditsIsAGap() {
    Follower follower = follow(SCHEMA);
    database.execute("create table p2 partition of p default", "insert into p values (25)");
    assertThat(follower.drain()).containsExactly("c p (25,null)");
    database.execute("drop table p2");

    assertThat(follower.audit().get("p").gap().reason()).contains("partition");
    assertThat(follower.audit()).isEmpty();
  }

  @Test
  void anUpdateOfAnInsertOnlyTableIsAGapAndLostStatisticsAreNot() {
    Follower follower = follow("create table log (n int)");
    database.execute("insert into log values (1)", "update log set n = 2");
    awaitUpdates("1");
    assertThat(follower.audit().get("log").gap().reason()).contains("updated or deleted");
    database.execute("update log set n = 3");
    awaitUpdates("2");
    assertThat(follower.audit()).containsOnlyKeys("log");

    database.execute("select pg_stat_reset()");
    awaitUpdates("0");
    assertThat(follower.audit()).isEmpty();
  }

  @Test
  void aTableThatLosesItsIdentityCanBeUpdatedAgain() {
    Follower follower = follow(SCHEMA, "create table detached (id int primary key)");
    follower.signatures.remove(Sources.table("detached"));
    database.execute(
        "alter table t drop constraint t_pkey",
        "alter table detached drop constraint detached_pkey",
        "alter table p0 replica identity nothing");

    assertThat(follower.audit()).containsOnlyKeys("t", "p");
    database.execute(
        "update t set n = 4",
        "delete from detached",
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
