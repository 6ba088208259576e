package dev.laketail.mysql.client;

import dev.laketail.core.LaketailException;
import dev.laketail.core.source.UrlSyntax;
import dev.laketail.core.source.UrlSyntax.Address;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where and how to connect: the properties, then the URL, then MYSQL_PWD. */
public final class ConnectionSettings {
  private static final UrlSyntax URL =
      new UrlSyntax("(?:jdbc:)?(?:mysql|mariadb)", "mysql://user:password@host:3306/database");

  // Names are compared in lower case and without - and _.
  private static final Set<String> USED =
      Set.of(
          "user",
          "password",
          "host",
          "port",
          "dbname",
          "sslmode",
          "sslca",
          "sslcert",
          "sslkey",
          "ssl",
          "verifyservercertificate");
  private static final Map<String, String> ALIASES =
      Map.of(
          "username", "user",
          "database", "dbname",
          "sslrootcert", "sslca",
          "serversslcert", "sslca",
          "usessl", "ssl",
          "tls", "ssl");

  /** Parameters of drivers about things that laketail decides for itself. */
  private static final Set<String> DECIDED =
      Set.of(
          "allowmultiqueries",
          "allowpublickeyretrieval",
          "autoreconnect",
          "cacheprepstmts",
          "characterencoding",
          "charactersetresults",
          "charset",
          "collation",
          "connectioncollation",
          "connectionlimit",
          "connectiontimezone",
          "connecttimeout",
          "createdatabaseifnotexist",
          "defaultfetchsize",
          "enabledtlsprotocols",
          "encoding",
          "loc",
          "parsetime",
          "permitmysqlscheme",
          "prepstmtcachesize",
          "prepstmtcachesqllimit",
          "reconnect",
          "rewritebatchedstatements",
          "servertimezone",
          "sockettimeout",
          "tcpkeepalive",
          "timeout",
          "timezone",
          "tinyint1isbit",
          "usecompression",
          "usecursorfetch",
          "usejdbccomplianttimezoneshift",
          "uselegacydatetimecode",
          "useserverprepstmts",
          "useunicode",
          "yearisdatetype",
          "zerodatetimebehavior");

  private final Map<String, String> parameters = new HashMap<>();
  private final Address address;
  private final String user;
  private final Tls tls;

  public ConnectionSettings(
      String url, Map<String, String> properties, Map<String, String> environment) {
    parameters.put("password", environment.getOrDefault("MYSQL_PWD", ""));
    for (Map.Entry<String, String> given : URL.parse(url).entrySet()) {
      if (!put(given.getKey(), given.getValue())) {
        throw URL.unknownParameter(url, given.getKey());
      }
    }
    for (Map.Entry<String, String> given : properties.entrySet()) {
      if (!put(given.getKey(), given.getValue())) {
        throw refusal(
            "source.properties has the unknown name %s. For MySQL, use user, password, ssl-mode, ssl-ca, ssl-cert or ssl-key."
                .formatted(given.getKey()));
      }
    }
    parameters.values().removeIf(String::isEmpty);
    String host = parameters.getOrDefault("host", "");
    if (host.contains(",")) {
      throw refusal(
          "The source URL names several hosts, and each server has a binlog of its own. Name one.");
    }
    address = URL.address(host, parameters.getOrDefault("port", ""), 3306);
    user = parameters.getOrDefault("user", System.getProperty("user.name"));
    tls =
        new Tls(
            sslMode(),
            parameters.get("sslca"),
            parameters.get("sslcert"),
            parameters.get("sslkey"));
  }

  public static boolean accepts(String url) {
    return URL.accepts(url);
  }

  /** Returns the URL without its password and parameters. */
  public String describe() {
    return "mysql://" + user + "@" + address + (database() == null ? "" : "/" + database());
  }

  public @Nullable String database() {
    return parameters.get("dbname");
  }

  public String user() {
    return user;
  }

  String password() {
    return parameters.getOrDefault("password", "");
  }

  Address address() {
    return address;
  }

  Tls tls() {
    return tls;
  }

  /** Returns whether the name is known. */
  private boolean put(String spelling, String value) {
    String name = ALIASES.getOrDefault(plain(spelling), plain(spelling));
    if (name.equals("password") && !spelling.equalsIgnoreCase(name)) {
      return false; // Whoever hides a URL's password knows it by this spelling alone.
    }
    if (name.equals("requiressl")) {
      if (Boolean.parseBoolean(value)) {
        parameters.put("ssl", "true");
      }
      return true;
    }
    // In Go's driver, the only one with this name, true also verifies the host.
    parameters.put(
        name, spelling.equals("tls") && value.equals("true") ? "verify_identity" : value);
    return USED.contains(name) || DECIDED.contains(name);
  }

  private Tls.Mode sslMode() {
    String given = parameters.getOrDefault("sslmode", parameters.getOrDefault("ssl", "preferred"));
    Tls.Mode mode =
        switch (plain(given)) {
          case "disabled", "disable", "false", "0" -> Tls.Mode.DISABLED;
          case "preferred", "prefer" -> Tls.Mode.PREFERRED;
          case "required", "require", "trust", "skipverify", "true", "1" -> Tls.Mode.REQUIRED;
          case "verifyca" -> Tls.Mode.VERIFY_CA;
          case "verifyidentity", "verifyfull" -> Tls.Mode.VERIFY_IDENTITY;
          default ->
              throw refusal(
                  "The source's ssl-mode is not known. Use disabled, preferred, required, verify_ca or verify_identity.");
        };
    // Whoever names an authority expects the certificate to be checked against it.
    boolean verify =
        parameters.containsKey("sslca")
            || Boolean.parseBoolean(parameters.get("verifyservercertificate"));
    return verify && (mode == Tls.Mode.PREFERRED || mode == Tls.Mode.REQUIRED)
        ? Tls.Mode.VERIFY_CA
        : mode;
  }

  private static String plain(String spelling) {
    return spelling.toLowerCase(Locale.ROOT).replaceAll("[-_]", "");
  }

  private static LaketailException refusal(String message) {
    return new LaketailException(LaketailException.Kind.SETUP, message);
  }
}
