package dev.laketail.postgres;

import static dev.laketail.testkit.Refusals.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.LaketailException;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionSettingsTest {
  private static final Map<String, String> ENVIRONMENT =
      Map.of("PGHOST", "env", "PGPORT", "6", "PGUSER", "me", "PGPASSWORD", "from-env");

  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      textBlock =
          """
          postgres://app:pw@db:7/shop postgres://app@db:7/shop pw
          postgresql:// postgres://me@env:6/me from-env
          postgres://app@[::1]/a%20b+c 'postgres://app@[::1]:6/a b+c' from-env
          postgres://app:p@s#s?+%2F@db/shop postgres://app@db:6/shop p@s#s?+/
          postgres://a:1,b/shop postgres://me@a:1,b:5432/shop from-env
          postgres:///shop?host=db&port=8&user=u@corp postgres://u@corp@db:8/shop from-env
          jdbc:postgresql://db/shop?user=app&password=a@b&ssl=true postgres://app@db:6/shop a@b
          """)
  void theUrlComesBeforeTheEnvironment(String url, String described, String password) {
    assertThat(PostgresSource.accepts(url)).isTrue();
    assertThat(PostgresSource.open(url, Map.of(), null, ENVIRONMENT).describe())
        .isEqualTo(described);
    assertThat(new ConnectionSettings(url, Map.of(), ENVIRONMENT).driverProperties())
        .containsEntry("password", password);
  }

  @Test
  void libpqsParametersReachTheDriverAndPropertiesWin() {
    String url =
        "postgres://db/shop?application_name=x&connect_timeout=3&options=-c%20a%3Db"
            + "&sslmode=require&sslrootcert=ca.pem&keepalives=1";

    assertThat(
            new ConnectionSettings(url, Map.of("connectTimeout", "4"), ENVIRONMENT)
                .driverProperties())
        .containsEntry("ApplicationName", "x")
        .containsEntry("connectTimeout", "4")
        .containsEntry("options", "-c a=b")
        .containsEntry("sslmode", "verify-ca");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mysql://app:secret@db/shop",
        "postgres://app:sec/ret@db/shop",
        "postgres://app:12/secret@db/shop",
        "postgres://app:12/x?secret=1@db/shop",
        "postgres://app:secret%zz@db/shop",
        "postgres://app:secret/shop",
        "postgres://app:secret@db:99999/shop",
        "postgres://app:secret@[::1/shop",
        "postgres://db/shop?password=a&secret=b",
        "postgres://app:secret@db/shop?sslmode=yes",
        "postgres://app:secret@%2Ftmp/shop"
      })
  void aBadUrlIsRefusedWithoutItsPassword(String url) {
    assertThat(assertFails(() -> Sources.open(url, null), "SETUP", "source"))
        .doesNotContain("secret", "sec/");
  }

  @Test
  void aMistypedParameterIsNamed() {
    assertFails(
        () -> Sources.open("postgres://a:b@db/shop?sslmod=require", null), "SETUP", "sslmod.");
  }

  @Test
  void anyPasswordWorksEncodedAndNeverShowsUnencoded() {
    String[] pieces = {"@", "/", "?", "#", ":", "%", "&", "=", ",", "[", "]", "QZ", "QZ", "71"};
    Random random = new Random(1);
    for (int i = 0; i < 20_000; i++) {
      String password =
          String.join("", random.ints(6, 0, pieces.length).mapToObj(n -> pieces[n]).toList());
      String encoded = "postgres://app:" + URLEncoder.encode(password, UTF_8) + "@db/shop";
      assertThat(ConnectionSettings.URL.parse(encoded)).containsEntry("password", password);
      String shown;
      try {
        shown = Sources.open("postgres://app:" + password + "@db/shop", null).describe();
      } catch (LaketailException e) {
        shown = e.getMessage();
      }
      assertThat(shown).as(password).doesNotContain("QZ", "71");
    }
  }

  @Test
  void thePasswordFileGivesItsFirstMatchingLine(@TempDir Path home) throws IOException {
    Files.writeString(
        home.resolve(".pgpass"),
        """
        # db:5432:shop:app:commented
        db:5432:shop:other:no
        db:*:sh\\:op:app:a\\:b\\\\c
        *:*:*:*:later
        """);

    assertThat(
            new ConnectionSettings(
                    "postgres://app@db/sh:op", Map.of(), Map.of("HOME", home.toString()))
                .driverProperties())
        .containsEntry("password", "a:b\\c");
  }
}
