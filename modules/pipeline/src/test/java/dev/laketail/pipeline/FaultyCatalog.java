package dev.laketail.pipeline;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** The real catalog, with commits that crash, fail, or land and are reported as failed. */
public final class FaultyCatalog extends JdbcCatalog {
  static final Map<String, Faults> FAULTS = new ConcurrentHashMap<>();

  @Override
  protected TableOperations newTableOps(TableIdentifier name) {
    TableOperations real = super.newTableOps(name);
    Faults faults = FAULTS.get(properties().get("faults"));
    return new TableOperations() {
      @Override
      public void commit(TableMetadata base, TableMetadata metadata) {
        faults.step();
        if (faults.happens(40)) {
          throw new CommitStateUnknownException(new IllegalStateException("lost request"));
        }
        real.commit(base, metadata);
        faults.step();
        if (faults.happens(40)) {
          throw new CommitFailedException("a conflict, says the answer to a request sent twice");
        }
      }

      @Override
      public TableMetadata current() {
        return real.current();
      }

      @Override
      public TableMetadata refresh() {
        return real.refresh();
      }

      @Override
      public FileIO io() {
        return real.io();
      }

      @Override
      public String metadataFileLocation(String fileName) {
        return real.metadataFileLocation(fileName);
      }

      @Override
      public LocationProvider locationProvider() {
        return real.locationProvider();
      }

      @Override
      public TableOperations temp(TableMetadata uncommitted) {
        return real.temp(uncommitted);
      }
    };
  }
}
