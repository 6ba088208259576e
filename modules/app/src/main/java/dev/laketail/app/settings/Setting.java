package dev.laketail.app.settings;

import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * One place in a settings file, set or not. The caller decides its type, so a column named 007
 * stays as typed. No message repeats a value, since any of them may be a misplaced secret.
 *
 * @param name the keys that lead here, such as {@code source.url}; empty for the whole file
 */
record Setting(
    String file, Map<String, String> environment, String name, int line, @Nullable Node node) {

  private static final Pattern VARIABLE = Pattern.compile("\\$\\$\\{|\\$\\{(?:(\\w+)})?");
  private static final Pattern DURATION = Pattern.compile("(\\d{1,9}) ?(ms|s|m|h|d)");
  private static final Pattern PLAIN_KEY = Pattern.compile("(?U)[\\w .-]{1,64}");

  boolean isSet() {
    return node != null && !node.getTag().equals(Tag.NULL);
  }

  boolean isScalar() {
    return node instanceof ScalarNode;
  }

  boolean lacksVariable() {
    return isSet()
        && VARIABLE
            .matcher(template())
            .results()
            .anyMatch(at -> at.group(1) != null && !environment.containsKey(at.group(1)));
  }

  boolean isOff() {
    return textOr("").matches("(?i)false|no|off|never");
  }

  /** Returns this section after checking that it has no other keys. */
  Setting allowing(String... known) {
    entries()
        .forEach(
            (key, entry) -> {
              if (!List.of(known).contains(key)) {
                throw entry.unknown(key, List.of(known));
              }
            });
    return this;
  }

  Setting get(String key) {
    return entries().getOrDefault(key, child(key, line, null));
  }

  Map<String, Setting> entries() {
    Map<String, Setting> entries = new LinkedHashMap<>();
    if (!isSet()) {
      return entries;
    }
    if (!(node instanceof MappingNode mapping)) {
      throw invalid("must hold entries of the form \"key: value\", with a space after the colon.");
    }
    for (NodeTuple tuple : mapping.getValue()) {
      if (!(tuple.getKeyNode() instanceof ScalarNode key)) {
        throw invalid("has a key that is not text. Put a value with ${...} in quotes.");
      }
      Setting entry = child(key.getValue(), lineOf(key), tuple.getValueNode());
      Setting first = entries.put(key.getValue(), entry);
      if (first != null) {
        throw entry.invalid("is already set on line " + first.line + ". Keep one of the two.");
      }
    }
    return entries;
  }

  Map<String, String> properties() {
    Map<String, String> properties = new LinkedHashMap<>();
    entries().forEach((key, entry) -> properties.put(key, entry.typed((at, value) -> value)));
    return properties;
  }

  String text() {
    return text((at, value) -> value);
  }

  /** Returns the text with each variable replaced by what {@code escape} makes of its value. */
  String text(BiFunction<MatchResult, String, String> escape) {
    String text = typed(escape);
    if (text.isEmpty()) {
      throw invalid("is empty. Give it a value.");
    }
    return text;
  }

  /** Returns the text before variables are replaced. */
  String template() {
    if (!(node instanceof ScalarNode scalar)) {
      throw invalid("must be a single value, not a list or a section.");
    }
    if (scalar.getTag().getValue().startsWith("!") && !scalar.getTag().equals(Tag.ENV_TAG)) {
      throw invalid("starts with \"!\", which YAML takes for a tag. Put the value in quotes.");
    }
    return scalar.getValue();
  }

  @Nullable String textOrNull() {
    return isSet() ? text() : null;
  }

  String textOr(String fallback) {
    return isSet() ? text() : fallback;
  }

  String oneOf(String fallback, String... others) {
    String value = textOr(fallback).toLowerCase(Locale.ROOT);
    if (!value.equals(fallback) && !List.of(others).contains(value)) {
      throw invalid("must be " + fallback + " or " + String.join(" or ", others) + ".");
    }
    return value;
  }

  List<String> names() {
    if (node instanceof SequenceNode list) {
      return list.getValue().stream()
          .map(item -> new Setting(file, environment, name, lineOf(item), item).text())
          .toList();
    }
    if (!isSet()) {
      return List.of();
    }
    if (!isScalar() || text().contains(",")) {
      throw invalid("must be a list, such as [a, b].");
    }
    return List.of(text());
  }

  /** Returns a list that stands for everything when it is left out, and so must not be empty. */
  List<String> allowList() {
    List<String> names = names();
    if (node != null && names.isEmpty()) {
      throw invalid("is empty. Name at least one, or leave the setting out to take all.");
    }
    return names;
  }

  boolean flagOr(boolean fallback) {
    return switch (textOr(String.valueOf(fallback)).toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw invalid("must be true or false.");
    };
  }

  int positiveOr(int fallback) {
    if (!isSet()) {
      return fallback;
    }
    String digits = text().replace("_", "");
    if (!digits.matches("0*[1-9]\\d{0,8}")) {
      throw invalid("must be a whole number from 1 to 999999999.");
    }
    return Integer.parseInt(digits);
  }

  Duration durationOr(Duration fallback) {
    return isSet() ? duration("500ms, 5s, 2m or 24h") : fallback;
  }

  Duration duration(String examples) {
    Matcher parts = DURATION.matcher(text());
    if (!parts.matches()) {
      throw invalid("must be a whole number with a unit, such as " + examples + ".");
    }
    ChronoUnit unit =
        switch (parts.group(2)) {
          case "ms" -> ChronoUnit.MILLIS;
          case "s" -> ChronoUnit.SECONDS;
          case "m" -> ChronoUnit.MINUTES;
          case "h" -> ChronoUnit.HOURS;
          default -> ChronoUnit.DAYS;
        };
    return Duration.of(Long.parseLong(parts.group(1)), unit);
  }

  LaketailException invalid(String predicate) {
    return error((name.isEmpty() ? "The file" : name) + " " + predicate);
  }

  @Override
  public String toString() {
    return name;
  }

  private String typed(BiFunction<MatchResult, String, String> escape) {
    return VARIABLE
        .matcher(template())
        .replaceAll(
            at ->
                Matcher.quoteReplacement(
                    at.group().equals("$${") ? "${" : escape.apply(at, variable(at.group(1)))));
  }

  private String variable(@Nullable String variable) {
    if (variable == null) {
      throw invalid("has a \"${\" that starts no variable. Write ${NAME}, or $${ for the text.");
    }
    String value = environment.get(variable);
    if (value == null) {
      throw invalid(
          "needs the environment variable %s, which is not set. Export it and try again."
              .formatted(variable));
    }
    return value;
  }

  private LaketailException unknown(String key, List<String> known) {
    String lower = key.toLowerCase(Locale.ROOT);
    String nearest =
        known.stream()
            .min(
                Comparator.comparing((String other) -> !lower.contains(other) || other.length() < 3)
                    .thenComparing(
                        other -> LevenshteinDistance.getDefaultInstance().apply(lower, other)))
            .orElseThrow();
    return invalid(
        "is not a setting. Did you mean %s? The keys here are %s."
            .formatted(nearest, String.join(", ", known)));
  }

  private LaketailException error(String sentence) {
    return new LaketailException(Kind.SETUP, "%s, line %d: %s".formatted(file, line, sentence));
  }

  private Setting child(String key, int keyLine, @Nullable Node value) {
    // Without a space after its colon, a value becomes part of the key.
    String shown = PLAIN_KEY.matcher(key).matches() ? key : "<key>";
    return new Setting(
        file, environment, name.isEmpty() ? shown : name + "." + shown, keyLine, value);
  }

  private static int lineOf(Node node) {
    return node.getStartMark().map(Mark::getLine).orElse(0) + 1;
  }
}
