package dev.laketail.app.sql;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;

/**
 * A column of a result. DuckDB turns each value into text itself, since the JDBC types bend early
 * dates and drop infinities.
 */
record ResultColumn(String name, Kind kind) {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .build())
          .build();

  enum Kind {
    INTEGER,
    DECIMAL,
    FLOAT,
    BOOLEAN,
    /** Lists, structs and maps, written as JSON in every format. */
    NESTED,
    TEXT
  }

  static ResultColumn of(String name, String type) {
    if (type.matches("(?s).*]|(STRUCT|MAP|TUPLE)\\(.*|JSON")) {
      return new ResultColumn(name, Kind.NESTED);
    }
    if (type.matches("U?(INTEGER|(TINY|SMALL|BIG|HUGE)INT)|BIGNUM")) {
      return new ResultColumn(name, Kind.INTEGER);
    }
    return new ResultColumn(
        name,
        switch (type.replaceFirst("\\(.*", "")) {
          case "DECIMAL" -> Kind.DECIMAL;
          case "FLOAT", "DOUBLE" -> Kind.FLOAT;
          case "BOOLEAN" -> Kind.BOOLEAN;
          default -> Kind.TEXT;
        });
  }

  boolean isNumeric() {
    return kind == Kind.INTEGER || kind == Kind.DECIMAL || kind == Kind.FLOAT;
  }

  /** Returns the expression that gives the text of the column at this position, counted from 1. */
  String asText(int position) {
    return (kind == Kind.NESTED ? "to_json(#" + position + ")" : "#" + position) + "::VARCHAR";
  }

  /** Mends the spellings that JSON and most CSV readers do not take: .5, inf and a bare NaN. */
  String standardize(String text) throws IOException {
    return switch (kind) {
      case DECIMAL -> new BigDecimal(text).toPlainString();
      case FLOAT -> text.endsWith("nan") ? "NaN" : text.replace("inf", "Infinity");
      case NESTED ->
          text.contains("NaN") || text.contains("Infinity") ? quoteNonNumbers(text) : text;
      default -> text;
    };
  }

  /** Says whether a standardized value is JSON as it stands. */
  boolean isJson(String text) {
    return kind == Kind.FLOAT
        ? Character.isDigit(text.charAt(text.length() - 1))
        : kind != Kind.TEXT;
  }

  private static String quoteNonNumbers(String json) throws IOException {
    StringWriter result = new StringWriter();
    try (JsonParser in = JSON.createParser(json);
        JsonGenerator out = JSON.createGenerator(result)) {
      while (in.nextToken() != null) {
        if (!in.currentToken().isNumeric()) {
          out.copyCurrentEvent(in);
        } else if (Character.isLetter(in.getText().charAt(in.getTextLength() - 1))) {
          out.writeString(in.getText());
        } else {
          out.writeNumber(in.getText());
        }
      }
    }
    return result.toString();
  }
}
