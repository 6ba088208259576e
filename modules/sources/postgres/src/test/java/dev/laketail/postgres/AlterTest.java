package dev.laketail.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.laketail.core.source.SourceTable;
import dev.laketail.testkit.Follower;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AlterTest extends OnEachVersion {
  private static final String TABLE = "create table t (id int primary key, a text, b text)";

  @Test
  void aBacklogOfRenamesDropsAndAdditionsHasNoGap() {
    Follower follower = follow(TABLE, "create table u (like t including all)");
    database.execute(
        "insert into t values (1, 'a', 'b')",
        "alter table t rename a to x; alter table t rename b to a; alter table t rename x to b",
        "alter table t add c text",
        "insert into t values (2, 'a', 'b', 'c'); insert into u values (1, 'a', 'b')",
        "alter table u drop a",
        "insert into u values (2, 'b')");

    assertThat(follower.drain())
        .containsExactly("c t (1,a,b)", "c t (2,a,b,c)", "c u (1,a,b)", "c u (2,b)");
    assertThat(follower.definitions.get("t").formerNames())
        .containsOnly(entry("id", "id"), entry("a", "b"), entry("b", "a"));
    assertThat(follower.definitions.get("u").formerNames()).containsOnlyKeys("id", "b");
    assertThat(follower.audit()).isEmpty();
  }

  @Test
  void aColumnAddedAgainIsPlacedByItsTransactionAndHasAGap() {
    Follower follower = follow(TABLE);
    database.execute(
        "insert into t values (1, 'a', 'dead')",
        "alter table t drop b, add b text",
        "insert into t values (2, 'a', 'live')");
    List<Boolean> redefined = new ArrayList<>();
    follower.onChange = change -> redefined.add(follower.definitions.containsKey("t"));

    assertThat(follower.drain()).hasSize(3).endsWith("c t (1,a,dead)", "c t (2,a,live)");
    assertThat(redefined).containsExactly(false, true);
    assertThat(follower.definitions.get("t").formerNames()).containsOnlyKeys("id", "a");
    assertThat(follower.audit()).containsOnlyKeys("t");
    assertThat(follower.audit()).isEmpty();
  }

  @Test
  void aNewKeyComesBeforeTheFirstChangeThatItNames() {
    Follower follower = follow(TABLE, "insert into t values (1, 'a', 'b'), (2, 'c', 'd')");
    database.execute(
        "delete from t where id = 1",
        "alter table t drop constraint t_pkey, add primary key (b, a)",
        "delete from t");

    assertThat(follower.drain()).containsExactly("d t (1,?,?)", "d t (?,c,d)");
    SourceTable table = follower.definitions.get("t").table();
    assertThat(table.key()).containsExactly("b", "a").isEqualTo(table.identity());
    assertThat(follower.audit()).isEmpty();
  }

  @Test
  void aTableThatTakesAnothersNameGivesItNoChanges() {
    Follower follower = follow(TABLE, "create table u (like t including all)");
    database.execute(
        "alter table t rename to x; alter table u rename to t; alter table x rename to u",
        "insert into t values (1, 'of u')");

    assertThat(follower.drain()).containsExactly("c u (1,of u,null)");
    assertThat(follower.audit()).containsOnlyKeys("t", "u");
  }

  @Test
  void generatedColumnsAreComputedFromEachRowsOwnValues() {
    String kind = version >= 18 ? "virtual" : "stored";
    Follower follower =
        follow(
            """
            create table g (
              id int primary key, half numeric(6, 1) generated always as (id / 2.0) %1$s,
              "it's ?" jsonb, has bool generated always as ("it's ?" ? 'k''') %1$s,
              one int generated always as (1) %1$s, word char(4),
              loud text generated always as (upper(word) || '!') %1$s)
            """
                .formatted(kind));
    database.execute(
        "insert into g (id, \"it's ?\", word) values (1, '{\"k''\": 1}', 'a\\''')",
        "update g set id = 3, \"it's ?\" = null, word = 'b'",
        "alter table g rename word to id2",
        "update g set id2 = null");

    assertThat(follower.drain())
        .containsExactly(
            "c g (1,0.5,{\"k'\": 1},true,1,a\\' ,A\\'!)",
            "u g (1,0.5,?,?,1,?,?) (3,1.5,null,null,1,b   ,B!)",
            "u g (3,1.5,null,null,1,null,null)");
    assertThat(follower.copy("g")).containsExactly("(3,1.5,null,null,1,null,null)");
    assertThat(follower.audit()).isEmpty();
  }

  @Test
  void aGeneratedColumnKeepsItsIdentityWhenAnotherTakesItsName() {
    String generated =
        "int generated always as (id * %d) " + (version >= 18 ? "virtual" : "stored");
    Follower follower =
        follow("create table g (id int primary key, n " + generated.formatted(2) + ")");
    database.execute(
        "alter table g rename n to old",
        "alter table g add n " + generated.formatted(3) + ", add note text",
        "insert into g (id) values (1)");

    assertThat(follower.drain()).containsExactly("c g (1,2,3,null)");
    assertThat(follower.definitions.get("g").formerNames())
        .containsOnly(entry("id", "id"), entry("old", "n"));
  }

  @Test
  void aRowWhoseExpressionIsGoneIsReadAgain() {
    Follower follower =
        follow("create table g (id int primary key, n int generated always as (id * 2) stored)");
    database.execute(
        "insert into g values (1)",
        "alter table g alter n drop expression",
        "insert into g values (2, 6)");

    assertThat(follower.drain())
        .isEqualTo(
            version >= 18
                ? List.of("c g (1,2)", "c g (2,6)")
                : List.of("cascaded g (1)", "c g (1,?)", "c g (2,6)"));
    assertThat(follower.audit()).isEmpty();
  }

  @Test
  void aGeneratedColumnWithSomeInputsLeftOutIsUnsentAndItsRowReadAgain() {
    Follower follower =
        follow(
            """
            create table g (id int primary key, n int, body text,
              size int generated always as (length(body)) %1$s,
              total int generated always as (length(body) + n) %1$s);
            alter table g alter body set storage external;
            insert into g values (1, 0, repeat('b', 9000))
            """
                .formatted(version >= 18 ? "virtual" : "stored"));
    database.execute("update g set n = 1", "alter table g drop total", "update g set n = 2");

    assertThat(follower.drain())
        .containsExactly("cascaded g (1)", "u g (1,1,?,?,?)", "u g (1,2,?,?)");
  }

  @Test
  void anotherRolesFunctionIsNeverRunToComputeAColumn() {
    Follower follower =
        follow(
            "create function twice(n int) returns int immutable language sql as 'select n * 2'",
            "create function thrice(n int) returns int immutable language sql as 'select n * 3'",
            "alter function thrice owner to " + createRole(""),
            "create table ours (id int primary key, n int generated always as (twice(id)) stored)",
            "create table g (id int primary key, n int generated always as (thrice(id)) stored)");
    database.execute("insert into ours values (1)", "insert into g values (1)");

    assertThat(follower.drain())
        .isEqualTo(
            version >= 18
                ? List.of("c ours (1,2)", "c g (1,3)")
                : List.of("c ours (1,2)", "cascaded g (1)", "c g (1,?)"));
    assertThat(follower.survey().problems().stream().filter(problem -> problem.table() != null))
        .hasSize(version >= 18 ? 0 : 1);
  }
}
