package dev.laketail.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Flink CDC copying the source's only table into one Iceberg upsert table. */
record Flink(SourceDatabase source, Scratch scratch, PeerJvm jvm) implements Contender {
  private static final String MAIN_CLASS = "dev.laketail.bench.flink.FlinkPeer";

  @Override
  public void holdLog() {
    source.holdLog(Entrant.FLINK);
  }

  @Override
  public Result run(Work work) throws IOException, InterruptedException {
    Path folder = scratch.folder("flink-" + work.phase());
    Path lake = folder.resolve("lake");
    Path script = Files.write(folder.resolve("job.sql"), statements(work.phase(), lake));
    // A deleted row adds no record to the table, so the written rows are the ones to await.
    Usage usage =
        jvm.run(
            Entrant.FLINK,
            MAIN_CLASS,
            folder,
            work.written(),
            script.toString(),
            lake.resolve("default/target").toString(),
            work.phase() == Phase.SNAPSHOT ? "2" : "1");
    return new Result(Entrant.FLINK, work, usage, 0, 0);
  }

  private List<String> statements(Phase phase, Path lake) {
    String table = source.tables().get(0);
    String columns = columnsAndKey(table);
    return List.of(
        "create catalog lake with ('type' = 'iceberg', 'catalog-type' = 'hadoop', 'warehouse' = '%s')"
            .formatted(lake.toString().replace("'", "''")),
        "create database if not exists lake.`default`",
        """
        create table lake.`default`.target (%s) \
        with ('format-version' = '2', 'write.upsert.enabled' = 'true')"""
            .formatted(columns),
        "create table origin (%s) with (%s)".formatted(columns, sourceOptions(phase, table)),
        "insert into lake.`default`.target select * from origin");
  }

  private String sourceOptions(Phase phase, String table) {
    return """
    %s, 'hostname' = '127.0.0.1', 'port' = '%d', 'database-name' = '%s', 'table-name' = '%s', \
    'scan.incremental.snapshot.enabled' = 'true', \
    'scan.incremental.snapshot.chunk.size' = '100000', \
    'scan.incremental.snapshot.backfill.skip' = 'true'"""
        .formatted(
            source.flinkOptions(phase),
            source.database().server().port(),
            source.database().name(),
            table);
  }

  /** Only the key is declared not null, since a delete may carry nothing else. */
  private String columnsAndKey(String table) {
    return "%s, primary key (`%s`) not enforced"
        .formatted(
            String.join(", ", source.flinkColumns(table)),
            String.join("`, `", source.keyNames(table)));
  }
}
