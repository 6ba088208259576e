package dev.laketail.core;

/** A table at the source, with both parts exactly as the source spells them. */
public record TableName(String schema, String name) {
  @Override
  public String toString() {
    return schema + "." + name;
  }
}
