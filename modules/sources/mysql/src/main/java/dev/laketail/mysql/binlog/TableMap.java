package dev.laketail.mysql.binlog;

import dev.laketail.core.TableName;
import dev.laketail.mysql.value.LoggedType;
import java.util.Arrays;
import java.util.List;

/** A table as the binlog describes it before its rows. Equal descriptions share one instance. */
public final class TableMap {
  private final byte[] logged;
  private final TableName table;
  private final int typesAt;
  private final int width;

  TableMap(Event event) {
    logged = Arrays.copyOfRange(event.bytes(), event.start(), event.end());
    Bytes body = new Bytes(logged, 8);
    table = new TableName(body.name((int) body.packed()), body.name((int) body.packed()));
    width = (int) body.packed();
    typesAt = body.at();
  }

  public TableName table() {
    return table;
  }

  /** Read only when asked for, as a table that is not followed may have any type. */
  public List<LoggedType> types() {
    Bytes metadata = new Bytes(logged, typesAt + width);
    metadata.packed();
    return LoggedType.parse(logged, typesAt, width, metadata.at());
  }

  boolean isIn(Event event) {
    return Arrays.equals(logged, 0, logged.length, event.bytes(), event.start(), event.end());
  }
}
