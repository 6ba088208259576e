package dev.laketail.app.settings;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laketail.core.LaketailException;
import dev.laketail.lake.LakeSettings;
import dev.laketail.pipeline.PipelineSettings;
import dev.laketail.pipeline.TableSettings;
import dev.laketail.pipeline.VerifySchedule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  private static final Map<String, String> ENVIRONMENT =
      Map.of(
          "DB_PASSWORD", "p@ss: #w/o?r%d+${X}\\",
          "HASH_KEY", "k: {y",
          "DATABASE_URL", "postgres://a:b%40@h/db?x=y",
          "HOME", "/home/me");

  @TempDir Path folder;

  @Test
  void everySettingArrivesWithPathsRelativeToItsFile() throws IOException {
    Files.writeString(
        Files.createDirectory(folder.resolve("conf")).resolve("shop.yaml"),
        """
        source:
          url: postgres://app@db/shop
          include: ["public.*"]
          exclude: audit
          max_connections: 3
          max_rows_per_second: 50_000
          properties: {connectTimeout: 5}
          publication: theirs
        lake:
          path: ../data
          catalog: {uri: "jdbc:sqlite:x"}
          namespaces: {bronze: raw}
          delete_format: positions
          delta: false
        state: ~/cache
        commit_interval: 250ms
        schema_changes: apply
        verify_every: 7d
        verify_hours: 22:30-5:00
        hash_key: ${HASH_KEY}
        console: 127.0.0.1:8642
        tables:
          customers:
            as: clients
            key: [email]
            deletes: soft
            exclude: [card]
            hash: [phone]
            partition_by: ["bucket(8, id)"]
            history: {ignore: [updated_at]}
          plain:
        """);
    Settings settings = Settings.load(folder, "conf/shop.yaml", null, ENVIRONMENT);

    assertThat(settings.source(null))
        .isEqualTo(
            new SourceSettings("postgres://app@db/shop", Map.of("connectTimeout", "5"), "theirs"));
    assertThat(settings.pipeline(List.of()))
        .usingRecursiveComparison()
        .isEqualTo(
            new PipelineSettings(
                List.of("public.*"),
                List.of("audit"),
                3,
                50_000,
                new LakeSettings(
                    folder.resolve("data"),
                    Map.of("uri", "jdbc:sqlite:x"),
                    "raw",
                    "silver",
                    "gold"),
                Path.of("/home/me/cache"),
                Duration.ofMillis(250),
                "k: {y",
                Map.of(
                    "customers",
                    new TableSettings(
                        "clients",
                        List.of("email"),
                        true,
                        List.of(),
                        List.of("card"),
                        List.of("phone"),
                        List.of("bucket(8, id)"),
                        true,
                        List.of(),
                        List.of("updated_at")),
                    "plain",
                    TableSettings.DEFAULT),
                true,
                new VerifySchedule(Duration.ofDays(7), LocalTime.of(22, 30), LocalTime.of(5, 0))));
  }

  @Test
  void withoutAFileTheDefaultsApply() {
    assertThat(Settings.load(folder, null, null, Map.of()).pipeline(List.of()))
        .isEqualTo(
            new PipelineSettings(
                List.of(),
                List.of(),
                2,
                0,
                LakeSettings.at(folder.resolve("lake")),
                folder.resolve(".laketail"),
                Duration.ofSeconds(5),
                null,
                Map.of(),
                false,
                VerifySchedule.DAILY));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          verify_hours: 01:00-05:00      | 01:00 | true
          verify_hours: "01:00-05:00"    | 05:00 | false
          verify_hours: 1:00 - 5:00      | 00:59 | false
          verify_hours: 22:00\u201302:00 | 01:59 | true
          verify_hours: 22:00-02:00      | 12:00 | false
          verify_hours: 18:00-24:00      | 23:59 | true
          verify_hours: 18:00-24:00      | 00:00 | false
          verify_hours: 00:00-24:00      | 12:00 | true
          verify_hours:                  | 12:00 | true
          verify_every: never            | 12:00 | false
          verify_every: False            | 12:00 | false
          verify_every: 25h              | 12:00 | false
          """)
  void aDayLaterAVerificationIsDueOnlyWithinItsHours(String yaml, LocalTime now, boolean due)
      throws IOException {
    assertThat(load(yaml).pipeline(List.of()).verify().isDue(Duration.ofDays(1), now))
        .isEqualTo(due);
  }

  @Test
  void theCommandLineReplacesOnlyWhatItNames() throws IOException {
    load("source: {url: '${UNSET}', include: [a], exclude: [b]}\nlake: {path: x}");
    Settings settings = Settings.load(folder, null, "other", Map.of());

    assertThat(settings.source("postgres://h/db").url()).isEqualTo("postgres://h/db");
    assertThat(settings.lake().path()).isEqualTo(folder.resolve("other"));
    assertThat(settings.pipeline(List.of("c")).include()).containsExactly("c");
    assertThat(settings.pipeline(List.of("c")).exclude()).containsExactly("b");
  }

  @Test
  void namesStayAsTyped() throws IOException {
    TableSettings table =
        load("tables:\n  007: {as: no, exclude: [on, 007, null, 1e3, 0x1F, true, '$${x}'], history: off}")
            .pipeline(List.of())
            .tables()
            .get("007");

    assertThat(table.lakeName()).isEqualTo("no");
    assertThat(table.exclude()).containsExactly("on", "007", "null", "1e3", "0x1F", "true", "${x}");
    assertThat(table.history()).isFalse();
  }

  @Test
  void aVariableInAUrlIsEscapedUnlessItIsTheUrl() throws IOException {
    String escaped = "p%40ss%3A%20%23w%2Fo%3Fr%25d%2B%24%7BX%7D%5C";
    assertThat(load("source:\n  url: postgres://a:${DB_PASSWORD}@h/db").source(null).url())
        .isEqualTo("postgres://a:" + escaped + "@h/db");
    assertThat(load("source:\n  url: postgres://h/db?password=${DB_PASSWORD}").source(null).url())
        .isEqualTo("postgres://h/db?password=" + escaped);
    assertThat(load("source:\n  url: ${DATABASE_URL}").source(null).url())
        .isEqualTo(ENVIRONMENT.get("DATABASE_URL"));
  }

  @Test
  void theLakeIsFoundWithoutTheSecrets() throws IOException {
    assertThat(load("source: {url: '${UNSET}'}\nhash_key: ${UNSET}\nlake: {path: x}").lake().path())
        .isEqualTo(folder.resolve("x"));
  }

  @Test
  void filesFromWindowsEditorsReadTheSame() throws IOException {
    String text = "\ufefflake:\r\n  path: x\r\ntables:\r\n  größe:\r\n";
    for (byte[] bytes : List.of(text.getBytes(UTF_8), text.getBytes(UTF_16LE))) {
      assertThat(load(bytes).lake().path()).isEqualTo(folder.resolve("x"));
      assertThat(load(bytes).pipeline(List.of()).tables()).containsOnlyKeys("größe");
    }
    assertThatThrownBy(() -> load("tables: {größe: }".getBytes(ISO_8859_1)))
        .hasMessageContaining("UTF-8");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          source:~  exlude: [a]                     | line 2: source.exlude is not a setting. Did you mean exclude?
          tables:~  t:~    history: {ignored: [a]}  | line 3: tables.t.history.ignored is not a setting. Did you mean ignore?
          state: a~state: s3cret                    | line 2: state is already set on line 1
          hash_key: s3cret${NOPE}                   | line 1: hash_key needs the environment variable NOPE
          hash_key: ${HASH_KEY:-s3cret}             | starts no variable
          hash_key: !s3cret                         | Put the value in quotes
          hash_key: *s3cret                         | line 1, column 11: This is not valid YAML
          hash_key: s3cret: x                       | line 1, column 17: This is not valid YAML
          source:~  url:postgres://a:s3cret@h/db    | line 1: source must hold entries
          source: {url:postgres://a:s3cret@h/db}    | source.<key> is not a setting. Did you mean url?
          source: {max_connections: s3cret}         | must be a whole number
          source: {max_connections: 0}              | must be a whole number
          source: {exclude: 'a, b'}                 | must be a list
          source: {include: []}                     | source.include is empty
          commit_interval: 5                        | with a unit
          lake: {path: 's3://k:s3cret@b/x'}         | local disk only
          lake: {delta: true}                       | lake.delta has a value that this version does not support
          lake: {delete_format: vectors}            | does not support
          lake: {namespaces: {gold: Silver}}        | three different names
          schema_changes: true                      | must be review or apply
          verify_every: true                        | such as 30m, 24h or 7d, or else never
          verify_every: 0h                          | verify_every is zero
          verify_hours: 01:00                       | must be two times
          verify_hours: 1-5                         | must be two times
          verify_hours: 23:00-24:30                 | must be two times
          verify_hours: ["01:00", "05:00"]          | must be two times
          verify_hours: 03:00-3:00                  | ends when it starts
          console: 0.0.0.0:80                       | does not support
          tables: {t: {deletes: maybe}}             | must be hard or soft
          tables: {t: {columns: []}}                | tables.t.columns is empty
          tables: {t: {columns: [a], exclude: [b]}} | cannot be combined with columns
          tables: {t: {hash: [a]}}                  | needs a key
          tables: {t: {partition_by: [bucket(8, a)]}} | Quote the entry
          tables: [a]                               | must hold entries
          state: a~---~state: b                     | line 2, column 1
          """)
  void aMistakeIsNamedWithItsLineAndNoSecret(String yaml, String expected) {
    assertThatThrownBy(() -> load(yaml.replace('~', '\n')).pipeline(List.of()))
        .isInstanceOfSatisfying(
            LaketailException.class,
            e -> assertThat(e.kind()).isEqualTo(LaketailException.Kind.SETUP))
        .hasMessageStartingWith("laketail.yaml, line ")
        .hasMessageContaining(expected)
        .hasMessageNotContaining("s3cret")
        .hasNoCause();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgres://a:p@s?s:w@h:1/db            | postgres://a@h:1/db       | postgres://a:${DB_PASSWORD}@h:1/db
          postgres://h:1/db?user=a@b             | postgres://h:1/db?user=a@b | postgres://h:1/db?user=a@b
          postgres://h/db?password=p@$1&user=a   | postgres://h/db?user=a    | postgres://h/db?password=${DB_PASSWORD}&user=a
          postgres://h/db?sslpassword=k&password=p | postgres://h/db         | postgres://h/db?sslpassword=${DB_SSL_PASSWORD}&password=${DB_PASSWORD}
          postgres://a:${MINE}@[::1]/db          | postgres://a@[::1]/db     | postgres://a:${MINE}@[::1]/db
          """)
  void passwordsAreTakenOutOfUrls(String url, String without, String withVariables) {
    assertThat(SourceUrl.withoutPassword(url)).isEqualTo(without);
    assertThat(SourceUrl.withPasswordVariables(url)).isEqualTo(withVariables);
  }

  private Settings load(String yaml) throws IOException {
    return load(yaml.getBytes(UTF_8));
  }

  private Settings load(byte[] yaml) throws IOException {
    Files.write(folder.resolve("laketail.yaml"), yaml);
    return Settings.load(folder, null, null, ENVIRONMENT);
  }
}
