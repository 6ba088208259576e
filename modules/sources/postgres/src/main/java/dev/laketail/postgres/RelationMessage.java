package dev.laketail.postgres;

import dev.laketail.core.source.SourceColumn;
import dev.laketail.postgres.value.ColumnCodec;
import dev.laketail.postgres.value.TypeCatalog;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * How the log describes a relation. The server sends it before the relation's first change, and
 * again after anything that may have altered it, so it holds until the next.
 *
 * @param replicaIdentity as in {@code pg_class}
 */
record RelationMessage(long oid, char replicaIdentity, List<Field> fields) {

  /** A column of the message, and whether it is part of the replica identity. */
  record Field(String name, ColumnCodec codec, boolean identifies) {}

  private record Attribute(boolean identifies, String name, int typeOid, int typmod) {}

  static RelationMessage read(Wire wire, Connections connections, TypeCatalog types)
      throws IOException {
    long oid = wire.readUnsignedInt();
    wire.readString(); // The schema and the name, which can pass from one table to another.
    wire.readString();
    char replicaIdentity = wire.readTag();
    List<Attribute> attributes = new ArrayList<>();
    for (int left = wire.readShort(); left > 0; left--) {
      attributes.add(
          new Attribute(wire.readTag() == 1, wire.readString(), wire.readInt(), wire.readInt()));
    }
    return connections.call(
        connection -> {
          List<Field> fields = new ArrayList<>();
          for (Attribute sent : attributes) {
            ColumnCodec codec = types.codec(connection, sent.typeOid(), sent.typmod());
            fields.add(new Field(sent.name(), codec, sent.identifies()));
          }
          return new RelationMessage(oid, replicaIdentity, fields);
        });
  }

  boolean hasWholeOldRows() {
    return replicaIdentity == 'f';
  }

  List<SourceColumn> columns() {
    return fields.stream().map(f -> new SourceColumn(f.name(), f.codec().type())).toList();
  }
}
