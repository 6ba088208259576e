package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.testkit.PostgresServer;
import org.junit.jupiter.api.Test;

class SoftDeletesTest {
  @Test
  void deletedRowsAreReplacedByTheirNewKey() {
    try (Scenario shop = new Scenario(PostgresServer.shared())) {
      shop.settings("tables: {parts: {deletes: soft}}");
      shop.sql(
          "CREATE TABLE parts (id int PRIMARY KEY, code text NOT NULL)",
          "INSERT INTO parts VALUES (1, 'a'), (2, 'b'), (3, 'c')");
      shop.runOnce();
      shop.sql("DELETE FROM parts", "INSERT INTO parts VALUES (4, 'a')");
      shop.runOnce();
      shop.sql("ALTER TABLE parts DROP CONSTRAINT parts_pkey, ADD PRIMARY KEY (code)");
      shop.runOnce();
      shop.approve("parts");
      shop.sql("INSERT INTO parts VALUES (5, 'b')");
      shop.runOnce();

      assertThat(shop.rows("silver.parts", "id", "code", "_deleted"))
          .containsExactly("3|c|true", "4|a|false", "5|b|false");
    }
  }
}
