import static java.nio.charset.StandardCharsets.UTF_8;

import dev.laketail.testkit.Canonical;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Runs SQL for Spark.java, which starts this file from source. A request is a lake, a statement,
 * and a pattern of columns to leave out. Worker.java describes the messages.
 */
final class SparkReader {
  private static final int END = -1;
  private static final int FAILED = -2;
  private static final String CATALOG = "laketail";

  private final DataInputStream in = new DataInputStream(System.in);
  private final DataOutputStream out =
      new DataOutputStream(
          new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16));
  private final SparkSession spark =
      SparkSession.builder()
          .master("local[2]")
          .config("spark.driver.host", "127.0.0.1")
          .config("spark.driver.bindAddress", "127.0.0.1")
          .config("spark.ui.enabled", false)
          .config("spark.log.level", "WARN")
          .config("spark.sql.shuffle.partitions", 2)
          .config("spark.sql.session.timeZone", "UTC")
          .config("spark.sql.datetime.java8API.enabled", true)
          .config("spark.sql.defaultCatalog", CATALOG)
          .config(
              "spark.sql.extensions",
              "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
          .getOrCreate();

  public static void main(String[] arguments) {
    System.setOut(System.err);
    try {
      new SparkReader().serve();
    } catch (Throwable e) {
      e.printStackTrace();
    }
    // Spark's own threads would keep the process, and the test that waits for it, alive.
    System.exit(1);
  }

  private void serve() throws IOException {
    while (in.readInt() > 0) {
      try {
        answer(readString(), readString(), readString());
        out.writeInt(END);
      } catch (Exception e) {
        StringWriter trace = new StringWriter();
        e.printStackTrace(new PrintWriter(trace));
        out.writeInt(FAILED);
        writeString(trace.toString());
      }
      out.flush();
    }
  }

  /** Each request gets a session of its own, so it sees the lake as it is now. */
  private void answer(String lake, String sql, String hiddenColumns) throws IOException {
    SparkSession session = spark.newSession();
    SparkSession.setActiveSession(session);
    String prefix = "spark.sql.catalog." + CATALOG;
    session.conf().set(prefix, SparkCatalog.class.getName());
    session.conf().set(prefix + ".type", "jdbc");
    session.conf().set(prefix + ".uri", "jdbc:sqlite:" + lake + "/catalog.db");
    session.conf().set(prefix + ".jdbc.busy_timeout", "60000");
    session.conf().set(prefix + ".warehouse", lake);
    session.conf().set(prefix + ".cache-enabled", "false");
    SparkCatalog catalog = (SparkCatalog) session.sessionState().catalogManager().catalog(CATALOG);
    try {
      Dataset<Row> result = session.sql(sql);
      String[] hidden =
          Arrays.stream(result.columns())
              .filter(name -> name.matches(hiddenColumns))
              .toArray(String[]::new);
      for (Iterator<Row> rows = result.drop(hidden).toLocalIterator(); rows.hasNext(); ) {
        writeRow(rows.next());
      }
    } finally {
      ((Closeable) catalog.icebergCatalog()).close();
    }
  }

  private void writeRow(Row row) throws IOException {
    out.writeInt(row.size());
    for (int i = 0; i < row.size(); i++) {
      writeString(Canonical.text(toJava(row.get(i))));
    }
  }

  private static Object toJava(Object value) {
    if (value instanceof scala.collection.Seq<?> list) {
      return CollectionConverters.asJava(list).stream().map(SparkReader::toJava).toList();
    }
    if (value instanceof scala.collection.Map<?, ?> map) {
      Map<Object, Object> entries = new HashMap<>();
      CollectionConverters.asJava(map).forEach((k, v) -> entries.put(toJava(k), toJava(v)));
      return entries;
    }
    if (value instanceof Row struct) {
      Map<Object, Object> fields = new HashMap<>();
      for (String name : struct.schema().fieldNames()) {
        fields.put(name, toJava(struct.getAs(name)));
      }
      return fields;
    }
    return value;
  }

  private String readString() throws IOException {
    return new String(in.readNBytes(in.readInt()), UTF_8);
  }

  private void writeString(String text) throws IOException {
    if (text == null) {
      out.writeInt(-1);
    } else {
      byte[] bytes = text.getBytes(UTF_8);
      out.writeInt(bytes.length);
      out.write(bytes);
    }
  }
}
