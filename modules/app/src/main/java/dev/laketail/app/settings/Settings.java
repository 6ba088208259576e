package dev.laketail.app.settings;

import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import dev.laketail.lake.LakeSettings;
import dev.laketail.pipeline.PipelineSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The settings file with the command line laid over it. Each part is read when it is asked for, so
 * that querying a lake needs neither the database's password nor the hash key.
 */
public final class Settings {
  public static final String DEFAULT_FILE = "laketail.yaml";

  private static final Pattern URI_SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+]*://");
  private static final String DEFAULT_CONSOLE = "127.0.0.1:8642";

  private final Setting root;
  private final Setting source;
  private final Setting lake;
  private final Path fileFolder;
  private final @Nullable Path lakeOverride;

  private Settings(Setting root, Path fileFolder, @Nullable Path lakeOverride) {
    this.root =
        root.allowing(
            "source",
            "lake",
            "state",
            "commit_interval",
            "schema_changes",
            "verify_every",
            "verify_hours",
            "hash_key",
            "console",
            "tables");
    this.source =
        root.get("source")
            .allowing(
                "url",
                "include",
                "exclude",
                "max_connections",
                "max_rows_per_second",
                "properties",
                "publication");
    this.lake =
        root.get("lake").allowing("path", "catalog", "namespaces", "delete_format", "delta");
    this.fileFolder = fileFolder;
    this.lakeOverride = lakeOverride;
  }

  /**
   * Reads a settings file.
   *
   * @param folder what the paths on the command line are relative to
   * @param file null for the default file, which need not exist
   * @param lake replaces {@code lake.path} unless null
   */
  public static Settings load(
      Path folder, @Nullable String file, @Nullable String lake, Map<String, String> environment) {
    String name = file == null ? DEFAULT_FILE : file;
    Path path = folder.resolve(name);
    // A link that leads nowhere is an error: running without its exclusions would leak columns.
    boolean absent = file == null && Files.notExists(path) && !Files.isSymbolicLink(path);
    return new Settings(
        absent
            ? new Setting(name, environment, "", 1, null)
            : YamlFile.read(path, name, environment),
        path.resolveSibling(""),
        lake == null ? null : lakeArgument(folder, lake, environment));
  }

  /** Resolves the value of {@code --lake}. */
  public static Path lakeArgument(Path folder, String lake, Map<String, String> environment) {
    if (lake.isEmpty() || URI_SCHEME.matcher(lake).lookingAt()) {
      throw new LaketailException(
          Kind.SETUP,
          "--lake must be the path of a folder: this version keeps lakes on local disk.");
    }
    return resolve(folder, lake, environment);
  }

  public LakeSettings lake() {
    Setting namespaces = lake.get("namespaces").allowing("bronze", "silver", "gold");
    List<String> layers =
        List.of("bronze", "silver", "gold").stream()
            .map(layer -> namespaces.get(layer).textOr(layer))
            .toList();
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    taken.add("laketail");
    if (!layers.stream().allMatch(taken::add)) {
      throw namespaces.invalid("must be three different names, and none of them laketail.");
    }
    return new LakeSettings(
        lakeOverride == null ? folder(lake.get("path"), "lake") : lakeOverride,
        lake.get("catalog").properties(),
        layers.get(0),
        layers.get(1),
        layers.get(2));
  }

  public boolean namesSource() {
    return source.get("url").isSet();
  }

  /** Returns how to reach the source, at {@code url} if that is not null. */
  public SourceSettings source(@Nullable String url) {
    if (url == null && !namesSource()) {
      throw new LaketailException(
          Kind.SETUP,
          "No database is named. Add its URL, such as postgres://app@localhost/shop or"
              + " mysql://app@localhost/shop, to the command or as source.url to "
              + root.file()
              + ".");
    }
    return new SourceSettings(
        url == null ? SourceUrl.expand(source.get("url")) : url,
        source.get("properties").properties(),
        source.get("publication").textOrNull());
  }

  /** Returns what a run needs; {@code tables} replaces {@code source.include} unless empty. */
  public PipelineSettings pipeline(List<String> tables) {
    return pipeline(tables, root.get("hash_key").textOrNull());
  }

  /** The same, but with no hash key if that is not at hand: only reading the source needs it. */
  public PipelineSettings pipelineWithoutSecrets() {
    Setting key = root.get("hash_key");
    return pipeline(List.of(), key.lacksVariable() ? null : key.textOrNull());
  }

  /** Throws if the file takes the hash key from a variable that is not set. */
  public void requireHashKey() {
    root.get("hash_key").textOrNull();
  }

  private PipelineSettings pipeline(List<String> tables, @Nullable String hashKey) {
    refuseUnsupported();
    List<String> include = source.get("include").allowList();
    return new PipelineSettings(
        tables.isEmpty() ? include : tables,
        source.get("exclude").names(),
        source.get("max_connections").positiveOr(2),
        source.get("max_rows_per_second").positiveOr(0),
        lake(),
        folder(root.get("state"), ".laketail"),
        root.get("commit_interval").durationOr(Duration.ofSeconds(5)),
        hashKey,
        TableSections.read(root.get("tables"), root.get("hash_key").isSet()),
        root.get("schema_changes").oneOf("review", "apply").equals("apply"),
        VerifySettings.read(root.get("verify_every"), root.get("verify_hours")));
  }

  private void refuseUnsupported() {
    Setting format = lake.get("delete_format");
    require(
        format, format.oneOf("positions", "vectors", "rewrite").equals("positions"), "positions");
    require(lake.get("delta"), !lake.get("delta").flagOr(false), "false");
    Setting console = root.get("console");
    require(
        console,
        console.isOff() || console.textOr(DEFAULT_CONSOLE).equals(DEFAULT_CONSOLE),
        "false");
  }

  private static void require(Setting setting, boolean supported, String value) {
    if (!supported) {
      throw setting.invalid(
          "has a value that this version does not support. Remove it, or set it to " + value + ".");
    }
  }

  private Path folder(Setting setting, String fallback) {
    String path = setting.textOr(fallback);
    if (URI_SCHEME.matcher(path).lookingAt() || path.contains("\0")) {
      throw setting.invalid(
          "must be the path of a folder: this version writes to local disk only.");
    }
    return resolve(fileFolder, path, root.environment());
  }

  private static Path resolve(Path folder, String path, Map<String, String> environment) {
    String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
    return folder.resolve(path.startsWith("~/") ? home + path.substring(1) : path).normalize();
  }
}
