package dev.laketail.app.sql;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import dev.laketail.app.text.Text;
import dev.laketail.app.text.TextTable;
import java.io.IOException;
import java.io.Writer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/** The ways to write a result. Each tells NULL from every text, and holds few rows in memory. */
public enum ResultFormat {
  TABLE,
  CSV,
  JSON;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  void write(Rows rows, Writer out) throws IOException, SQLException {
    switch (this) {
      case TABLE -> writeTable(rows, out);
      case CSV -> writeCsv(rows, out);
      case JSON -> writeJson(rows, out);
    }
  }

  private static void writeTable(Rows rows, Writer out) throws IOException, SQLException {
    TextTable table =
        new TextTable(
            out,
            rows.columns().stream()
                .map(column -> new TextTable.Heading(column.name(), column.isNumeric()))
                .toList());
    long count = 0;
    for (; rows.next(); count++) {
      table.add(rows.cells());
    }
    table.flush();
    out.write("(" + Text.count(count, "row") + ")\n");
  }

  private static void writeCsv(Rows rows, Writer out) throws IOException, SQLException {
    CSVFormat quoted = CSVFormat.RFC4180.builder().setQuoteMode(QuoteMode.ALL_NON_NULL).get();
    List<? extends @Nullable String> cells =
        rows.columns().stream().map(ResultColumn::name).toList();
    StringBuilder line = new StringBuilder();
    while (true) {
      for (int i = 0; i < cells.size(); i++) {
        String cell = cells.get(i);
        // As in PostgreSQL's CSV, quotes tell the empty text from NULL.
        ("".equals(cell) ? quoted : CSVFormat.RFC4180).print(cell, line, i == 0);
      }
      out.append(line.append('\n'));
      line.setLength(0);
      if (!rows.next()) {
        return;
      }
      cells = rows.cells();
    }
  }

  private static void writeJson(Rows rows, Writer out) throws IOException, SQLException {
    List<String> keys = distinctNames(rows.columns());
    JsonFactory factory =
        new JsonFactoryBuilder()
            .rootValueSeparator(",\n ")
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .build();
    out.write("[");
    try (JsonGenerator json = factory.createGenerator(out)) {
      while (rows.next()) {
        List<@Nullable String> cells = rows.cells();
        json.writeStartObject();
        for (int i = 0; i < keys.size(); i++) {
          String cell = cells.get(i);
          json.writeFieldName(keys.get(i));
          if (cell != null && rows.columns().get(i).isJson(cell)) {
            json.writeRawValue(cell);
          } else {
            json.writeString(cell);
          }
        }
        json.writeEndObject();
      }
    }
    out.write("]\n");
  }

  /** A JSON reader keeps only one value of a repeated key, so a second "id" becomes "id_1". */
  private static List<String> distinctNames(List<ResultColumn> columns) {
    Set<String> taken = new HashSet<>(columns.stream().map(ResultColumn::name).toList());
    List<String> names = new ArrayList<>();
    for (ResultColumn column : columns) {
      String name = column.name();
      if (names.contains(name)) {
        int suffix = 1;
        while (!taken.add(name + "_" + suffix)) {
          suffix++;
        }
        name += "_" + suffix;
      }
      names.add(name);
    }
    return names;
  }
}
