package dev.laketail.postgres;

import dev.laketail.core.TableName;
import dev.laketail.postgres.LoggedRelation.Description;
import dev.laketail.postgres.LoggedRelation.Field;
import dev.laketail.postgres.Owners.Owner;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The relations that one stream has been told about. */
final class LoggedRelations {
  private record Attribute(boolean identifies, String name, int typeOid, int typmod) {}

  private final Connections connections;
  private final Catalog catalog;
  private final Owners owners;
  private final Publications.Choice choice;
  private final Map<Long, LoggedRelation> byOid = new HashMap<>();

  LoggedRelations(
      Connections connections, Catalog catalog, Owners owners, Publications.Choice choice) {
    this.choice = choice;
    this.connections = connections;
    this.catalog = catalog;
    this.owners = owners;
  }

  /** Reads a Relation message. */
  void describe(Wire wire) throws IOException {
    long oid = wire.readUnsignedInt();
    TableName name = new TableName(wire.readString(), wire.readString());
    boolean wholeOldRows = wire.readTag() == 'f';
    List<Attribute> attributes = new ArrayList<>();
    for (int left = wire.readShort(); left > 0; left--) {
      attributes.add(
          new Attribute(wire.readTag() == 1, wire.readString(), wire.readInt(), wire.readInt()));
    }
    List<Field> fields =
        connections.call(
            connection -> {
              List<Field> typed = new ArrayList<>();
              for (Attribute sent : attributes) {
                typed.add(
                    new Field(
                        sent.name(),
                        catalog.types().codec(connection, sent.typeOid(), sent.typmod()),
                        sent.identifies()));
              }
              return typed;
            });
    Description description = new Description(oid, name, wholeOldRows, fields);
    LoggedRelation known = byOid.get(oid);
    if (known == null || !known.description().equals(description)) {
      bind(description);
    }
  }

  LoggedRelation get(Long oid) {
    LoggedRelation relation = Objects.requireNonNull(byOid.get(oid), "undescribed relation");
    return isCurrent(relation.owner(), oid) ? relation : bind(relation.description());
  }

  @SuppressWarnings("ReferenceEquality") // Runs for each row, and an unchanged owner is reused.
  private boolean isCurrent(Owner owner, Long oid) {
    return owner == owners.of(oid);
  }

  private LoggedRelation bind(Description description) {
    long oid = description.oid();
    Owner owner = owners.of(oid);
    if (owner == null) {
      connections
          .call(connection -> Catalog.atOneMoment(connection, same -> lookUp(same, oid)))
          .values()
          .forEach(owners::assign);
      owner = owners.assignDropped(oid, description.name());
    }
    if (owner.rootOid() != oid && owner.leaves().contains(oid)) {
      owners.deliver(owner.name(), oid);
    }
    LoggedRelation relation = new LoggedRelation(description, owner);
    byOid.put(oid, relation);
    return relation;
  }

  private Map<TableName, Table> lookUp(Connection connection, long oid) throws SQLException {
    return catalog.tables(
        connection, Catalog.rootOf(connection, oid), new Publications(connection, choice));
  }
}
