package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.testkit.Engine;
import java.nio.file.Files;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Verify and repair hold a value of 100 MB in a heap of 512 MB. */
@Tag("heavy")
class RepairHeapTest extends OnEachSource {
  @Test
  void aValueOf100MegabytesIsVerifiedAndRepaired() throws Exception {
    boolean postgres = engine instanceof Engine.Postgres;
    String prepare = postgres ? "SELECT 1" : "SET group_concat_max_len = 1 << 24";
    shop.sql(
        prepare,
        "CREATE TABLE files (id int PRIMARY KEY, v int, body %s)"
            .formatted(postgres ? "text" : "longtext"),
        "INSERT INTO files VALUES (1, 0, %s), (2, 0, 'small')".formatted(large(1)));
    String url = shop.database().url();
    Files.writeString(shop.folder().resolve("laketail.yaml"), "source: {url: '%s'}".formatted(url));
    LaketailProcess.runOnce(shop.folder(), url);
    laketail(0, "verify");

    shop.database()
        .executeUnlogged(
            "files", prepare, "UPDATE files SET body = %s WHERE id = 1".formatted(large(2)));
    assertThat(laketail(1, "verify")).contains("body");
    laketail(0, "resync", "files");
    laketail(0, "verify");

    String digests = "SELECT concat(id, ':', md5(body)) FROM %s ORDER BY id";
    assertThat(
            laketail(0, "sql", "--format=csv", digests.formatted("silver.files")).lines().skip(1))
        .containsExactlyElementsOf(
            Scenario.lines(shop.database().rows(digests.formatted("files"))));
    assertThat(shop.history("files", "id", "_origin"))
        .containsExactly("1|snapshot closed", "1|repair open", "2|snapshot open");
  }

  private String laketail(int status, String... arguments) throws Exception {
    try (LaketailProcess process = new LaketailProcess(shop.folder(), arguments)) {
      assertThat(process.awaitExit()).as(process.output()).isEqualTo(status);
      return process.output();
    }
  }

  /** 100 MiB of hex digits, which repeat too rarely for any compression to notice. */
  private String large(int seed) {
    String joined =
        engine instanceof Engine.Postgres
            ? "string_agg(encode(sha512(concat(%d, g)::bytea), 'hex'), '')"
            : "group_concat(sha2(concat(%d, g), 512) SEPARATOR '')";
    return "(SELECT repeat(%s, 10) FROM %s)"
        .formatted(joined.formatted(seed), engine.numbers(81_920));
  }
}
