package dev.laketail.mysql.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.laketail.core.TableName;
import java.util.HexFormat;

/** Writes names and text into statements, so that they stay names and text in every sql_mode. */
public final class Sql {
  private Sql() {}

  public static String name(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  public static String name(TableName table) {
    return name(table.schema()) + "." + name(table.name());
  }

  /** Returns a string that takes the collation of the column that it is compared with. */
  public static String literal(String text) {
    if (text.chars().anyMatch(c -> c == '\\' || c < ' ')) {
      return "_utf8mb4 X'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
    }
    return "'" + text.replace("'", "''") + "'";
  }
}
