package dev.laketail.lake;

import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.Set;

/**
 * Shows that a run is at work on a lake; the system releases it when the process dies. It only
 * spares a second run the trouble: what keeps a lake right is that commits are conditional.
 *
 * <p>Byte 0 of the file admits one run. Byte 1 is what onlookers test, so that looking never makes
 * a run fail to start.
 */
public final class RunLock implements AutoCloseable {
  /** Closing any channel of a file drops this process's locks on it, so we never open it twice. */
  private static final Set<Path> HELD_HERE = new HashSet<>();

  private final Path file;
  private final FileChannel channel;

  private RunLock(Path file, FileChannel channel) {
    this.file = file;
    this.channel = channel;
  }

  public static RunLock acquire(Path lake) {
    synchronized (HELD_HERE) {
      try {
        Files.createDirectories(lake);
        Path file = fileIn(lake);
        if (!HELD_HERE.contains(file)) {
          FileChannel channel =
              FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
          if (channel.tryLock(0, 1, false) != null) {
            channel.lock(1, 1, false);
            HELD_HERE.add(file);
            return new RunLock(file, channel);
          }
          channel.close();
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      throw taken(lake);
    }
  }

  public static boolean isHeld(Path lake) {
    synchronized (HELD_HERE) {
      try {
        if (!Files.isDirectory(lake) || !Files.exists(fileIn(lake))) {
          return false;
        }
        if (HELD_HERE.contains(fileIn(lake))) {
          return true;
        }
        try (FileChannel channel = FileChannel.open(fileIn(lake));
            FileLock look = channel.tryLock(1, 1, true)) {
          return look == null;
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static LaketailException taken(Path lake) {
    return new LaketailException(
        Kind.SETUP,
        "Another laketail is already running on the lake in %s. Stop it first, or name another lake with --lake."
            .formatted(lake));
  }

  private static Path fileIn(Path lake) throws IOException {
    return lake.toRealPath().resolve("run.lock");
  }

  @Override
  public void close() {
    synchronized (HELD_HERE) {
      try {
        channel.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      } finally {
        HELD_HERE.remove(file);
      }
    }
  }
}
