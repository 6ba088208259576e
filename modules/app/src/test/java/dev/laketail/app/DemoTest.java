package dev.laketail.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laketail.app.Shell.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoTest {
  @TempDir Path folder;

  @Test
  void itRunsTwiceKeepsTheUsersFilesAndSuggestsCommandsThatWork() throws IOException {
    Shell shell = new Shell(folder);
    JsonNode first = shell.run("demo", "--json").json();

    assertThat(first.get("bronze.orders").findValuesAsText("_op"))
        .containsExactly("r", "r", "r", "r", "r", "c", "c", "u", "u", "d");
    assertThat(first.get("silver.orders").findValuesAsText("order_status"))
        .containsExactly("SHIPPED", "DELIVERED", "DELIVERED", "PENDING", "PENDING", "PENDING");
    assertThat(first.get("gold.orders_history")).hasSize(9);

    Path notes = Files.writeString(folder.resolve("laketail-demo/notes.txt"), "mine");
    Files.writeString(folder.resolve("laketail.yaml"), "lake: {namespaces: {silver: other}}");
    Result second = shell.run("demo");

    assertThat(second.status()).as(second.err()).isZero();
    assertThat(second.out()).containsSubsequence("(10 rows)", "195.00", "(6 rows)", "(9 rows)");
    assertThat(notes).hasContent("mine");
    List<String> suggested =
        second.out().lines().filter(line -> line.matches("  ./laketail (sql|status).*")).toList();
    assertThat(suggested)
        .hasSize(3)
        .allSatisfy(line -> assertThat(shell.paste(line).status()).isZero());

    Files.writeString(folder.resolve("laketail-demo/00001-theirs.metadata.json"), "{}");
    assertThat(shell.run("demo").err()).contains("tables that no finished demo made");
    assertThat(shell.paste(suggested.get(0)).out()).contains("195.00");
  }

  @Test
  void aFolderThatIsNotItsOwnIsLeftAlone() throws IOException {
    Path catalog = Files.writeString(folder.resolve("catalog.db"), "precious");
    Result result = new Shell(folder).run("demo", "--lake", ".");

    assertThat(result.status()).isEqualTo(2);
    assertThat(folder.toFile().list()).containsExactly("catalog.db");
    assertThat(catalog).hasContent("precious");
  }
}
