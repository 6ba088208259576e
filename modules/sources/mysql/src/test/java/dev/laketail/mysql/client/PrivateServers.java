package dev.laketail.mysql.client;

import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.MySqlVersion;
import dev.laketail.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Servers whose settings these tests may change, with a certificate for 127.0.0.1 alone. */
final class PrivateServers {
  private static final Map<MySqlVersion, MySqlServer> SERVERS = new EnumMap<>(MySqlVersion.class);
  private static final String STORE_PASSWORD = "store-password";
  private static final int PKCS8_PREFIX_BYTES = 26;
  private static Path folder;

  private PrivateServers() {}

  static MySqlServer of(MySqlVersion version) throws Exception {
    if (folder == null) {
      folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "certificates");
      Files.writeString(file("authorities.pem"), certify("server") + certify("client"));
    }
    return SERVERS.computeIfAbsent(
        version,
        unused ->
            MySqlServer.start(
                version,
                "ssl_cert=" + file("server.pem"),
                "ssl_key=" + file("server.key"),
                "ssl_ca=" + file("authorities.pem"),
                "loose_mysql_native_password=ON",
                "binlog_ignore_db=scratch",
                "binlog_ignore_db=odd name"));
  }

  /** Returns server or client, with .pem for the certificate or .key or .pkcs1 for the key. */
  static Path file(String name) {
    return folder.resolve(name);
  }

  private static String certify(String name) throws Exception {
    Path store = file(name + ".p12");
    List<String> command =
        new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/keytool"));
    String options =
        "-genkeypair -keyalg RSA -alias key -ext san=ip:127.0.0.1 -ext bc:c -dname CN=%s -storepass %s -keystore";
    command.addAll(List.of(options.formatted(name, STORE_PASSWORD).split(" ")));
    command.add(store.toString());
    Programs.run(new ProcessBuilder(command));
    KeyStore keys = KeyStore.getInstance(store.toFile(), STORE_PASSWORD.toCharArray());
    byte[] key = keys.getKey("key", STORE_PASSWORD.toCharArray()).getEncoded();
    write(name + ".key", "PRIVATE KEY", key);
    write(
        name + ".pkcs1",
        "RSA PRIVATE KEY",
        Arrays.copyOfRange(key, PKCS8_PREFIX_BYTES, key.length));
    return write(name + ".pem", "CERTIFICATE", keys.getCertificate("key").getEncoded());
  }

  private static String write(String name, String label, byte[] der) throws IOException {
    String text = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    String pem = "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n".formatted(label, text);
    Files.writeString(file(name), pem);
    return pem;
  }
}
