package dev.laketail.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A child process that answers requests until this JVM ends, and with it the child's input.
 *
 * <p>A request is a count and that many strings. An answer is parts, each led by a count, then
 * {@code END}, or {@code FAILED} and a string. A string is its length (-1 for null) and UTF-8.
 */
final class Worker {
  private static final int END = -1;
  private static final int FAILED = -2;

  interface PartReader {
    void read(int count, DataInputStream in) throws IOException;
  }

  private final String name;
  private final Path log;
  private final DataOutputStream out;
  private final DataInputStream in;

  /** Starts the command in a temporary folder. */
  Worker(String name, List<String> command) throws IOException {
    this.name = name;
    Path folder = Files.createTempDirectory("laketail-" + name);
    log = folder.resolve("errors.log");
    Process process =
        new ProcessBuilder(command).directory(folder.toFile()).redirectError(log.toFile()).start();
    out = new DataOutputStream(process.getOutputStream());
    in = new DataInputStream(new BufferedInputStream(process.getInputStream(), 1 << 16));
    Unchecked.Action stop =
        () -> {
          process.destroyForcibly().waitFor();
          Programs.deleteTree(folder);
        };
    Runtime.getRuntime().addShutdownHook(new Thread(() -> Unchecked.run(stop)));
  }

  synchronized void ask(List<String> request, PartReader reader) {
    try {
      send(request);
      for (int count = in.readInt(); count != END; count = in.readInt()) {
        if (count == FAILED) {
          throw new IllegalStateException(name + " failed: " + readString(in));
        }
        reader.read(count, in);
      }
    } catch (IOException e) {
      String errors = Unchecked.get(() -> Files.readString(log));
      throw new IllegalStateException(name + " has ended. It said:\n" + errors, e);
    }
  }

  static @Nullable String readString(DataInputStream in) throws IOException {
    int length = in.readInt();
    return length < 0 ? null : new String(readBytes(in, length), UTF_8);
  }

  static byte[] readBytes(DataInputStream in, int length) throws IOException {
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return bytes;
  }

  private void send(List<String> request) throws IOException {
    out.writeInt(request.size());
    for (String text : request) {
      byte[] bytes = text.getBytes(UTF_8);
      out.writeInt(bytes.length);
      out.write(bytes);
    }
    out.flush();
  }
}
