package dev.laketail.lake;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laketail.lake.parquet.ChunkFile;
import dev.laketail.lake.parquet.RowReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ContentFileParser;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.JsonUtil;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.MessageType;

/** The files of a table as one version of its metadata lays them out. */
public final class TableFiles {
  private final TableMetadata metadata;
  private final Schema schema;
  private final FileIO io;
  private final LocationProvider locations;

  TableFiles(TableMetadata metadata, TableOperations operations) {
    this(metadata, metadata.schema(), operations.io(), operations.locationProvider());
  }

  private TableFiles(TableMetadata metadata, Schema schema, FileIO io, LocationProvider locations) {
    this.metadata = metadata;
    this.schema = schema;
    this.io = io;
    this.locations = locations;
  }

  /** Reads and writes by another version of the table's schema. */
  public TableFiles withSchema(Schema other) {
    return new TableFiles(metadata, other, io, locations);
  }

  public Schema schema() {
    return schema;
  }

  public PartitionSpec spec() {
    return metadata.spec();
  }

  /** Returns the schema of a Parquet file that holds these columns in this order. */
  public MessageType fileSchema(List<String> columns) {
    List<Types.NestedField> fields = new ArrayList<>();
    for (String column : columns) {
      Types.NestedField field = schema().asStruct().field(column);
      if (field == null) {
        throw new ForeignChangeException(metadata.location());
      }
      fields.add(field);
    }
    return ParquetSchemaUtil.convert(new Schema(fields), "table");
  }

  public RowReader read(ContentFile<?> file, List<List<ColumnDescriptor>> parts) {
    return new RowReader(io.newInputFile(file.location(), file.fileSizeInBytes()), parts);
  }

  public void delete(String location) {
    io.deleteFile(location);
  }

  public String toJson(ContentFile<?> file) {
    return ContentFileParser.toJson(file, metadata.spec(file.specId()));
  }

  public ContentFile<?> fromJson(String json) {
    return JsonUtil.parse(
        json, (JsonNode node) -> ContentFileParser.fromJson(node, metadata.specsById()));
  }

  /** Partition values stay out of the path: they are users' text, and the manifests hold them. */
  public String newLocation(String suffix) {
    return locations.newDataLocation(UUID.randomUUID() + suffix + ".parquet");
  }

  ChunkFile create(String location, MessageType schema) {
    return new ChunkFile(io.newOutputFile(location), schema);
  }

  /** Floats get no bounds, because those of a Parquet footer take no account of NaN. */
  MetricsConfig metrics() {
    Map<String, String> modes = new HashMap<>();
    modes.put(TableProperties.DEFAULT_WRITE_METRICS_MODE, "truncate(16)");
    schema()
        .idToName()
        .forEach(
            (id, column) -> {
              Type.TypeID type = schema().findType(id).typeId();
              if (column.contains(".") || type == Type.TypeID.FLOAT || type == Type.TypeID.DOUBLE) {
                modes.put(TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + column, "none");
              }
            });
    return MetricsConfig.from(modes, schema(), null);
  }
}
