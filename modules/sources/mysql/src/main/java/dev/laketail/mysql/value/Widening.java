package dev.laketail.mysql.value;

import dev.laketail.core.ValueType;

/** Decides whether a change of type leaves a column's cells as they are. */
final class Widening {
  private Widening() {}

  static boolean keepsCells(Declaration from, Declaration to) {
    if (from.family() != to.family() || !keepsCharacters(from.charset(), to.charset())) {
      return false;
    }
    boolean keepsSign = from.isUnsigned() || !to.isUnsigned();
    boolean sameShape = from.is(to.name()) && from.arguments().equals(to.arguments());
    boolean sameLakeType = Codecs.lakeType(from).equals(Codecs.lakeType(to));
    return (sameLakeType || isNumberInLake(to))
        && switch (to.family()) {
          case INTEGER -> keepsSign && magnitudeBits(to) >= magnitudeBits(from);
          case DECIMAL -> keepsSign && to.scale() == from.scale() && to.size() >= from.size();
          case FLOAT -> keepsSign && sameShape;
          case BIT -> to.size() >= from.size() && (to.size() + 7) / 8 == (from.size() + 7) / 8;
          case YEAR -> (from.size() == 2) == (to.size() == 2);
          case DATE, TIME, JSON, IDENTIFIER, VECTOR -> sameShape;
          case TEXT, BINARY -> keepsStrings(from, to);
          case LABELS -> from.is(to.name()) && new LabelCodec(to).continues(new LabelCodec(from));
          case GEOMETRY -> to.is("geometry") || sameShape;
          case UNKNOWN -> false;
        };
  }

  /** An exact number has the same cell in any width, unless it lands as text. */
  private static boolean isNumberInLake(Declaration type) {
    return (type.family() == Family.INTEGER || type.family() == Family.DECIMAL)
        && !Codecs.lakeType(type).equals(ValueType.STRING);
  }

  private static boolean keepsCharacters(String from, String to) {
    return from.equals(to) || (from.equals("utf8mb3") && to.equals("utf8mb4"));
  }

  private static int magnitudeBits(Declaration integer) {
    return 8 * integer.width() - (integer.isUnsigned() ? 0 : 1);
  }

  private static boolean keepsStrings(Declaration from, Declaration to) {
    if (from.is("char") || to.isPadded()) {
      // CHAR drops trailing spaces, or keeps its padding if the ALTER's sql_mode says so, and a
      // longer BINARY gains zeros.
      return from.is(to.name())
          && (to.is("char") ? to.size() >= from.size() : to.size() == from.size());
    }
    if (to.isLargeObject()) {
      return to.maxBytes() >= from.maxBytes();
    }
    return to.size() >= (from.isLargeObject() ? from.maxBytes() : from.size());
  }
}
