package dev.laketail.bench;

import dev.laketail.testkit.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Flink CDC copying the source's only table into one Iceberg upsert table. */
record Flink(SourceDatabase source, Scratch scratch, PeerJvm jvm) implements Contender {
  private static final String MAIN_CLASS = "dev.laketail.bench.flink.FlinkPeer";

  @Override
  public void holdLog() {
    source.createSlot(slot(Phase.CHANGES));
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
    'connector' = 'postgres-cdc', 'hostname' = '127.0.0.1', 'port' = '%d', \
    'username' = '%s', 'password' = '%s', \
    'database-name' = '%s', 'schema-name' = 'public', 'table-name' = '%s', \
    'decoding.plugin.name' = 'pgoutput', 'changelog-mode' = 'upsert', \
    'debezium.publication.autocreate.mode' = 'disabled', 'debezium.publication.name' = '%s', \
    'slot.name' = '%s', 'scan.startup.mode' = '%s', \
    'scan.incremental.snapshot.enabled' = 'true', \
    'scan.incremental.snapshot.chunk.size' = '100000', \
    'scan.incremental.snapshot.backfill.skip' = 'true'"""
        .formatted(
            source.database().server().port(),
            PostgresServer.USER,
            PostgresServer.PASSWORD,
            source.database().name(),
            table,
            SourceDatabase.PUBLICATION,
            slot(phase),
            phase == Phase.SNAPSHOT ? "snapshot" : "committed-offset");
  }

  /** Only the key is declared not null, since a delete carries nothing else. */
  private String columnsAndKey(String table) {
    List<String> columns =
        source.column(
            """
            select format('`%%s` %%s', attname, case
                when atttypid in ('text'::regtype, 'varchar'::regtype, 'uuid'::regtype) then 'string'
                when atttypid = 'timestamptz'::regtype then 'timestamp_ltz(6)'
                else format_type(atttypid, atttypmod) end)
            from pg_attribute where attrelid = '%s'::regclass and attnum > 0 order by attnum"""
                .formatted(table));
    List<String> key =
        source.column(
            """
            select format('`%%s`', attname)
            from pg_constraint join pg_attribute on attrelid = conrelid and attnum = any (conkey)
            where conrelid = '%s'::regclass and contype = 'p'
            order by array_position(conkey, attnum)"""
                .formatted(table));
    return "%s, primary key (%s) not enforced"
        .formatted(String.join(", ", columns), String.join(", ", key));
  }

  private static String slot(Phase phase) {
    return "flink_" + phase;
  }
}
