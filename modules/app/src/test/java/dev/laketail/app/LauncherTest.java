package dev.laketail.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LauncherTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"1.8.0_402, is Java 8.", "11.0.22, is Java 11.", "'', does not run."})
  void anUnfitJavaIsNamedBeforeAnythingIsBuilt(String version, String expected) throws Exception {
    Path home = folder.resolve("old jdk");
    Path java = Files.createDirectories(home.resolve("bin")).resolve("java");
    Files.writeString(java, "#!/bin/sh\necho 'openjdk version \"" + version + "\"' >&2\n");
    assertThat(java.toFile().setExecutable(true)).isTrue();
    Path link =
        Files.createSymbolicLink(folder.resolve("a link"), Path.of("../../laketail").toRealPath());
    ProcessBuilder builder = new ProcessBuilder(link.toString(), "--version");
    builder.environment().put("JAVA_HOME", home.toString());
    Process launcher = builder.start();

    assertThat(new String(launcher.getErrorStream().readAllBytes(), UTF_8))
        .contains(expected, "17 or later");
    assertThat(launcher.waitFor()).isEqualTo(2);
  }
}
