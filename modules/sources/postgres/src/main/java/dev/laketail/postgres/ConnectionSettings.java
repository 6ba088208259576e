package dev.laketail.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.laketail.core.LaketailException;
import dev.laketail.core.source.UrlSyntax;
import dev.laketail.core.source.UrlSyntax.Address;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.postgresql.PGProperty;
import org.postgresql.ssl.DefaultJavaSSLFactory;

/** Where and how to connect: the properties, then the URL, then libpq's environment variables. */
final class ConnectionSettings {
  static final UrlSyntax URL =
      new UrlSyntax(
          "postgres|postgresql|jdbc:postgresql", "postgres://user:password@host:5432/database");

  private static final Map<String, String> VARIABLES =
      Map.ofEntries(
          Map.entry("PGHOST", "host"),
          Map.entry("PGPORT", "port"),
          Map.entry("PGDATABASE", "dbname"),
          Map.entry("PGUSER", "user"),
          Map.entry("PGPASSWORD", "password"),
          Map.entry("PGPASSFILE", "passfile"),
          Map.entry("PGOPTIONS", "options"),
          Map.entry("PGAPPNAME", "application_name"),
          Map.entry("PGCONNECT_TIMEOUT", "connect_timeout"),
          Map.entry("PGCHANNELBINDING", "channel_binding"),
          Map.entry("PGREQUIREAUTH", "require_auth"),
          Map.entry("PGSSLMODE", "sslmode"),
          Map.entry("PGSSLNEGOTIATION", "sslnegotiation"),
          Map.entry("PGSSLROOTCERT", "sslrootcert"),
          Map.entry("PGSSLCERT", "sslcert"),
          Map.entry("PGSSLKEY", "sslkey"));
  private static final Map<String, String> DRIVER_NAMES =
      Map.of(
          "application_name", "ApplicationName",
          "connect_timeout", "connectTimeout",
          "channel_binding", "channelBinding",
          "require_auth", "requireAuth",
          "sslnegotiation", "sslNegotiation",
          "gssencmode", "gssEncMode",
          "krbsrvname", "kerberosServerName");

  /** libpq's parameters that the driver lacks and that laketail decides for itself. */
  private static final Set<String> DECIDED =
      Set.of(
          "client_encoding",
          "fallback_application_name",
          "keepalives",
          "keepalives_count",
          "keepalives_idle",
          "keepalives_interval",
          "replication",
          "target_session_attrs",
          "tcp_user_timeout");

  private static final Set<String> ADDRESS = Set.of("host", "port", "dbname", "passfile");
  private static final Set<String> SSL_MODES =
      Set.of("disable", "allow", "prefer", "require", "verify-ca", "verify-full");

  private final Map<String, String> parameters = new HashMap<>();
  private final List<Address> servers = new ArrayList<>();
  private final String user;
  private final String database;
  private final Path passwordFile;

  ConnectionSettings(String url, Map<String, String> properties, Map<String, String> environment) {
    VARIABLES.forEach(
        (variable, name) -> {
          if (!environment.getOrDefault(variable, "").isEmpty()) {
            put(name, environment.getOrDefault(variable, ""));
          }
        });
    for (Map.Entry<String, String> given : URL.parse(url).entrySet()) {
      if (!isKnown(given.getKey())) {
        throw URL.unknownParameter(url, given.getKey());
      }
      put(given.getKey(), given.getValue());
    }
    properties.forEach(this::put);
    user = parameters.computeIfAbsent("user", unused -> System.getProperty("user.name"));
    database = parameters.getOrDefault("dbname", user);
    String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
    passwordFile = Path.of(parameters.getOrDefault("passfile", home + "/.pgpass"));
    readServers();
    settleEncryption();
  }

  String user() {
    return user;
  }

  String database() {
    return database;
  }

  String address() {
    return String.join(",", servers.stream().map(Address::toString).toList());
  }

  String jdbcUrl() {
    return "jdbc:postgresql://" + address() + "/" + URLEncoder.encode(database, UTF_8);
  }

  /** Reads the password file each time, so that a rotated password needs no restart. */
  Properties driverProperties() {
    Properties driver = new Properties();
    PGProperty.APPLICATION_NAME.set(driver, "laketail");
    PGProperty.ASSUME_MIN_SERVER_VERSION.set(driver, "9.4");
    PGProperty.LOG_SERVER_ERROR_DETAIL.set(driver, false);
    PGProperty.SOCKET_TIMEOUT.set(driver, 120);
    PGProperty.TCP_KEEP_ALIVE.set(driver, true);
    if (servers.size() > 1) {
      PGProperty.TARGET_SERVER_TYPE.set(driver, "primary");
    }
    driver.putAll(parameters);
    driver.keySet().removeAll(ADDRESS);
    driver.keySet().removeAll(DECIDED);
    for (Address server : servers) {
      driver.computeIfAbsent(
          "password",
          unused ->
              PasswordFile.find(
                  passwordFile,
                  List.of(server.host(), Integer.toString(server.port()), database, user)));
    }
    return driver;
  }

  private void put(String name, String value) {
    parameters.put(DRIVER_NAMES.getOrDefault(name, name), value);
  }

  private static boolean isKnown(String name) {
    return ADDRESS.contains(name)
        || DECIDED.contains(name)
        || DRIVER_NAMES.containsKey(name)
        || (PGProperty.forName(name) != null && !name.equals("service"));
  }

  private void readServers() {
    String[] hosts = parameters.getOrDefault("host", "").split(",", -1);
    String[] ports = parameters.getOrDefault("port", "").split(",", -1);
    if (ports.length != 1 && ports.length != hosts.length) {
      throw URL.malformed("has more or fewer ports than hosts");
    }
    for (int i = 0; i < hosts.length; i++) {
      servers.add(URL.address(hosts[i], ports[ports.length == 1 ? 0 : i], 5432));
    }
  }

  private void settleEncryption() {
    if (parameters.remove("sslrootcert", "system")) {
      parameters.putIfAbsent("sslfactory", DefaultJavaSSLFactory.class.getName());
      parameters.put("sslmode", "verify-full");
    }
    if (parameters.containsKey("sslrootcert")) {
      parameters.replace("sslmode", "require", "verify-ca"); // As libpq does.
    }
    if (!SSL_MODES.contains(parameters.getOrDefault("sslmode", "prefer"))) {
      throw refusal(
          "The source's sslmode is not known. Use disable, allow, prefer, require, verify-ca or"
              + " verify-full.");
    }
    // Wire reads the socket itself, below the driver's GSSAPI encryption.
    if ("require".equals(parameters.put("gssEncMode", "disable"))) {
      throw refusal("laketail cannot encrypt with GSSAPI. Use sslmode instead of gssencmode.");
    }
  }

  private static LaketailException refusal(String message) {
    return new LaketailException(LaketailException.Kind.SETUP, message);
  }
}
