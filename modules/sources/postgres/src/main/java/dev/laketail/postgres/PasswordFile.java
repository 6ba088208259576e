package dev.laketail.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.laketail.core.LaketailException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** libpq's password file. The driver's own reader cannot be given a path. */
final class PasswordFile {
  private static final Pattern ENTRY =
      Pattern.compile("((?:[^:\\\\]|\\\\.)*+):".repeat(4) + "((?:[^:\\\\]|\\\\.)*+)");

  private PasswordFile() {}

  /** Returns the password of the first line that matches a host, port, database and user. */
  static @Nullable String find(Path file, List<String> wanted) {
    if (!Files.isRegularFile(file)) {
      return null;
    }
    try {
      for (String line : new String(Files.readAllBytes(file), UTF_8).lines().toList()) {
        Matcher entry = ENTRY.matcher(line);
        if (entry.lookingAt()
            && IntStream.range(0, 4).allMatch(i -> matches(entry.group(i + 1), wanted.get(i)))) {
          return unescape(entry.group(5));
        }
      }
      return null;
    } catch (IOException e) {
      throw new LaketailException(
          LaketailException.Kind.SETUP,
          "The password file " + file + " cannot be read. Check its permissions.",
          e);
    }
  }

  private static boolean matches(String field, String value) {
    return field.equals("*") || unescape(field).equals(value);
  }

  private static String unescape(String field) {
    return field.replaceAll("\\\\(.)", "$1");
  }
}
