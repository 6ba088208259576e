package dev.laketail.mysql.value;

import dev.laketail.core.RowBuilder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Applies a partial JSON update. After four bytes of length, the log has for each edit:
 *
 * <pre>
 * operation: 1 byte, length and text of the path, length and binary JSON of the value, if any
 * </pre>
 *
 * <p>Only the objects and arrays along the paths are taken apart.
 */
public final class JsonEdits {
  private static final int LENGTH_BYTES = 4;
  private static final int REPLACE = 0;
  private static final int INSERT = 1;
  private static final int REMOVE = 2;

  /** The order in which the server stores and prints the members of an object. */
  private static final Comparator<byte[]> KEY_ORDER =
      Comparator.<byte[]>comparingInt(key -> key.length).thenComparing(Arrays::compareUnsigned);

  private record Members(SortedMap<byte[], JsonValue> byKey) implements JsonValue {
    @Override
    public void print(TextBuffer text) {
      String separator = "";
      text.append('{');
      for (Map.Entry<byte[], JsonValue> member : byKey.entrySet()) {
        JsonScalars.printString(member.getKey(), 0, member.getKey().length, text.append(separator));
        member.getValue().print(text.append(": "));
        separator = ", ";
      }
      text.append('}');
    }
  }

  private record Elements(List<JsonValue> inOrder) implements JsonValue {
    @Override
    public void print(TextBuffer text) {
      text.append('[');
      for (int i = 0; i < inOrder.size(); i++) {
        inOrder.get(i).print(text.append(i == 0 ? "" : ", "));
      }
      text.append(']');
    }
  }

  private final int operation;
  private final List<JsonPath.Leg> path;
  private final JsonValue value;

  private JsonEdits(int operation, List<JsonPath.Leg> path, JsonValue value) {
    this.operation = operation;
    this.path = path;
    this.value = value;
  }

  /**
   * Adds the text of an edited document and returns the offset after the edits.
   *
   * @param beforeAt where the length of the whole earlier value is
   * @param at where the length of the edits is
   * @throws UnreadableValue if the edits do not fit the earlier value
   */
  public static int read(byte[] bytes, int beforeAt, int at, RowBuilder into) {
    TextBuffer text = TextBuffer.scratch();
    try {
      JsonValue document =
          BinaryJson.document(bytes, beforeAt + LENGTH_BYTES, end(bytes, beforeAt));
      int next = at + LENGTH_BYTES;
      while (next < end(bytes, at)) {
        int operation = bytes[next];
        int pathStart = Bytes.stringStart(bytes, next + 1);
        int pathEnd = Bytes.stringEnd(bytes, next + 1);
        String path = new String(bytes, pathStart, pathEnd - pathStart, StandardCharsets.UTF_8);
        int valueStart = operation == REMOVE ? pathEnd : Bytes.stringStart(bytes, pathEnd);
        next = operation == REMOVE ? pathEnd : Bytes.stringEnd(bytes, pathEnd);
        JsonValue value = BinaryJson.document(bytes, valueStart, next);
        document = new JsonEdits(operation, JsonPath.parse(path), value).apply(document, 0);
      }
      document.print(text);
    } catch (IndexOutOfBoundsException outside) {
      throw misfit();
    }
    text.addCheckedTo(into);
    return end(bytes, at);
  }

  private static int end(byte[] bytes, int lengthAt) {
    return lengthAt + LENGTH_BYTES + (int) Bytes.littleEndian(bytes, lengthAt, LENGTH_BYTES);
  }

  /** Returns what becomes of the value that the first legs of the path lead to. */
  private JsonValue apply(JsonValue target, int legsTaken) {
    if (legsTaken == path.size()) {
      require(operation == REPLACE);
      return value;
    }
    JsonValue opened = open(target);
    byte[] key = path.get(legsTaken).key();
    if (key != null && opened instanceof Members members) {
      editMember(members.byKey(), key, legsTaken + 1);
    } else if (key == null && opened instanceof Elements elements) {
      editElement(elements.inOrder(), path.get(legsTaken), legsTaken + 1);
    } else {
      throw misfit();
    }
    return opened;
  }

  private void editMember(SortedMap<byte[], JsonValue> members, byte[] key, int legsTaken) {
    JsonValue member = members.get(key);
    if (legsTaken == path.size() && operation == INSERT) {
      require(members.put(key, value) == null);
    } else if (member == null) {
      throw misfit();
    } else if (legsTaken == path.size() && operation == REMOVE) {
      members.remove(key);
    } else {
      members.put(key, apply(member, legsTaken));
    }
  }

  private void editElement(List<JsonValue> elements, JsonPath.Leg leg, int legsTaken) {
    long position = leg.position(elements.size());
    int nearest = (int) Math.max(0, Math.min(position, elements.size()));
    if (legsTaken == path.size() && operation == INSERT) {
      elements.add(nearest, value);
    } else if (position < 0 || position >= elements.size()) {
      throw misfit();
    } else if (legsTaken == path.size() && operation == REMOVE) {
      elements.remove(nearest);
    } else {
      elements.set(nearest, apply(elements.get(nearest), legsTaken));
    }
  }

  private static JsonValue open(JsonValue value) {
    if (value instanceof BinaryJson stored && stored.isObject()) {
      SortedMap<byte[], JsonValue> members = new TreeMap<>(KEY_ORDER);
      for (int i = 0; i < stored.count(); i++) {
        members.put(stored.key(i), stored.child(i));
      }
      return new Members(members);
    }
    if (value instanceof BinaryJson stored && stored.isArray()) {
      List<JsonValue> elements = new ArrayList<>();
      for (int i = 0; i < stored.count(); i++) {
        elements.add(stored.child(i));
      }
      return new Elements(elements);
    }
    return value;
  }

  private static void require(boolean fits) {
    if (!fits) {
      throw misfit();
    }
  }

  private static UnreadableValue misfit() {
    return new UnreadableValue("a partial JSON update does not fit the value before it");
  }
}
