package dev.laketail.lake;

import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** A folder of Iceberg tables with their catalog, which is SQLite unless the settings say else. */
public final class Lake implements AutoCloseable {
  private static final String CATALOG_NAME = "laketail";
  private static final String CATALOG_FILE = "catalog.db";

  private final LakeSettings settings;
  private final Catalog catalog;

  private Lake(LakeSettings settings, String catalogFile) {
    this.settings = settings;
    Path folder = settings.path().toAbsolutePath().normalize();
    Map<String, String> properties = new HashMap<>();
    if (!settings.catalog().containsKey(CatalogUtil.ICEBERG_CATALOG_TYPE)) {
      properties.put(CatalogProperties.CATALOG_IMPL, JdbcCatalog.class.getName());
    }
    if (!settings.catalog().containsKey(CatalogProperties.URI)) {
      properties.put(CatalogProperties.URI, "jdbc:sqlite:" + folder.resolve(catalogFile).toUri());
      // One connection, so that our own threads queue here and not in SQLite's busy loop.
      properties.put(CatalogProperties.CLIENT_POOL_SIZE, "1");
      properties.put("jdbc.busy_timeout", "60000");
      properties.put("jdbc.schema-version", "V1"); // Spark looks for views, which V0 lacks.
    }
    properties.put(CatalogProperties.WAREHOUSE_LOCATION, LocalFileIO.location(folder));
    properties.put(CatalogProperties.FILE_IO_IMPL, LocalFileIO.class.getName());
    properties.putAll(settings.catalog());
    try {
      this.catalog = CatalogUtil.buildIcebergCatalog(CATALOG_NAME, properties, null);
    } catch (RuntimeException e) {
      throw new LaketailException(
          Kind.SETUP,
          "The catalog of the lake in %s cannot be opened. Check lake.catalog, and that %s is a SQLite file that this user may read."
              .formatted(folder, CATALOG_FILE),
          // The cause may quote a catalog URI with its password.
          settings.catalog().isEmpty() ? e : null);
    }
  }

  public static boolean exists(LakeSettings settings) {
    return settings.catalog().containsKey(CatalogProperties.URI)
        ? Files.isDirectory(settings.path())
        : Files.exists(settings.path().resolve(CATALOG_FILE));
  }

  public static Lake open(LakeSettings settings) {
    if (!exists(settings)) {
      throw new LaketailException(
          Kind.SETUP,
          "There is no lake in %s. Make one with `laketail run`, or name another with --lake."
              .formatted(settings.path()));
    }
    return new Lake(settings, CATALOG_FILE);
  }

  public static Lake openOrCreate(LakeSettings settings) {
    try {
      Files.createDirectories(settings.path());
      if (!exists(settings)) {
        // The file appears whole, or a command that opens it meanwhile would set it up as well.
        Path draft = settings.path().resolve(CATALOG_FILE + ".new");
        new Lake(settings, draft.getFileName().toString()).close();
        Files.move(draft, settings.path().resolve(CATALOG_FILE));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Lake(settings, CATALOG_FILE);
  }

  public LakeSettings settings() {
    return settings;
  }

  public Catalog catalog() {
    return catalog;
  }

  /** Returns a handle on a table, which need not exist yet. */
  public LakeTable table(String namespace, String name) {
    return new LakeTable(catalog, TableIdentifier.of(namespace, name));
  }

  public List<String> tableNames(String namespace) {
    if (!hasNamespace(namespace)) {
      return List.of();
    }
    return catalog.listTables(Namespace.of(namespace)).stream()
        .map(TableIdentifier::name)
        .sorted(Comparator.naturalOrder())
        .toList();
  }

  public void createNamespace(String namespace) {
    if (!hasNamespace(namespace)) {
      ((SupportsNamespaces) catalog).createNamespace(Namespace.of(namespace));
    }
  }

  private boolean hasNamespace(String namespace) {
    return ((SupportsNamespaces) catalog).namespaceExists(Namespace.of(namespace));
  }

  @Override
  public void close() {
    if (catalog instanceof Closeable closeable) {
      try {
        closeable.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
