package dev.laketail.core;

/** What a record in bronze says; its code is the value of {@code _op}. */
public enum Op {
  READ("r"),
  INSERT("c"),
  UPDATE("u"),
  DELETE("d"),
  TRUNCATE("t"),
  /** From here on, the log may lack changes of the table. */
  GAP("g"),
  /** From here on, the table has other columns. */
  SCHEMA("s");

  private final String code;

  Op(String code) {
    this.code = code;
  }

  public String code() {
    return code;
  }
}
