package dev.laketail.lake;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.io.SupportsBulkOperations;

/** Files on a local disk. A file is on the disk once it is closed, so a commit may name it. */
public final class LocalFileIO implements SupportsBulkOperations {
  private static final long serialVersionUID = 1L;
  private static final Pattern SCHEME = Pattern.compile("^file:(//)?");

  /** Locations are not percent-encoded, as no Iceberg reader decodes them. */
  public static Path path(String location) {
    return Path.of(SCHEME.matcher(location).replaceFirst(""));
  }

  static String location(Path path) {
    return "file://" + path.toAbsolutePath().normalize();
  }

  @Override
  public InputFile newInputFile(String location) {
    return new LocalFile(location);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new LocalFile(location);
  }

  @Override
  public void deleteFile(String location) {
    try {
      Files.deleteIfExists(path(location));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    locations.forEach(this::deleteFile);
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  private record LocalFile(String location) implements InputFile, OutputFile {
    @Override
    public long getLength() {
      return path(location).toFile().length();
    }

    @Override
    public SeekableInputStream newStream() {
      return org.apache.iceberg.Files.localInput(path(location).toFile()).newStream();
    }

    @Override
    public boolean exists() {
      return Files.exists(path(location));
    }

    @Override
    public PositionOutputStream create() {
      return open(StandardOpenOption.CREATE_NEW);
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return open(StandardOpenOption.CREATE);
    }

    @Override
    public InputFile toInputFile() {
      return this;
    }

    private PositionOutputStream open(StandardOpenOption creation) {
      Path path = path(location);
      try {
        Files.createDirectories(path.resolveSibling(""));
        return new DurableStream(
            path,
            FileChannel.open(
                path, creation, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static final class DurableStream extends PositionOutputStream {
    private final Path path;
    private final FileChannel channel;
    private final OutputStream out;
    private long position;

    DurableStream(Path path, FileChannel channel) {
      this.path = path;
      this.channel = channel;
      this.out = new BufferedOutputStream(Channels.newOutputStream(channel), 64 << 10);
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void write(int b) throws IOException {
      out.write(b);
      position++;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
      position += length;
    }

    @Override
    public void close() throws IOException {
      if (channel.isOpen()) {
        try (channel;
            FileChannel folder = FileChannel.open(path.resolveSibling(""))) {
          out.flush();
          channel.force(false);
          folder.force(false);
        }
      }
    }
  }
}
