package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.MySqlVersion;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The rows that a foreign key changes are repaired, without reading their tables again. */
@ParameterizedClass(name = "{0}")
@MethodSource("dev.laketail.testkit.MySqlVersion#chosen")
class MySqlCascadesTest {
  private static final String[] CHILDREN = {"orders", "items", "notes", "staff", "coded"};

  @Parameter MySqlVersion version;
  @AutoClose Scenario shop;

  @BeforeEach
  void createTables() {
    shop = new Scenario(MySqlServer.shared(version));
    shop.sql(
        """
        CREATE TABLE users (id int PRIMARY KEY, code varchar(20) UNIQUE, visits int);
        CREATE TABLE orders (user int, n int, PRIMARY KEY (user, n),
          FOREIGN KEY (user) REFERENCES users (id) %1$s);
        CREATE TABLE items (id int PRIMARY KEY, user int, n int,
          FOREIGN KEY (user, n) REFERENCES orders (user, n) %1$s);
        CREATE TABLE notes (id int PRIMARY KEY, item int,
          FOREIGN KEY (item) REFERENCES items (id) ON DELETE SET NULL);
        CREATE TABLE staff (id int PRIMARY KEY, boss int,
          FOREIGN KEY (boss) REFERENCES staff (id) ON DELETE CASCADE);
        CREATE TABLE coded (id int PRIMARY KEY, code varchar(5),
          FOREIGN KEY (code) REFERENCES users (code) %1$s);
        INSERT INTO users VALUES (1, 'a', 0), (2, 'b', 0), (3, 'c', 0), (4, 'd', 0);
        INSERT INTO orders SELECT id, 1 FROM users;
        INSERT INTO items SELECT 10 * id, id, 1 FROM users;
        INSERT INTO notes SELECT 100 * id, 10 * id FROM users;
        INSERT INTO coded SELECT id, upper(code) FROM users;
        INSERT INTO staff VALUES (1, NULL), (2, 1), (3, 2), (4, 3), (5, NULL)"""
            .formatted("ON DELETE CASCADE ON UPDATE CASCADE"));
  }

  @Test
  void aBusyParentReachesEveryLevelAndHasNoTableReadAgain() {
    shop.settings("source: {exclude: [users]}");
    shop.runOnce();
    AtomicBoolean readAgain = new AtomicBoolean();
    shop.before("planCopy", () -> readAgain.set(true));
    for (int id = 10; id < 40; id++) {
      shop.sql(
          """
          INSERT INTO users (id) VALUES (%1$d); INSERT INTO orders VALUES (%1$d, 1);
          INSERT INTO items VALUES (1000 + %1$d, %1$d, 1); UPDATE users SET visits = %1$d;
          DELETE FROM users WHERE id = %1$d"""
              .formatted(id));
    }
    shop.sql(
        "DELETE FROM users WHERE id = 1",
        "UPDATE users SET id = 7, code = 'z' WHERE id = 2",
        "DELETE FROM staff WHERE id = 1",
        "SET foreign_key_checks = 0; DELETE FROM users WHERE id = 3");
    shop.runOnce();

    shop.assertMirrored(CHILDREN);
    assertThat(readAgain).isFalse();
    assertThat(shop.rows("silver.orders")).containsExactly("3|1", "4|1", "7|1");
    assertThat(shop.history("notes", "id", "item"))
        .containsExactly(
            "100|10 closed", "100|~ open", "200|20 open", "300|30 open", "400|40 open");
    assertThat(shop.rows("silver.staff")).containsExactly("5|~");
  }

  @Test
  void aBacklogCascadesThroughATableThatIsNotFollowed() {
    shop.settings("source: {exclude: [orders]}");
    shop.runOnce();
    shop.sql(
        "DELETE FROM users WHERE id = 1",
        "ALTER TABLE users ADD name text FIRST",
        "UPDATE users SET id = 7, code = 'z' WHERE id = 2",
        "ALTER TABLE users DROP name",
        "DELETE FROM users WHERE id = 3");
    shop.runOnce();

    shop.assertMirrored("items", "notes", "coded");
    assertThat(shop.rows("silver.items")).containsExactly("20|7|1", "40|4|1");
  }
}
