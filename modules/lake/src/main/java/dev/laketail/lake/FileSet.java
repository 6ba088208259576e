package dev.laketail.lake;

import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;

/** The files that one commit adds to a table. */
public record FileSet(List<DataFile> data, List<DeleteFile> deletes) {
  public static final FileSet NONE = new FileSet(List.of(), List.of());

  public boolean isEmpty() {
    return data.isEmpty() && deletes.isEmpty();
  }
}
