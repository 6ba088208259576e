package dev.laketail.mysql;

import dev.laketail.testkit.Database;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;

/** Makes up statements about a table t. Each column has a comment that says which it is. */
final class RandomTable {
  static final String ID = "0";
  private static final String PART = "1";

  private static final List<String> NAMES =
      List.of("a", "b", "c", "d", "first", "after", "né", "x y", "period", "modify");
  private static final List<String> TYPES =
      List.of(
          "TINYINT",
          "INT",
          "INT UNSIGNED",
          "BIGINT",
          "DECIMAL(9,2)",
          "DECIMAL(12,2)",
          "DECIMAL(5,1)",
          "DOUBLE",
          "VARCHAR(4)",
          "VARCHAR(300)",
          "VARCHAR(9) CHARACTER SET latin1",
          "CHAR(6) CHARACTER SET utf16",
          "TEXT",
          "VARBINARY(9)",
          "DATETIME(3)",
          "ENUM('é', '-7', 'z')",
          "ENUM('z', 'é', '-7')");
  private static final List<String> VALUES =
      List.of("NULL", "-7", "100", "4000000000", "12.75", "'é'", "'z'", "'2027-01-02 03:04:05'");

  private final Random random;
  private final boolean mariadb;
  private List<List<String>> columns =
      List.of(List.of("id", ID), List.of("part", PART), List.of("a", "2"), List.of("b", "3"));
  private int identities = columns.size();
  private int rows;

  RandomTable(Random random, boolean mariadb) {
    this.random = random;
    this.mariadb = mariadb;
  }

  /** Returns the name, comment, type and key of each column. */
  static List<List<String>> columnsOf(Database database) {
    return database.rows(
        """
        SELECT column_name, column_comment, column_type, column_key FROM information_schema.columns
        WHERE table_schema = DATABASE() AND table_name = 't' ORDER BY ordinal_position""");
  }

  String create() {
    return """
           CREATE TABLE t (id INT PRIMARY KEY COMMENT '0', part INT NOT NULL COMMENT '1',
             a INT COMMENT '2', b VARCHAR(9) COMMENT '3')""";
  }

  void reload(Database database) {
    columns = columnsOf(database);
  }

  String write() {
    String values =
        columns.stream()
            .filter(column -> !isOfKey(column))
            .map(column -> ", " + quoted(column.get(0)) + " = " + any(VALUES))
            .collect(Collectors.joining());
    String some = " WHERE " + named(ID) + " = " + random.nextInt(rows + 1);
    return switch (random.nextInt(5)) {
      case 0 -> "DELETE FROM t" + some;
      case 1, 2 -> "UPDATE t SET " + named(PART) + " = " + random.nextInt(9) + values + some;
      default -> "INSERT INTO t SET " + named(ID) + " = " + rows++ + values;
    };
  }

  String alter() {
    List<List<String>> unused = new ArrayList<>(columns);
    Collections.shuffle(unused, random);
    List<String> clauses = new ArrayList<>();
    for (int left = 1 + random.nextInt(3); left > 0 && unused.size() > 1; left--) {
      clauses.add(clause(unused));
    }
    return "ALTER TABLE t " + String.join(", ", clauses);
  }

  private String clause(List<List<String>> unused) {
    List<String> column = unused.remove(0);
    String name = quoted(column.get(0));
    return switch (random.nextInt(12)) {
      case 0, 1 -> "ADD " + maybe("COLUMN ") + optional("IF NOT EXISTS ") + added() + place();
      case 2 -> "ADD (" + added() + ", " + added() + ")";
      case 3 -> isOfKey(column) ? "FORCE" : "DROP " + optional("IF EXISTS ") + name;
      case 4 ->
          isOfKey(column)
              ? "CONVERT TO CHARACTER SET " + any(List.of("latin1", "utf8mb4"))
              : "DROP COLUMN " + name + ", ADD " + name + definition(false, "" + identities++);
      case 5, 6 -> "MODIFY " + optional("IF EXISTS ") + name + definition(column) + place();
      case 7 -> "CHANGE " + name + " " + quoted(any(NAMES)) + definition(column) + place();
      case 8 -> "RENAME COLUMN " + name + " TO " + quoted(any(NAMES));
      case 9 ->
          "RENAME COLUMN %1$s TO %2$s, RENAME COLUMN %2$s TO %1$s"
              .formatted(name, quoted(unused.remove(0).get(0)));
      case 10 -> {
        List<String> other = unused.remove(0);
        yield "CHANGE %1$s %2$s%3$s, CHANGE COLUMN %2$s %1$s%4$s"
            .formatted(
                name,
                quoted(other.get(0)),
                definition(column) + place(),
                definition(other) + place());
      }
      default -> {
        // The new key goes by the new names, so no other clause may rename its columns.
        unused.add(column);
        boolean untouched = unused.stream().filter(RandomTable::isOfKey).count() == 2;
        unused.removeIf(RandomTable::isOfKey);
        yield !untouched
            ? "FORCE"
            : "DROP PRIMARY KEY, ADD PRIMARY KEY (" + named(ID) + maybe(", " + named(PART)) + ")";
      }
    };
  }

  private String added() {
    return quoted(any(NAMES)) + definition(false, "" + identities++);
  }

  private String definition(List<String> column) {
    return definition(isOfKey(column), column.get(1));
  }

  private String definition(boolean ofKey, String identity) {
    String type =
        ofKey
            ? any(List.of("INT NOT NULL", "BIGINT NOT NULL"))
            : any(TYPES)
                + any(List.of("", "", " NULL", " DEFAULT NULL", " NOT NULL", " DEFAULT '-7'"));
    return " " + type + " COMMENT '" + identity + "'";
  }

  private String place() {
    return any(List.of("", " FIRST", " AFTER " + quoted(any(columns).get(0))));
  }

  private String named(String identity) {
    return quoted(
        columns.stream()
            .filter(each -> each.get(1).equals(identity))
            .findAny()
            .orElseThrow()
            .get(0));
  }

  private String quoted(String name) {
    String written = random.nextInt(6) == 0 ? name.toUpperCase(Locale.ROOT) : name;
    return name.contains(" ") || random.nextBoolean() ? "`" + written + "`" : written;
  }

  private static boolean isOfKey(List<String> column) {
    return column.get(1).equals(ID) || column.get(1).equals(PART);
  }

  private String optional(String words) {
    return mariadb ? maybe(words) : "";
  }

  private String maybe(String words) {
    return random.nextBoolean() ? words : "";
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
