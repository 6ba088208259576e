package dev.laketail.mysql.value;

/** A part of a JSON document. */
interface JsonValue {
  /** Appends the text that the server would print. */
  void print(TextBuffer text);
}
