package dev.laketail.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.laketail.core.LaketailException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Takes a URL apart as libpq does. No message repeats any of it, because a stray character can put
 * a piece of the password anywhere.
 */
final class PostgresUrl {
  private static final Pattern SCHEME =
      Pattern.compile("(?:postgres|postgresql|jdbc:postgresql)://", Pattern.CASE_INSENSITIVE);
  private static final Pattern PARTS =
      Pattern.compile(
          "(?:(?<user>[^/:?]*)(?::(?<password>[^/]*))?@)?(?<hosts>[^/?@]*)"
              + "(?:/(?<dbname>[^?@]*))?(?:\\?(?<query>.*))?",
          Pattern.DOTALL);
  private static final Pattern HOST =
      Pattern.compile("(?:\\[(?<ipv6>[^\\]]+)]|(?<name>[^:\\[\\]]*))(?::(?<port>[0-9]*))?");

  private PostgresUrl() {}

  static boolean accepts(String url) {
    return SCHEME.matcher(url).lookingAt();
  }

  /** Returns the parameters that the URL gives, with its fixed parts under libpq's names. */
  static Map<String, String> parse(String url) {
    Matcher scheme = SCHEME.matcher(url);
    if (!scheme.lookingAt()) {
      throw malformed("does not start with postgres://");
    }
    Matcher parts = PARTS.matcher(url.substring(scheme.end()));
    if (!parts.matches()
        || (parts.group("password") != null
            && url.lastIndexOf('@') > scheme.end() + parts.end("password"))) {
      throw malformed("has an @ after its host");
    }
    Map<String, String> parameters = new LinkedHashMap<>();
    for (String name : List.of("user", "password", "dbname")) {
      if (parts.group(name) != null) {
        parameters.put(name, decode(parts.group(name)));
      }
    }
    addHosts(parts.group("hosts"), parameters);
    if (parts.group("query") != null && !parts.group("query").isEmpty()) {
      addQuery(parts.group("query"), parameters);
    }
    parameters.values().removeIf(String::isEmpty);
    return parameters;
  }

  static LaketailException malformed(String fault) {
    return new LaketailException(
        LaketailException.Kind.SETUP,
        "The source URL "
            + fault
            + ". Write it as postgres://user:password@host:5432/database, and percent-encode"
            + " special characters in the password (@ is %40, / is %2F, ? is %3F, % is %25).");
  }

  private static void addHosts(String authority, Map<String, String> parameters) {
    List<String> hosts = new ArrayList<>();
    List<String> ports = new ArrayList<>();
    for (String address : authority.split(",", -1)) {
      Matcher host = HOST.matcher(address);
      if (!host.matches()) {
        throw malformed("has a host or port that cannot be read");
      }
      hosts.add(decode(host.group(host.group("ipv6") != null ? "ipv6" : "name")));
      ports.add(host.group("port") == null ? "" : host.group("port"));
    }
    parameters.put("host", String.join(",", hosts));
    parameters.put("port", String.join("", ports).isEmpty() ? "" : String.join(",", ports));
  }

  private static void addQuery(String query, Map<String, String> parameters) {
    for (String pair : query.split("&", -1)) {
      int equals = pair.indexOf('=');
      if (equals <= 0) {
        throw malformed("has a parameter that is not name=value");
      }
      parameters.put(decode(pair.substring(0, equals)), decode(pair.substring(equals + 1)));
    }
  }

  private static String decode(String text) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException quotesTheText) {
      throw malformed("has a % that two hex digits do not follow");
    }
  }
}
