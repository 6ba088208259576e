package dev.laketail.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import dev.laketail.core.source.SourceColumn;
import java.math.BigDecimal;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.Random;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * A column of a {@link ChangingTable}. Its values are Long, Double, BigDecimal, String or RAW.
 *
 * @param id stays through renames and changes of type
 * @param retypes counts the changes of type that were no widening
 */
record Field(int id, String name, ValueType type, Role role, int retypes) {
  /** A number that the lake cannot hold. */
  static final Object RAW = Double.NaN;

  /** Every value of a protected column has this in it. */
  static final String SECRET = "SECRET";

  enum Role {
    PLAIN,
    UNIQUE,
    /** The log leaves it out of an update that does not change it. */
    LARGE,
    /** The column of a foreign key. */
    PARENT,
    EXCLUDED,
    HASHED
  }

  SourceColumn column() {
    return new SourceColumn(name, type);
  }

  Field named(String other) {
    return new Field(id, other, type, role, retypes);
  }

  boolean isProtected() {
    return role == Role.EXCLUDED || role == Role.HASHED;
  }

  /** Equal numbers give equal values, which mostly differ from those of other columns. */
  Object value(int number) {
    int own = role == Role.UNIQUE || role == Role.PARENT ? number : id * 100 + number;
    return switch (type.kind()) {
      case INT -> (long) own;
      case LONG -> role == Role.PLAIN ? own + (1L << 40) : (long) own;
      case FLOAT -> (double) (own / 10f);
      case DOUBLE -> own / 10d;
      case DECIMAL -> BigDecimal.valueOf(own * 25L, type.scale());
      default ->
          isProtected() ? SECRET + own : ("" + own).repeat(role == Role.LARGE ? number * 40 : 1);
    };
  }

  Object anyValue(Random random, boolean mayBeRaw) {
    int number = random.nextInt(6) - 1;
    if (number == 0 && mayBeRaw && role == Role.PLAIN && type.kind() == ValueType.Kind.INT) {
      return RAW;
    }
    return number < 0 ? null : value(number);
  }

  void add(Object value, RowBuilder row) {
    if (value == null) {
      row.addNull();
    } else if (value.equals(RAW)) {
      row.startRaw().addNull().addString("NaN");
    } else {
      switch (type.kind()) {
        case INT, LONG -> row.addLong((Long) value);
        case FLOAT -> row.addFloat(((Double) value).floatValue());
        case DOUBLE -> row.addDouble((Double) value);
        case DECIMAL -> row.addUnscaled(((BigDecimal) value).unscaledValue());
        default -> row.addString((String) value);
      }
    }
  }

  Object inLake(Object value) {
    if (value == null || value.equals(RAW)) {
      return null;
    }
    return role == Role.HASHED ? hash((String) value) : value;
  }

  private static String hash(String value) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(Rig.HASH_KEY.getBytes(UTF_8), "HmacSHA256"));
      return HexFormat.of().formatHex(mac.doFinal(value.getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
