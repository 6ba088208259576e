package dev.laketail.pipeline.derive;

import dev.laketail.core.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says which steps of the lake a table's cache can be opened at. It is written before a step's
 * commits, so the step that the lake shows after a crash is one of the two.
 *
 * @param boot the start of the machine during which the files were written, as they may not all
 *     have reached the disk; null if they have
 * @param generation names the folder of the stores
 * @param historyFiles what {@code next} commits to history, should only silver have got its part
 */
record CacheStamp(
    int format,
    @Nullable String boot,
    String generation,
    long compactedBytes,
    @Nullable Mark settled,
    @Nullable Mark next,
    List<String> historyFiles) {

  static final int FORMAT = 1;
  static final String THIS_BOOT = thisBoot();

  /** The version of each store at a step. */
  record Mark(String step, List<Long> versions) {}

  /** Returns null where there is no stamp to trust. */
  static @Nullable CacheStamp read(Path folder) {
    try {
      CacheStamp stamp = Json.read(Files.readString(file(folder)), CacheStamp.class);
      boolean trusted = stamp.boot == null || stamp.boot.equals(THIS_BOOT);
      return trusted && stamp.format == FORMAT ? stamp : null;
    } catch (IOException | UncheckedIOException e) {
      return null;
    }
  }

  @Nullable Mark markOf(String step) {
    if (next != null && next.step().equals(step)) {
      return next;
    }
    return settled != null && settled.step().equals(step) ? settled : null;
  }

  /** A stamp that replaces one of flushed files must be on the disk before those change. */
  void write(Path folder, boolean durably) {
    try {
      Path draft = Files.createDirectories(folder).resolve("stamp.next");
      Files.writeString(draft, Json.write(this));
      Files.move(draft, file(folder), StandardCopyOption.ATOMIC_MOVE);
      if (durably) {
        try (FileChannel entries = FileChannel.open(folder)) {
          entries.force(false);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path file(Path folder) {
    return folder.resolve("stamp.json");
  }

  private static String thisBoot() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
    } catch (IOException notLinux) {
      return ProcessHandle.of(1)
          .flatMap(init -> init.info().startInstant())
          .orElseGet(Instant::now)
          .toString();
    }
  }
}
