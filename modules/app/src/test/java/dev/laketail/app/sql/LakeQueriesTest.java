package dev.laketail.app.sql;

import static dev.laketail.app.sql.ResultFormat.CSV;
import static dev.laketail.app.sql.ResultFormat.JSON;
import static dev.laketail.app.sql.ResultFormat.TABLE;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laketail.lake.LakeSettings;
import dev.laketail.lake.LocalFileIO;
import java.io.IOException;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.logging.LogManager;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tables here come from Iceberg's own writers, as another engine's would. */
class LakeQueriesTest {
  private static final Schema IDS = new Schema(optional(1, "id", Types.LongType.get()));

  @TempDir Path folder;
  private final JdbcCatalog catalog = new JdbcCatalog();
  private LakeQueries queries;
  private int files;

  @BeforeEach
  void open() throws IOException {
    LogManager.getLogManager().reset(); // Iceberg logs each step.
    Path lake = folder.resolve("it's [a] *lake? {x} 100%/id=7");
    catalog.initialize(
        "test",
        Map.of(
            "uri", "jdbc:sqlite:" + folder.resolve("catalog.db"),
            "warehouse", "file:" + lake,
            "io-impl", LocalFileIO.class.getName()));
    queries = new LakeQueries(catalog, LakeSettings.at(lake));
  }

  @AfterEach
  void close() throws Exception {
    queries.close();
    catalog.close();
  }

  @Test
  void deletesThatSpanFilesRemoveExactlyTheirRowsUnderAnyFilter() throws IOException {
    Table table = create("silver", "t", IDS);
    Random random = new Random(7);
    TreeSet<Long> alive = new TreeSet<>();
    List<DataFile> data = new ArrayList<>();
    for (long first = 0; first < 15_000; first += 3000) {
      List<Long> ids = LongStream.range(first, first + 3000).boxed().toList();
      alive.addAll(ids);
      data.add(append(table, ids.stream().map(id -> row(IDS.asStruct(), id)).toList()));
    }
    for (int round = 0; round < 3; round++) {
      PositionDeleteWriter<Record> deletes =
          Parquet.writeDeletes(newFile(table)).withSpec(table.spec()).buildPositionWriter();
      try (deletes) {
        for (int id : random.ints(2000, 0, 15_000).sorted().toArray()) {
          alive.remove((long) id);
          deletes.write(
              PositionDelete.<Record>create().set(data.get(id / 3000).location(), id % 3000));
        }
      }
      table.newRowDelta().addDeletes(deletes.toDeleteFile()).commit();
    }
    table.newDelete().deleteFile(data.get(1)).commit();
    alive.subSet(3000L, 6000L).clear();

    assertThat(ids("select id from silver.t order by id")).containsExactlyElementsOf(alive);
    assertThat(ids("from t where id > 13000 order by id desc"))
        .containsExactlyElementsOf(alive.tailSet(13_000L, false).descendingSet());
    assertThat(ids("select count(*) from silver.t")).containsExactly((long) alive.size());
  }

  @Test
  void columnsAreMatchedByFieldIdAtEveryDepth() throws IOException {
    Types.StructType before =
        Types.StructType.of(
            optional(10, "a", Types.IntegerType.get()),
            optional(11, "tags", Types.ListType.ofOptional(12, Types.StringType.get())));
    Table table =
        create(
            "bronze",
            "o'\"dd",
            new Schema(
                optional(1, "a", Types.IntegerType.get()),
                optional(2, "b", Types.StringType.get()),
                optional(3, "_before", before),
                optional(
                    4,
                    "_raw",
                    Types.MapType.ofOptional(
                        13, 14, Types.StringType.get(), Types.StringType.get()))));
    Types.StructType row = table.schema().asStruct();
    append(
        table,
        List.of(
            row(row, 1, "dropped", row(before, 5, Arrays.asList("x", null)), Map.of("k", "v")),
            row(row, 2, null, null, null)));
    table.updateSchema().deleteColumn("b").updateColumn("a", Types.LongType.get()).commit();
    table
        .updateSchema()
        .renameColumn("a", "file_row_number")
        .renameColumn("_before.a", "z")
        .commit();
    table
        .updateSchema()
        .addColumn("b", Types.StringType.get())
        .addColumn("_before", "a", Types.DateType.get())
        .commit();

    assertThat(print("from bronze.\"o'\"\"dd\"", JSON))
        .isEqualTo(
            """
            [{"file_row_number":1,"_before":{"z":5,"tags":["x",null],"a":null},"_raw":{"k":"v"},"b":null},
             {"file_row_number":2,"_before":null,"_raw":null,"b":null}]
            """);
  }

