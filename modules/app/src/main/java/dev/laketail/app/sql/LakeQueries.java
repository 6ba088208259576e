package dev.laketail.app.sql;

import static java.util.stream.Collectors.joining;

import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import dev.laketail.lake.LakeSettings;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.io.file.PathUtils;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.duckdb.DuckDBDriver;
import org.duckdb.DuckDBPreparedStatement;

/** Runs queries on a lake in an embedded DuckDB that downloads nothing. */
public final class LakeQueries implements AutoCloseable {
  /** Of its tables only the verifications have rows; the others hold a run's bookkeeping. */
  private static final String OWN_SCHEMA = "laketail";

  private final Catalog catalog;
  private final LakeSettings settings;
  private final Path spillFolder;
  private final Connection duckdb;

  public LakeQueries(Catalog catalog, LakeSettings settings) throws IOException {
    this.catalog = catalog;
    this.settings = settings;
    this.spillFolder = Files.createTempDirectory("laketail-sql");
    Properties options = new Properties();
    options.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
    options.setProperty("autoinstall_known_extensions", "false");
    options.setProperty("autoload_known_extensions", "false");
    options.setProperty("temp_directory", spillFolder.toString());
    try {
      this.duckdb = new DuckDBDriver().connect("jdbc:duckdb:", options);
    } catch (SQLException | LinkageError e) {
      Files.delete(spillFolder);
      throw new LaketailException(
          Kind.FAILURE,
          "DuckDB did not start. It needs Linux with glibc or macOS on Arm, and a temporary folder"
              + " that may hold programs: name one with JAVA_OPTS=-Djava.io.tmpdir=FOLDER.",
          e);
    }
  }

  /** Runs one statement that only reads, and writes its rows as they come. */
  public void print(String query, ResultFormat format, Writer out) throws IOException {
    try {
      defineViews(ParsedQuery.parse(duckdb, query));
      List<ResultColumn> columns = describe(query);
      String texts =
          IntStream.range(0, columns.size())
              .mapToObj(i -> columns.get(i).asText(i + 1))
              .collect(joining(", ", "SELECT ", " FROM query(" + Sql.literal(query) + ")"));
      try (PreparedStatement statement = duckdb.prepareStatement(texts);
          ResultSet result = start(statement, texts)) {
        format.write(new Rows(columns, result), out);
      }
    } catch (SQLException e) {
      String message = String.valueOf(e.getMessage());
      boolean usersMistake = message.matches("(?s)(Parser|Binder|Catalog) Error.*");
      throw new LaketailException(
          usersMistake ? Kind.SETUP : Kind.FAILURE,
          // An error in running points into the statement that wraps the user's.
          "The query failed. "
              + (usersMistake ? message : message.replaceFirst("(?s)\\s+LINE \\d+: .*", "")),
          e);
    }
  }

  @Override
  public void close() throws IOException, SQLException {
    duckdb.close();
    PathUtils.deleteDirectory(spillFolder);
  }

  private void defineViews(ParsedQuery query) throws SQLException, IOException {
    Set<String> schemas = schemas();
    List<LakeTable> all = new ArrayList<>();
    execute("SET TimeZone = 'UTC'");
    execute("SET Calendar = 'gregorian'");
    for (String schema : schemas) {
      execute("CREATE SCHEMA IF NOT EXISTS memory." + Sql.identifier(schema));
      all.addAll(tablesIn(schema));
    }
    for (LakeTable table : query.select(all)) {
      String select = new TableView(catalog.loadTable(table.id())).select();
      execute("CREATE OR REPLACE VIEW " + table.quotedName() + " AS " + select);
    }
    // A name without a schema means silver, or gold for a history.
    String path = schemas.stream().limit(2).map(Sql::identifier).collect(joining(","));
    execute("SET search_path = " + Sql.literal(path));
  }

  /** A lake's own catalog is searched, so that renamed layers are found without the settings. */
  private Set<String> schemas() {
    Set<String> schemas =
        new LinkedHashSet<>(List.of(settings.silver(), settings.gold(), settings.bronze()));
    if (settings.catalog().isEmpty() && catalog instanceof SupportsNamespaces own) {
      own.listNamespaces().forEach(namespace -> schemas.add(namespace.toString()));
    }
    schemas.add(OWN_SCHEMA);
    return schemas;
  }

  private List<LakeTable> tablesIn(String schema) {
    try {
      return catalog.listTables(Namespace.of(schema)).stream()
          .filter(id -> !schema.equals(OWN_SCHEMA) || id.name().equals("verifications"))
          .map(id -> new LakeTable(schema, id))
          .toList();
    } catch (NoSuchNamespaceException e) {
      return List.of();
    }
  }

  private List<ResultColumn> describe(String query) throws SQLException {
    try (PreparedStatement statement = duckdb.prepareStatement(query)) {
      ResultSetMetaData metadata = statement.getMetaData();
      List<ResultColumn> columns = new ArrayList<>();
      for (int i = 1; i <= metadata.getColumnCount(); i++) {
        columns.add(ResultColumn.of(metadata.getColumnLabel(i), metadata.getColumnTypeName(i)));
      }
      return columns;
    }
  }

  private ResultSet start(PreparedStatement statement, String sql) throws SQLException {
    try {
      return statement.executeQuery();
    } catch (SQLException e) {
      // The driver reports any failure before the first row of a stream as "Invalid result set".
      // Its chunk interface names the cause, but ends silently on a later failure.
      try (PreparedStatement again =
          duckdb.prepareStatement("SELECT max(COLUMNS(*)) FROM (" + sql + ")")) {
        again.unwrap(DuckDBPreparedStatement.class).query().close();
      }
      throw e;
    }
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = duckdb.createStatement()) {
      statement.execute(sql);
    }
  }
}
