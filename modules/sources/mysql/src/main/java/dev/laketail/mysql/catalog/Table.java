package dev.laketail.mysql.catalog;

import dev.laketail.core.TableName;
import dev.laketail.core.source.SourceTable;
import java.util.Locale;
import java.util.Set;

/**
 * A table as the catalog describes it now.
 *
 * @param readable whether this user may read all of it
 * @param rows the engine's estimate, as is {@code bytes}
 */
public record Table(
    TableName name, String engine, boolean readable, long rows, long bytes, Signature signature) {
  private static final Set<String> TRANSACTIONAL = Set.of("INNODB", "ROCKSDB");
  private static final Set<String> OTHERS = Set.of("MYISAM", "ARIA", "ARCHIVE", "CSV");

  public boolean isTransactional() {
    return TRANSACTIONAL.contains(engine.toUpperCase(Locale.ROOT));
  }

  /** Other engines lose their rows, keep none, or show those of other tables. */
  public boolean keepsLoggedRows() {
    return isTransactional() || OTHERS.contains(engine.toUpperCase(Locale.ROOT));
  }

  public SourceTable describe(boolean inDefaultSchema) {
    return signature.describe(name, inDefaultSchema, rows);
  }
}
