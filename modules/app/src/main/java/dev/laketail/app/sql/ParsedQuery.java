package dev.laketail.app.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A query as DuckDB's parser sees it, known to be one statement that only reads. */
final class ParsedQuery {
  private static final String WRITING_NODE = "(COPY|INSERT|UPDATE|DELETE|MERGE)\\w*_NODE";

  private final List<JsonNode> tables = new ArrayList<>();
  private final List<String> subqueryNames = new ArrayList<>();
  private boolean readsCatalog;

  private ParsedQuery() {}

  static ParsedQuery parse(Connection duckdb, String query) throws SQLException, IOException {
    JsonNode tree;
    try (PreparedStatement parse =
        duckdb.prepareStatement("SELECT json_serialize_sql(?::VARCHAR)::VARCHAR")) {
      parse.setString(1, query);
      try (ResultSet result = parse.executeQuery()) {
        result.next();
        tree = new ObjectMapper().readTree(result.getString(1));
      }
    }
    if (tree.path("error_type").asText().equals("parser")) {
      throw new LaketailException(
          Kind.SETUP,
          "The query is not valid DuckDB SQL: " + tree.path("error_message").asText() + ".");
    }
    if (tree.path("statements").size() != 1) {
      throw notOneQuery();
    }
    ParsedQuery parsed = new ParsedQuery();
    parsed.visit(tree);
    return parsed;
  }

  /**
   * Returns the tables that the query needs: all of them if it names one that is not among them,
   * which is either part of DuckDB's catalog or a mistake for which DuckDB can then suggest a name.
   */
  List<LakeTable> select(List<LakeTable> all) {
    List<LakeTable> needed = new ArrayList<>();
    for (JsonNode table : tables) {
      String schema = table.path("schema_name").asText();
      String name = table.path("table_name").asText();
      List<LakeTable> matches = all.stream().filter(each -> each.isNamed(schema, name)).toList();
      if (matches.isEmpty() && subqueryNames.stream().noneMatch(name::equalsIgnoreCase)) {
        return all;
      }
      needed.addAll(matches);
    }
    return readsCatalog ? all : needed.stream().distinct().toList();
  }

  private void visit(JsonNode node) {
    String type = node.path("type").asText();
    if (type.matches(WRITING_NODE)) {
      throw notOneQuery();
    }
    switch (type) {
      case "BASE_TABLE" -> tables.add(node);
      case "SHOW_REF" -> readsCatalog |= node.path("query").isNull();
      case "TABLE_FUNCTION" ->
          readsCatalog |=
              node.at("/function/function_name").asText().matches("(?i)(duckdb_|pragma_|query).*");
      default ->
          node.at("/cte_map/map").forEach(cte -> subqueryNames.add(cte.path("key").asText()));
    }
    node.forEach(this::visit);
  }

  private static LaketailException notOneQuery() {
    return new LaketailException(
        Kind.SETUP,
        "sql only reads the lake. Give it one SELECT, SHOW, DESCRIBE or SUMMARIZE statement, or a"
            + " PIVOT with an IN list.");
  }
}
