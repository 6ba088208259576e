package dev.laketail.pipeline;

import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import dev.laketail.core.source.SourceColumn;
import java.util.List;
import org.apache.iceberg.data.Record;

/** A row of the simulated tables. An {@code amount} of -1 is a value that the lake cannot hold. */
record Item(long id, long code, String zone, String body, int seen, Integer amount) {
  static final List<SourceColumn> COLUMNS =
      List.of(
          new SourceColumn("id", ValueType.LONG),
          new SourceColumn("code", ValueType.LONG),
          new SourceColumn("zone", ValueType.STRING),
          new SourceColumn("body", ValueType.STRING),
          new SourceColumn("seen", ValueType.INT),
          new SourceColumn("amount", ValueType.INT));

  static Item of(Record row) {
    return new Item(
        (Long) row.getField("id"),
        (Long) row.getField("code"),
        (String) row.getField("zone"),
        (String) row.getField("body"),
        (Integer) row.getField("seen"),
        (Integer) row.getField("amount"));
  }

  Item inLake() {
    return new Item(id, code, zone, body, seen, amount == null || amount < 0 ? null : amount);
  }

  Item withoutSeen() {
    return new Item(id, code, zone, body, 0, amount);
  }

  byte[] cells(boolean withBody) {
    RowBuilder row = new RowBuilder().addLong(id).addLong(code);
    if (zone == null) {
      row.addNull();
    } else {
      row.addString(zone);
    }
    (withBody ? row.addString(body) : row.addUnsent()).addLong(seen);
    if (amount == null) {
      row.addNull();
    } else if (amount < 0) {
      row.startRaw().addNull().addString("NaN");
    } else {
      row.addLong(amount);
    }
    return row.build();
  }

  /** The old row of a table whose identity is one of the first two columns. */
  byte[] identityCells(int column) {
    RowBuilder row = new RowBuilder();
    for (int i = 0; i < COLUMNS.size(); i++) {
      if (i == column) {
        row.addLong(column == 0 ? id : code);
      } else {
        row.addUnsent();
      }
    }
    return row.build();
  }
}
