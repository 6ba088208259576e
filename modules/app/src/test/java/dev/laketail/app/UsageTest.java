package dev.laketail.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.app.Shell.Result;
import dev.laketail.app.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the commands do before they reach a database. */
class UsageTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "demo",
        "init",
        "check",
        "run",
        "status",
        "sql",
        "verify",
        "resync",
        "rebuild",
        "schema list",
        "schema approve",
        "schema reject",
        "teardown"
      })
  void helpHasTheCommonOptionsAndEndsInExamples(String command) {
    Result help = new Shell(folder).paste("laketail " + command + " --help");

    assertThat(help.status()).isZero();
    assertThat(help.out()).contains("-c", "--lake", "--json", "--verbose");
    assertThat(help.out()).containsPattern("Examples:\n(  laketail " + command + ".*\n)+$");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          stauts                                          | Did you mean status?
          postgres://a:s3cret@127.0.0.1/db                | The command is missing
          run                                             | No database is named
          run --onec                                      | Did you mean --once?
          run --password=s3cret                           | Unknown option --password
          run postgres://a:x s3cret@127.0.0.1/db          | too many arguments
          run oracle://a:s3cret@127.0.0.1/db              | PostgreSQL, MySQL or MariaDB
          init mysql://a:s3cret@127.0.0.1/db?sslmod=x     | unknown parameter, sslmod
          run --tables ''                                 | empty name
          run --lake s3://a:s3cret@bucket                 | local disk
          run -c missing.yaml                             | missing.yaml does not exist
          init postgres://a:s3cret/x@127.0.0.1/db         | percent-encode
          sql                                             | QUERY
          sql x --format postgres://a:s3cret@127.0.0.1/db | --format
          sql x --json --format csv                       | disagree
          sql x                                           | There is no lake
          status                                          | There is no lake
          verify                                          | There is no lake
          verify ''                                       | An argument is empty
          verify mysql://a:s3cret@h/a mysql://h/b         | two URLs
          resync                                          | TABLE
          rebuild postgres://a:s3cret@127.0.0.1/db        | Name the tables
          schema                                          | Missing required subcommand
          schema aprove t                                 | Did you mean approve?
          schema list                                     | There is no lake
          schema reject t                                 | COLUMN
          schema reject t postgres://a:s3cret@h/db        | Name the table and its columns
          teardown                                        | There is no lake
          """)
  void wrongUsageGetsOneLineAndMakesNothing(String arguments, String expected) {
    Result result = new Shell(folder).paste("laketail " + arguments);

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains(expected).doesNotContain("s3cret").hasLineCount(1);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void initWritesSettingsThatLoadAndHoldNoPassword() throws IOException {
    Result result =
        new Shell(folder).run("init", "postgres://app:s3cret@127.0.0.1/a #b", "--lake", "my: lake");

    assertThat(result.out()).contains("export DB_PASSWORD=", "./laketail check\n");
    assertThat(Files.readString(folder.resolve("laketail.yaml")) + result).doesNotContain("s3cret");
    Settings settings = Settings.load(folder, null, null, Map.of("DB_PASSWORD", "pw"));
    assertThat(settings.source(null).url()).isEqualTo("postgres://app:pw@127.0.0.1/a #b");
    assertThat(settings.pipeline(List.of()).lake().path()).isEqualTo(folder.resolve("my: lake"));
  }

  @Test
  void initLeavesAnExistingFile() throws IOException {
    Path file = Files.writeString(folder.resolve("laketail.yaml"), "# mine");

    assertThat(new Shell(folder).run("init", "postgres://127.0.0.1/db").status()).isEqualTo(2);
    assertThat(file).hasContent("# mine");
  }

  @Test
  void runningOutOfMemoryNamesTheFixAndAnUnknownFailureNoValue() {
    FailureReport memory = FailureReport.of(new CompletionException(new OutOfMemoryError()));
    FailureReport unknown = FailureReport.of(new NumberFormatException("s3cret"));

    assertThat(memory.message()).contains("JAVA_OPTS=-Xmx");
    assertThat(unknown.message()).contains("--verbose").doesNotContain("s3cret");
    assertThat(List.of(memory.exitStatus(), unknown.exitStatus())).containsOnly(3);
  }
}
