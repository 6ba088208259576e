package dev.laketail.lake;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/** The partition values of a file, in Iceberg's own representation. */
public record Partition(List<@Nullable Object> values) implements StructLike {
  public static final Partition NONE = new Partition(List.of());

  public static Partition copyOf(StructLike partition) {
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 0; i < partition.size(); i++) {
      Object value = partition.get(i, Object.class);
      values.add(value instanceof CharSequence text ? text.toString() : value);
    }
    return new Partition(values);
  }

  @Override
  public int size() {
    return values.size();
  }

  @Override
  public <T> @Nullable T get(int position, Class<T> type) {
    return type.cast(values.get(position));
  }

  @Override
  public <T> void set(int position, T value) {
    throw new UnsupportedOperationException();
  }
}
