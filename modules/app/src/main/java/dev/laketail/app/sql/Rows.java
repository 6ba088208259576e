package dev.laketail.app.sql;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A cursor over a result whose values are all text. */
record Rows(List<ResultColumn> columns, ResultSet texts) {
  boolean next() throws SQLException {
    return texts.next();
  }

  List<@Nullable String> cells() throws SQLException, IOException {
    List<@Nullable String> cells = new ArrayList<>(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      String text = texts.getString(i + 1);
      cells.add(text == null ? null : columns.get(i).standardize(text));
    }
    return cells;
  }
}
