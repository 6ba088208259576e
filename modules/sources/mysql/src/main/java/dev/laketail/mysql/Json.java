package dev.laketail.mysql;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.laketail.core.LaketailException;
import java.io.UncheckedIOException;

/** The form of the texts that this source has the lake store. */
public final class Json {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private Json() {}

  public static String write(Object value) {
    try {
      return MAPPER.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static <T> T read(String json, Class<T> type) {
    try {
      return MAPPER.readValue(json, type);
    } catch (JsonProcessingException e) {
      throw new LaketailException(
          LaketailException.Kind.SETUP,
          "This lake was not written from MySQL or MariaDB. Give this source a lake of its own.",
          e);
    }
  }
}
