package dev.laketail.pipeline.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.UUID;
import java.util.stream.Stream;

/** A file of the local state, read and written by position. */
public final class LocalFile implements AutoCloseable {
  /** A channel keeps a native buffer as large as the largest transfer of each thread. */
  private static final int MAX_TRANSFER_BYTES = 1 << 20;

  private final Path path;
  private final FileChannel channel;

  private interface Io<T> {
    T run() throws IOException;
  }

  private LocalFile(Path path, StandardOpenOption option) {
    this.path = path;
    this.channel =
        io(
            path,
            () -> {
              Files.createDirectories(path.resolveSibling(""));
              return FileChannel.open(
                  path,
                  StandardOpenOption.CREATE,
                  StandardOpenOption.READ,
                  StandardOpenOption.WRITE,
                  option);
            });
  }

  public static LocalFile open(Path path) {
    return new LocalFile(path, StandardOpenOption.WRITE);
  }

  /** Returns a new file that vanishes when it is closed or the process ends. */
  public static LocalFile temporary(Path folder) {
    return new LocalFile(
        folder.resolve(UUID.randomUUID() + ".spill"), StandardOpenOption.DELETE_ON_CLOSE);
  }

  public static void deleteTree(Path folder) {
    if (Files.exists(folder)) {
      try (Stream<Path> paths = Files.walk(folder)) {
        for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
          Files.deleteIfExists(path);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  public long size() {
    return io(path, channel::size);
  }

  public void write(long position, byte[] bytes, int offset, int length) {
    for (int done = 0; done < length; ) {
      ByteBuffer part = part(bytes, offset + done, length - done);
      long at = position + done;
      done += io(path, () -> channel.write(part, at));
    }
  }

  public void read(long position, byte[] bytes, int offset, int length) {
    for (int done = 0; done < length; ) {
      ByteBuffer part = part(bytes, offset + done, length - done);
      long at = position + done;
      int count = io(path, () -> channel.read(part, at));
      if (count < 0) {
        throw new IllegalStateException(path + " ends before byte " + at);
      }
      done += count;
    }
  }

  public MappedByteBuffer map(long position, long length) {
    return io(path, () -> channel.map(FileChannel.MapMode.READ_WRITE, position, length));
  }

  /** Also the way to free a mapped file's space, which deleting does only after a collection. */
  public void truncate(long length) {
    io(path, () -> channel.truncate(length));
  }

  public void force() {
    io(
        path,
        () -> {
          channel.force(false);
          return channel;
        });
  }

  @Override
  public void close() {
    io(
        path,
        () -> {
          channel.close();
          return channel;
        });
  }

  private static ByteBuffer part(byte[] bytes, int offset, int length) {
    return ByteBuffer.wrap(bytes, offset, Math.min(length, MAX_TRANSFER_BYTES));
  }

  private static <T> T io(Path path, Io<T> action) {
    try {
      return action.run();
    } catch (IOException e) {
      throw new UncheckedIOException(path + ": " + e.getMessage(), e);
    }
  }
}
