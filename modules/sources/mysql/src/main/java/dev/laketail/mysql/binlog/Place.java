package dev.laketail.mysql.binlog;

/**
 * A place in one server's binlog. Files go by their numbers, since binlog.1000000 sorts before
 * binlog.999999 as text.
 */
public record Place(String file, long offset) implements Comparable<Place> {
  static final int FIRST_OFFSET = 4;

  public static Place startOf(String file) {
    return new Place(file, FIRST_OFFSET);
  }

  long fileNumber() {
    return Long.parseLong(file, file.lastIndexOf('.') + 1, file.length(), 10);
  }

  public boolean isBefore(Place other) {
    return compareTo(other) < 0;
  }

  @Override
  public int compareTo(Place other) {
    return file.equals(other.file)
        ? Long.compare(offset, other.offset)
        : Long.compare(fileNumber(), other.fileNumber());
  }

  @Override
  public String toString() {
    return "file=" + file + " pos=" + offset;
  }
}