  @Test
  void aTableWithoutASnapshotHasItsColumnsAndNoRows() throws IOException {
    create("gold", "t_history", IDS);
    create("laketail", "checkpoint", IDS);

    assertThat(print("select * from gold.t_history", CSV)).isEqualTo("id\n");
    assertThat(print("select * from gold.t_history", JSON)).isEqualTo("[]\n");
    assertThat(print("select name, column_types from (show all tables)", CSV))
        .isEqualTo("name,column_types\nt_history,\"[\"\"BIGINT\"\"]\"\n");
  }

  @Test
  void onlyTheTablesThatAQueryNamesAreOpened() throws IOException {
    append(create("silver", "good", IDS), List.of(row(IDS.asStruct(), 1L)));
    Table broken = create("silver", "broken", IDS);
    append(broken, List.of(row(IDS.asStruct(), 2L)));
    Files.delete(LocalFileIO.path(broken.currentSnapshot().manifestListLocation()));

    assertThat(ids("with mine as (from SILVER.Good) select * from mine;")).containsExactly(1L);
  }

  @Test
  void aRenamedLayerIsFoundWithoutTheSettings() throws IOException {
    append(create("current", "t", IDS), List.of(row(IDS.asStruct(), 1L)));
    assertThat(ids("from \"current\".t")).containsExactly(1L);
  }

  @Test
  void aPathMayHoldABackslashAmongItsWildcards() throws IOException {
    append(create("silver", "a\\b", IDS), List.of(row(IDS.asStruct(), 1L)));
    assertThat(ids("from silver.\"a\\b\"")).containsExactly(1L);
  }

  @Test
  void aMistypedNameGetsASuggestion() {
    create("silver", "orders", IDS);
    assertThatThrownBy(() -> print("select * from silver.order", CSV))
        .hasMessageContaining("orders");
  }

  @Test
  void everyTypeIsExactInEveryFormat() throws IOException {
    String query =
        """
        select 9223372036854775807 big, 0.50::decimal(2,2) part,
          12345678901234567890123456789.123456789::decimal(38,9) wide, 0.1::float f,
          '-inf'::double inf, '\\x00a\\xFF'::blob bytes, date '0044-03-15 (BC)' bc,
          timestamptz '1500-01-01 02:00:00.000001+02' as tz, true yes, null as nil, '' blank,
          'NULL' word, ['nan'::double, 1.5] list, {k: 'NaN', n: 9223372036854775807} struct
        """;
    assertThat(print(query, JSON))
        .isEqualTo(
            """
            [{"big":9223372036854775807,"part":0.50,"wide":12345678901234567890123456789.123456789,\
            "f":0.1,"inf":"-Infinity","bytes":"\\\\x00a\\\\xFF","bc":"0044-03-15 (BC)",\
            "tz":"1500-01-01 00:00:00.000001+00","yes":true,"nil":null,"blank":"","word":"NULL",\
            "list":["NaN",1.5],"struct":{"k":"NaN","n":9223372036854775807}}]
            """);
    assertThat(print(query, CSV).lines().toList().get(1))
        .isEqualTo(
            """
            9223372036854775807,0.50,12345678901234567890123456789.123456789,0.1,-Infinity,\
            \\x00a\\xFF,0044-03-15 (BC),1500-01-01 00:00:00.000001+00,true,,"",NULL,\
            "[""NaN"",1.5]","{""k"":""NaN"",""n"":9223372036854775807}\"""");
    assertThat(print(query, TABLE).lines().toList().get(2).split(" {2,}"))
        .containsExactly(
            "9223372036854775807",
            "0.50",
            "12345678901234567890123456789.123456789",
            "0.1",
            "-Infinity",
            "\\x00a\\xFF",
            "0044-03-15 (BC)",
            "1500-01-01 00:00:00.000001+00",
            "true",
            "NULL",
            "\"\"",
            "\"NULL\"",
            "[\"NaN\",1.5]",
            "{\"k\":\"NaN\",\"n\":9223372036854775807}");
  }

