package dev.laketail.mysql.value;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the path of a JSON edit, such as {@code $.lines[last-1]."unit price"}. */
final class JsonPath {
  private static final Pattern LEG =
      Pattern.compile(
          "\\.(?<quoted>\"(?:[^\"\\\\]++|\\\\.)*+\")|\\.(?<name>[^.\\[\"]++)"
              + "|\\[(?<index>\\d++)]|\\[last(?:-(?<back>\\d++))?]",
          Pattern.DOTALL);
  private static final JsonFactory JSON = new JsonFactory();

  /** One step: to the member with a key, or else to an element, counted from either end. */
  record Leg(byte @Nullable [] key, long index, boolean fromEnd) {
    long position(int size) {
      return fromEnd ? size - 1 - index : index;
    }
  }

  private JsonPath() {}

  static List<Leg> parse(String path) {
    List<Leg> legs = new ArrayList<>();
    Matcher leg = LEG.matcher(path);
    for (int at = "$".length(); at < path.length(); at = leg.end()) {
      if (!leg.region(at, path.length()).lookingAt()) {
        throw malformed();
      }
      String key = leg.group("quoted") == null ? leg.group("name") : unquote(leg.group("quoted"));
      if (key != null) {
        legs.add(new Leg(key.getBytes(StandardCharsets.UTF_8), 0, false));
      } else if (leg.group("index") != null) {
        legs.add(new Leg(null, Long.parseLong(leg.group("index")), false));
      } else {
        legs.add(
            new Leg(
                null, Long.parseLong(Objects.requireNonNullElse(leg.group("back"), "0")), true));
      }
    }
    return legs;
  }

  private static String unquote(String quoted) {
    try (JsonParser parser = JSON.createParser(quoted)) {
      return parser.nextTextValue();
    } catch (IOException invalid) {
      throw malformed();
    }
  }

  private static UnreadableValue malformed() {
    return new UnreadableValue("a partial JSON update has a path of an unknown form");
  }
}
