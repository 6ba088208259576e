package dev.laketail.bench;

import dev.laketail.testkit.Database;
import dev.laketail.testkit.PostgresServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.opentest4j.TestAbortedException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The benchmark's command line, and the order in which things run. */
@Command(
    name = "./benchmark",
    description = "Times laketail, Flink CDC and Debezium on one PostgreSQL server.",
    sortOptions = false,
    footer = "%nExample: ./benchmark --scale 0.1 --only laketail,flink --workload hot-keys")
public final class Benchmark implements Callable<Integer> {
  private static final int POSTGRES_VERSION = 18;

  @Option(
      names = "--workload",
      paramLabel = "NAME",
      description = "One of ${COMPLETION-CANDIDATES}. Default: ${DEFAULT-VALUE}.")
  private Workload workload = Workload.ORDERS;

  @Option(names = "--scale", paramLabel = "FRACTION", description = "Of the full size. Default: 1.")
  private double scale = 1;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "NAME",
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
  private Set<Entrant> entrants = EnumSet.allOf(Entrant.class);

  @Option(
      names = "--phase",
      paramLabel = "NAME",
      description = "snapshot or changes. Default: both.")
  private Set<Phase> phases = EnumSet.allOf(Phase.class);

  @Option(names = "--runs", paramLabel = "N", description = "Reports the median. Default: 1.")
  private int runs = 1;

  @Option(
      names = "--java-opts",
      paramLabel = "OPTIONS",
      description = "Extra JVM options for laketail, such as a profiler's.")
  private String javaOptions = "";

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this help.")
  boolean help;

  private final List<Result> results = new ArrayList<>();

  private Benchmark() {}

  public static void main(String[] args) {
    System.exit(new CommandLine(new Benchmark()).execute(args));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (!Double.isFinite(scale) || scale <= 0 || runs < 1) {
      throw new ParameterException(new CommandLine(this), "--scale and --runs must be above 0.");
    }
    // Without autovacuum, no background work falls into one contender's time alone.
    try (PostgresServer server =
        PostgresServer.start(POSTGRES_VERSION, "fsync=on", "autovacuum=off")) {
      for (int run = 1; run <= runs; run++) {
        runOnce(server);
      }
    } catch (BenchmarkFailure | TestAbortedException failure) {
      System.err.println("The benchmark failed. " + failure.getMessage());
      return 1;
    }
    System.out.printf(
        "%s at scale %s, median of %d, on %d cores with PostgreSQL %d and Java %s%n%n%s",
        workload,
        scale,
        runs,
        Runtime.getRuntime().availableProcessors(),
        POSTGRES_VERSION,
        Runtime.version().feature(),
        new Report(results).table());
    return 0;
  }

  private void runOnce(PostgresServer server) throws IOException, InterruptedException {
    try (Database database = server.createDatabase();
        Scratch scratch = new Scratch()) {
      SourceDatabase source = new SourceDatabase(database, workload, scale);
      System.err.println("Loading " + workload);
      Work snapshot = source.load();
      List<Contender> contenders = contenders(source, scratch);
      if (phases.contains(Phase.SNAPSHOT)) {
        for (Contender contender : contenders) {
          time(contender, snapshot);
        }
      }
      if (phases.contains(Phase.CHANGES)) {
        System.err.println("Making the changes");
        for (Contender contender : contenders) {
          contender.holdLog();
        }
        Work changes = source.change();
        for (Contender contender : contenders) {
          source.readLog();
          time(contender, changes);
        }
      }
    }
  }

  private List<Contender> contenders(SourceDatabase source, Scratch scratch) throws IOException {
    Meter meter = new Meter(source, scratch);
    PeerJvm jvm = new PeerJvm(meter);
    List<Contender> contenders = new ArrayList<>();
    if (entrants.contains(Entrant.LAKETAIL)) {
      contenders.add(new Laketail(source, meter, scratch.folder("laketail"), javaOptions));
    }
    if (entrants.contains(Entrant.FLINK)) {
      if (source.tables().size() == 1) {
        contenders.add(new Flink(source, scratch, jvm));
      } else {
        System.err.println("Leaving flink out: its SQL connector needs a slot for each table.");
      }
    }
    if (entrants.contains(Entrant.DEBEZIUM)) {
      contenders.add(new Debezium(source, scratch, jvm));
    }
    return contenders;
  }

  private void time(Contender contender, Work work) throws IOException, InterruptedException {
    Result result = contender.run(work);
    results.add(result);
    System.err.printf(
        "%s, %s: %s s%n", result.entrant(), work.phase(), Report.seconds(result.usage().elapsed()));
  }
}
