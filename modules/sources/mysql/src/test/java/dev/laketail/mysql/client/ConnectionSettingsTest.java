package dev.laketail.mysql.client;

import static dev.laketail.mysql.client.Refusals.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectionSettingsTest {
  @ParameterizedTest
  @CsvSource({
    "mysql://app:s3cret@db/shop, mysql://app@db:3306/shop",
    "MariaDB://app@[::1]:3307, mysql://app@[::1]:3307",
    "jdbc:mysql://db/a%2Fb?user=app&password=s3cret&serverTimezone=UTC, mysql://app@db:3306/a/b",
    "jdbc:mariadb://app@/?allowPublicKeyRetrieval=true, mysql://app@localhost:3306"
  })
  void everySchemeIsDescribedWithoutItsPassword(String url, String described) {
    assertThat(ConnectionSettings.accepts(url)).isTrue();
    assertThat(of(url).describe()).isEqualTo(described);
  }

  @Test
  void propertiesOutrankTheUrlAndTheUrlOutranksTheEnvironment() {
    Map<String, String> environment = Map.of("MYSQL_PWD", "third");
    String url = "mysql://app:sec%40ond@db";
    assertThat(new ConnectionSettings(url, Map.of("password", "first"), environment).password())
        .isEqualTo("first");
    assertThat(new ConnectionSettings(url, Map.of(), environment).password()).isEqualTo("sec@ond");
    assertThat(new ConnectionSettings("mysql://app@db", Map.of(), environment).password())
        .isEqualTo("third");
  }

  @ParameterizedTest
  @CsvSource({
    "charset=utf8mb4, PREFERRED",
    "ssl-mode=DISABLED, DISABLED",
    "useSSL=false, DISABLED",
    "useSSL=true, REQUIRED",
    "requireSSL=false, PREFERRED",
    "requireSSL=true, REQUIRED",
    "useSSL=false&sslMode=REQUIRED, REQUIRED",
    "useSSL=true&verifyServerCertificate=true, VERIFY_CA",
    "ssl_mode=verify-ca, VERIFY_CA",
    "ssl-ca=ca.pem, VERIFY_CA",
    "sslmode=require&sslrootcert=ca.pem, VERIFY_CA",
    "sslMode=verify-full, VERIFY_IDENTITY",
    "tls=true, VERIFY_IDENTITY",
    "tls=skip-verify, REQUIRED",
    "ssl-mode=VERIFY_IDENTITY, VERIFY_IDENTITY"
  })
  void theSpellingsOfOtherToolsKeepTheirMeaning(String parameters, Tls.Mode mode) {
    assertThat(of("mysql://app@db/shop?" + parameters).tls().mode()).isEqualTo(mode);
  }

  @ParameterizedTest
  @CsvSource({
    "mysql://app:s3cret@db/shop?sslmod=required, 'unknown parameter, sslmod'",
    "mysql://db/shop?Password=a&s3cret=b, unknown parameter",
    "mysql://db/shop?pass_word=s3cret, unknown parameter",
    "mysql://app:a/s3cret@db/shop, has an @ after its host",
    "mysql://app:s3cret%@db/shop, two hex digits",
    "mysql://app:s3cret@db:99999/shop, 1 to 65535",
    "'mysql://app:s3cret@one,two/shop', several hosts",
    "mysql://app@db/shop?ssl-mode=s3cret, ssl-mode is not known",
    "mysql://app@db/shop?ssl-key=s3cret, only one of ssl-cert and ssl-key"
  })
  void aBadUrlIsRefusedWithoutItsSecret(String url, String cause) {
    assertThat(assertFails(() -> of(url), "SETUP", cause)).doesNotContain("s3cret");
  }

  @Test
  void anUnknownPropertyIsRefusedWithoutItsValue() {
    Executable open =
        () -> new ConnectionSettings("mysql://db", Map.of("pasword", "s3cret"), Map.of());
    assertThat(assertFails(open, "SETUP", "pasword")).doesNotContain("s3cret");
  }

  private static ConnectionSettings of(String url) {
    return new ConnectionSettings(url, Map.of(), Map.of());
  }
}
