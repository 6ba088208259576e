package dev.laketail.core.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.laketail.core.LaketailException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Takes the URL of a database apart. No message repeats any of it, because a stray character can
 * put a piece of the password anywhere.
 */
public final class UrlSyntax {
  private static final Pattern PARTS =
      Pattern.compile(
          "(?:(?<user>[^/:?]*)(?::(?<password>[^/]*))?@)?(?<hosts>[^/?@]*)"
              + "(?:/(?<dbname>[^?@]*))?(?:\\?(?<query>.*))?",
          Pattern.DOTALL);
  private static final Pattern HOST =
      Pattern.compile("(?:\\[(?<ipv6>[^\\]]+)]|(?<name>[^:\\[\\]]*))(?::(?<port>[0-9]*))?");

  /** Where a server listens. */
  public record Address(String host, int port) {
    @Override
    public String toString() {
      return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
  }

  private final Pattern schemes;
  private final String example;

  /**
   * Describes one database's URLs.
   *
   * @param schemes a regular expression for what may precede {@code ://}
   * @param example the URL that messages show
   */
  public UrlSyntax(String schemes, String example) {
    this.schemes = Pattern.compile("(?:" + schemes + ")://", Pattern.CASE_INSENSITIVE);
    this.example = example;
  }

  public boolean accepts(String url) {
    return schemes.matcher(url).lookingAt();
  }

  /**
   * Returns the parameters that the URL gives, with its fixed parts as user, password, host, port
   * and dbname. Several hosts or ports are joined by commas.
   */
  public Map<String, String> parse(String url) {
    Matcher scheme = schemes.matcher(url);
    if (!scheme.lookingAt()) {
      throw malformed("does not start with " + example.substring(0, example.indexOf("//") + 2));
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

  public LaketailException malformed(String fault) {
    return new LaketailException(
        LaketailException.Kind.SETUP,
        "The source URL "
            + fault
            + ". Write it as "
            + example
            + ", and percent-encode"
            + " special characters in the password (@ is %40, / is %2F, ? is %3F, % is %25).");
  }

  /** Refuses a parameter of the URL, by name unless the name may be a piece of the password. */
  public LaketailException unknownParameter(String url, String name) {
    boolean mayBePassword =
        url.toLowerCase(Locale.ROOT).contains("password=")
            || url.indexOf('?') < url.lastIndexOf('@');
    return malformed("has an unknown parameter" + (mayBePassword ? "" : ", " + name));
  }

  /** Checks one of the hosts and its port, either of which may be empty. */
  public Address address(String host, String port, int defaultPort) {
    if (!port.isEmpty() && !(port.matches("[1-9][0-9]{0,4}") && Integer.parseInt(port) < 65536)) {
      throw malformed("has a port that is not a number from 1 to 65535");
    }
    if (host.startsWith("/")) {
      throw new LaketailException(
          LaketailException.Kind.SETUP,
          "The source's host is the path of a Unix socket, and laketail connects only by TCP."
              + " Give a host name, such as localhost.");
    }
    if (!host.matches("[\\p{L}\\p{N}_.:%-]*")) {
      throw malformed("has a host that cannot be read");
    }
    return new Address(
        host.isEmpty() ? "localhost" : host, port.isEmpty() ? defaultPort : Integer.parseInt(port));
  }

  private void addHosts(String authority, Map<String, String> parameters) {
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

  private void addQuery(String query, Map<String, String> parameters) {
    for (String pair : query.split("&", -1)) {
      int equals = pair.indexOf('=');
      if (equals <= 0) {
        throw malformed("has a parameter that is not name=value");
      }
      parameters.put(decode(pair.substring(0, equals)), decode(pair.substring(equals + 1)));
    }
  }

  private String decode(String text) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException quotesTheText) {
      throw malformed("has a % that two hex digits do not follow");
    }
  }
}