  @Test
  void aTableLinesUpAndHoldsNoControlCharacter() throws IOException {
    assertThat(
            print(
                "from (values ('東京', 1), (chr(27) || '[2J' || chr(10), 200), (' é', 3)) v(text, n)",
                TABLE))
        .isEqualTo(
            """
            text             n
            -------------  ---
            東京             1
            "\\u001b[2J\\n"  200
            " é"             3
            (3 rows)
            """);
  }

  @Test
  void repeatedColumnNamesLoseNoValueInJson() throws IOException {
    assertThat(print("select 1 a, 2 a, 3 a_1", JSON))
        .isEqualTo("[{\"a\":1,\"a_2\":2,\"a_1\":3}]\n");
  }

  @Test
  void rowsAreWrittenBeforeTheResultEnds() {
    Writer refusing =
        new StringWriter() {
          @Override
          public StringWriter append(CharSequence line) {
            if (line.toString().equals("5\n")) {
              throw new IllegalStateException("seen enough");
            }
            return this;
          }
        };
    assertThatThrownBy(() -> queries.print("from range(1000000000000)", CSV, refusing))
        .hasMessage("seen enough");
  }

  @Test
  void aFailureIsReportedWhetherItComesEarlyOrLate() {
    for (int row : new int[] {0, 900_000}) {
      String query = "select if(i = %d, error('boom'), i) from range(1000000) r(i)".formatted(row);
      assertThatThrownBy(() -> print(query, CSV)).hasMessageContaining("boom");
    }
  }

  @Test
  void onlyOneReadingStatementIsRun() {
    String copy = "copy (select 1) to " + Sql.literal(folder.resolve("out.csv").toString());
    for (String statement :
        List.of(
            copy,
            copy + "; select 1",
            "with c as (" + copy + ") select 1",
            "create table t(a int)",
            "")) {
      assertThatThrownBy(() -> print(statement, CSV)).hasMessageContaining("only reads");
    }
    assertThat(folder.resolve("out.csv")).doesNotExist();
  }

  private Table create(String schema, String name, Schema columns) {
    return catalog.createTable(
        TableIdentifier.of(schema, name), columns, PartitionSpec.unpartitioned());
  }

  private OutputFile newFile(Table table) {
    return table.io().newOutputFile(table.location() + "/data/" + files++ + ".parquet");
  }

  private DataFile append(Table table, List<Record> rows) {
    try {
      DataWriter<Record> writer =
          Parquet.writeData(newFile(table))
              .forTable(table)
              .createWriterFunc(GenericParquetWriter::create)
              .build();
      try (writer) {
        writer.write(rows);
      }
      table.newAppend().appendFile(writer.toDataFile()).commit();
      return writer.toDataFile();
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  private static Record row(Types.StructType type, Object... values) {
    Record row = GenericRecord.create(type);
    for (int i = 0; i < values.length; i++) {
      row.set(i, values[i]);
    }
    return row;
  }

  private List<Long> ids(String query) throws IOException {
    return print(query, CSV).lines().skip(1).map(Long::valueOf).toList();
  }

  private String print(String query, ResultFormat format) throws IOException {
    StringWriter out = new StringWriter();
    queries.print(query, format, out);
    return out.toString();
  }
}
