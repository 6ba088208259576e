package dev.laketail.app.demo;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** The demo's lake. A demo lists the files that it made, and the next one deletes only those. */
public final class DemoFolder implements AutoCloseable {
  private static final String LOCK = ".demo-lock";
  private static final String FILE_LIST = ".demo-files";
  private static final String SETTINGS = "demo.yaml";

  private final Path folder;
  private final FileChannel lock;
  private final Set<String> kept;

  private DemoFolder(Path folder, FileChannel lock) throws IOException {
    this.folder = folder;
    this.lock = lock;
    this.kept = Set.copyOf(entries(folder));
  }

  /** Takes a folder that is new, empty or an earlier demo's. */
  public static DemoFolder claim(Path path) throws IOException {
    if (Files.exists(path)
        && !Files.exists(path.resolve(LOCK))
        && !(Files.isDirectory(path) && PathUtils.isEmptyDirectory(path))) {
      throw refusal(path + " holds files that the demo did not make.");
    }
    Path folder = Files.createDirectories(path).toRealPath();
    FileChannel lock =
        FileChannel.open(folder.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    try {
      if (!tryLock(lock)) {
        throw refusal("Another demo is at work in " + path + ".");
      }
      clear(folder);
      return new DemoFolder(folder, lock);
    } catch (IOException | RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  /** Writes settings that keep everything in this folder, and returns their file's name. */
  public String writeSettings() throws IOException {
    Files.writeString(folder.resolve(SETTINGS), "lake:\n  path: .\n");
    return SETTINGS;
  }

  @Override
  public void close() throws IOException {
    try (lock) {
      List<String> made = entries(folder).stream().filter(name -> !kept.contains(name)).toList();
      Files.write(folder.resolve(FILE_LIST), made);
    }
  }

  private static boolean tryLock(FileChannel lock) throws IOException {
    try {
      return lock.tryLock() != null;
    } catch (OverlappingFileLockException heldByThisProcess) {
      return false;
    }
  }

  private static void clear(Path folder) throws IOException {
    Path list = folder.resolve(FILE_LIST);
    Set<String> made = Files.exists(list) ? Set.copyOf(Files.readAllLines(list)) : Set.of();
    List<String> entries = entries(folder);
    // Every commit writes such a file, and the catalog that the demo made now points to it.
    if (entries.stream()
        .anyMatch(name -> name.endsWith(".metadata.json") && !made.contains(name))) {
      throw refusal(folder + " holds tables that no finished demo made.");
    }
    for (String name : entries) {
      Path entry = folder.resolve(name);
      if (made.contains(name)
          && (!Files.isDirectory(entry, NOFOLLOW_LINKS) || PathUtils.isEmptyDirectory(entry))) {
        Files.delete(entry);
      }
    }
  }

  /** Lists what is in the folder, each subfolder after its contents. */
  private static List<String> entries(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths
          .map(path -> folder.relativize(path).toString())
          .filter(name -> !List.of("", LOCK, FILE_LIST).contains(name))
          .sorted(Comparator.reverseOrder())
          .toList();
    }
  }

  private static LaketailException refusal(String cause) {
    return new LaketailException(Kind.SETUP, cause + " Name a new folder with --lake.");
  }
}
