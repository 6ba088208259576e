package dev.laketail.postgres;

import dev.laketail.postgres.value.ColumnCodec;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Has the server compute a generated column that the log leaves out, from the values that the log
 * has. The expression is immutable, so the result is the value that the row had.
 *
 * @param inputs the fields of the Relation message that it reads
 * @param select gives the column's text for a row of {@code logged}
 */
record Formula(ColumnCodec codec, List<Integer> inputs, String select) {
  private record Input(String name, String type, String collation) {}

  /**
   * Returns null if the column is gone or the log lacks an input.
   *
   * @param fields the field of each column in the message, by its name of now
   */
  static @Nullable Formula read(
      Connection connection, long relation, Column column, Map<String, Integer> fields)
      throws SQLException {
    record Parts(@Nullable String expression, String type, Input input) {}
    List<Parts> rows =
        Sql.list(
            connection,
            """
            select pg_get_expr(adbin, adrelid), format_type(a.atttypid, a.atttypmod),
                   coalesce(input.attname, ''),
                   coalesce(format_type(input.atttypid, input.atttypmod), ''),
                   coalesce('collate ' || nullif(input.attcollation, 0)::regcollation, '')
            from pg_attrdef
            join pg_attribute a on (a.attrelid, a.attnum) = (adrelid, adnum)
            left join pg_attribute input on input.attrelid = adrelid and input.attnum > 0
              and adbin::text like '%:varattno ' || input.attnum || ' %'
            where adrelid = ?::oid and adnum = ?
            """,
            row ->
                new Parts(
                    row.getString(1),
                    row.getString(2),
                    new Input(row.getString(3), row.getString(4), row.getString(5))),
            relation,
            column.number());
    if (rows.isEmpty() || rows.get(0).expression() == null) {
      return null;
    }
    List<Integer> inputs = new ArrayList<>();
    StringJoiner named = new StringJoiner(", ");
    for (Input input : rows.stream().map(Parts::input).filter(i -> !i.name().isEmpty()).toList()) {
      Integer field = fields.get(input.name());
      if (field == null) {
        return null;
      }
      inputs.add(field);
      named.add(
          "cast(logged.column%d as %s) %s as %s"
              .formatted(
                  inputs.size() + 1, input.type(), input.collation(), Sql.quote(input.name())));
    }
    String select =
        """
        select case when value is distinct from null then pg_catalog.concat(value) end
        from (select cast(%s as %s) as value from (select %s) inputs) computed
        """
            .formatted(rows.get(0).expression(), rows.get(0).type(), named);
    return new Formula(column.codec(), inputs, select);
  }

  /**
   * Returns the column's text for each row, or for none if the server cannot compute it.
   *
   * @param rows the text of each field
   */
  List<@Nullable String> evaluate(Connection connection, List<@Nullable String[]> rows)
      throws SQLException {
    StringJoiner values = new StringJoiner(",");
    for (int i = 0; i < rows.size(); i++) {
      StringJoiner row = new StringJoiner(",", "(", ")").add(Integer.toString(i));
      for (int field : inputs) {
        String text = rows.get(i)[field];
        row.add(text == null ? "null" : Sql.literal(text));
      }
      values.add(row.toString());
    }
    // With parameters, the driver would take an operator such as ? for one.
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      List<@Nullable String> results = new ArrayList<>();
      try (ResultSet result =
          statement.executeQuery(
              "select (" + select + ") from (values " + values + ") logged order by column1")) {
        while (result.next()) {
          results.add(result.getString(1));
        }
      }
      return results;
    } catch (SQLException e) {
      if (Failures.state(e).matches("(08|53|57)...")) {
        throw e;
      }
      return new ArrayList<>();
    }
  }
}
