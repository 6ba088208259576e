package dev.laketail.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;

/** Looks for text in the bytes of files, and in what Parquet and Avro files decompress to. */
final class FileSearch {
  private FileSearch() {}

  static List<Path> filesWith(String text, Path folder) throws IOException, SQLException {
    List<Path> found = new ArrayList<>();
    try (Stream<Path> files = Files.walk(folder);
        Connection duckdb = DriverManager.getConnection("jdbc:duckdb:")) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (Files.readString(file, ISO_8859_1).contains(text)
            || decoded(file, duckdb).contains(text)) {
          found.add(folder.relativize(file));
        }
      }
    }
    return found;
  }

  private static String decoded(Path file, Connection duckdb) throws IOException, SQLException {
    StringBuilder text = new StringBuilder();
    if (file.toString().endsWith(".parquet")) {
      try (PreparedStatement query =
          duckdb.prepareStatement("SELECT t::varchar FROM read_parquet(?) t")) {
        query.setString(1, file.toString());
        for (ResultSet rows = query.executeQuery(); rows.next(); ) {
          text.append(rows.getString(1));
        }
      }
    } else if (file.toString().endsWith(".avro")) {
      try (var records =
          new DataFileStream<>(Files.newInputStream(file), new GenericDatumReader<>())) {
        records.forEach(text::append);
      }
    }
    return text.toString();
  }
}
