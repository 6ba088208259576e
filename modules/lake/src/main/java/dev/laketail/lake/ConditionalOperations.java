package dev.laketail.lake;

import java.util.function.BinaryOperator;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Lets a check see the very metadata that a commit replaces, and add to what replaces it. Every
 * failure is reported as an unknown outcome, so that Iceberg neither retries behind the check's
 * back nor deletes manifests of a commit that did land.
 */
record ConditionalOperations(TableOperations table, BinaryOperator<TableMetadata> checkAndAmend)
    implements TableOperations {

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    try {
      table.commit(base, checkAndAmend.apply(base, metadata));
    } catch (RuntimeException e) {
      throw new CommitStateUnknownException(e);
    }
  }

  @Override
  public TableMetadata current() {
    return table.current();
  }

  @Override
  public TableMetadata refresh() {
    return table.refresh();
  }

  @Override
  public FileIO io() {
    return table.io();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return table.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return table.locationProvider();
  }

  @Override
  public TableOperations temp(TableMetadata uncommitted) {
    return table.temp(uncommitted);
  }
}
