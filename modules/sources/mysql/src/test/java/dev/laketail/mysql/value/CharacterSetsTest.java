package dev.laketail.mysql.value;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.MySqlVersion;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Text in every character set is what the server itself converts it to. */
@ParameterizedClass(name = "{0}")
@MethodSource("dev.laketail.testkit.MySqlVersion#chosen")
class CharacterSetsTest {
  @Parameter MySqlVersion version;
  @AutoClose BothWays table;

  @BeforeEach
  void connect() {
    table = new BothWays(MySqlServer.shared(version));
  }

  @TestFactory
  Stream<DynamicTest> wholeRepertoireIsAsTheServerConvertsIt() {
    table.database.execute(
        "CREATE TABLE bytes (n int PRIMARY KEY)",
        IntStream.range(0, 256)
            .mapToObj(n -> "(" + n + ")")
            .collect(Collectors.joining(",", "INSERT INTO bytes VALUES ", "")));
    return DynamicTest.stream(
        table
            .database
            .rows(
                "SELECT character_set_name, maxlen FROM information_schema.character_sets WHERE character_set_name != 'binary'")
            .stream(),
        List::toString,
        found -> {
          String charset = found.get(0);
          assertThat(CharacterSets.maxCharacterBytes(charset)).hasToString(found.get(1));
          table.create("mediumtext CHARACTER SET " + charset).follow();
          fill(charset);
          assertThat(table.rowsAsPrinted()).hasSizeGreaterThan(200);
        });
  }

  @Test
  void textThatDoesNotTellItsBytesKeepsThemAndFindsItsRow() {

    assertKept("cp1250", List.of("x'81'", "x'8a'"), "? / 0x81", "Š");
    assertKept("cp932", List.of("x'ed40'", "x'fa5c'"), "纊 / 0xED40", "纊");

    assertKept("ucs2", List.of("x'd83edd860041'"), "??A / 0xD83EDD860041");

    if (version.isMariaDb()) {
      assertKept("utf32", List.of("x'0000dc00'"), "? / 0x0000DC00");
      assertKept("ascii", List.of("x'41e9'", "'A?'"), "A? / 0x41E9", "A?");
      assertKept("utf8mb4", List.of("x'c3a9eda080f09fa68641'"), "é?🦆A / 0xC3A9EDA080F09FA68641");
    } else {
      assertKept(
          "gb18030", List.of("x'85308130'", "x'e3329a36'"), "? / 0x85308130", "? / 0xE3329A36");
    }
  }

  private void assertKept(String charset, List<String> values, String... expected) {

    table.create("varchar(9) CHARACTER SET " + charset + ", KEY (v)").follow().insert(values);
    assertThat(table.values()).containsExactly(expected);
    table.assertLiteralsFind(table.agreedRows(), true);
  }

  private void fill(String charset) {
    int maxBytes = CharacterSets.maxCharacterBytes(charset);
    if (charset.startsWith("u") && !charset.equals("ujis")) {
      for (int plane : new int[] {0, 1, 16}) {
        insert(
            plane,
            "CONVERT(CHAR(0, %d, a.n, b.n) USING utf32)".formatted(plane),
            "a.n NOT BETWEEN 216 AND 223");
      }
      return;
    }
    table.write("INSERT IGNORE INTO $t (id, v) SELECT -1 - n, CHAR(n) FROM bytes");
    String character = "CONVERT(CHAR(%s) USING " + charset + ")";
    if (maxBytes > 1) {
      insert(0, character.formatted("a.n, b.n"), "a.n >= 128");
    }
    if (maxBytes == 3) {
      insert(1, character.formatted("143, a.n, b.n"), "a.n >= 128 AND b.n >= 128");
    }
    if (maxBytes == 4) {
      insert(
          1,
          character.formatted("a.n, 48 + c.n DIV 10, b.n, 48 + c.n % 10"),
          "c.n < 100 AND b.n > 128 AND a.n IN (129, 130, 131, 132, 133, 143, 144, 149, 227, 254)",
          "bytes c");
    }
  }

  /** Adds a row for each a, with the characters of every b. */
  private void insert(int part, String character, String condition, String... more) {
    table.write(
        "SET group_concat_max_len = 1000000",
        "INSERT IGNORE INTO $t (id, v) SELECT %d + a.n, GROUP_CONCAT(%s SEPARATOR '') FROM bytes a, bytes b%s WHERE %s GROUP BY a.n"
            .formatted(256 * part, character, more.length == 0 ? "" : ", " + more[0], condition));
  }
}
