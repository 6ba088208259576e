package dev.laketail.bench;

import dev.laketail.testkit.Database;
import dev.laketail.testkit.Server;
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
    description = "Times laketail, Flink CDC and Debezium on one database server.",
    sortOptions = false,
    footer = "%nExample: ./benchmark --scale 0.1 --only laketail,flink --workload hot-keys")
public final class Benchmark implements Callable<Integer> {
  @Option(
      names = "--source",
      paramLabel = "NAME",
      description = "One of ${COMPLETION-CANDIDATES}. Default: ${DEFAULT-VALUE}.")
  private Product product = Product.POSTGRES;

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
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all; on MariaDB, only laketail.")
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
      names = "--hold",
      description = "Times nothing. Prints commands that run laketail on the workload, and waits.")
  private boolean hold;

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
    if (product == Product.MARIADB && !entrants.contains(Entrant.LAKETAIL)) {
      throw new ParameterException(new CommandLine(this), "Only laketail runs on MariaDB.");
    }
    if (!Double.isFinite(scale) || scale <= 0 || runs < 1) {
      throw new ParameterException(new CommandLine(this), "--scale and --runs must be above 0.");
    }
    try (Server server = product.start()) {
      for (int run = 1; run <= runs; run++) {
        runOnce(server);
      }
    } catch (BenchmarkFailure | TestAbortedException failure) {
      System.err.println("The benchmark failed. " + failure.getMessage());
      return 1;
    }
    System.out.printf(
        "%s at scale %s, median of %d, on %d cores with %s and Java %s%n%n%s",
        workload,
        scale,
        runs,
        Runtime.getRuntime().availableProcessors(),
        product.title(),
        Runtime.version().feature(),
        new Report(results).table());
    return 0;
  }

  private void runOnce(Server server) throws IOException, InterruptedException {
    try (Database database = server.createDatabase();
        Scratch scratch = new Scratch()) {
      SourceDatabase source = product.source(database, workload, scale);
      System.err.println("Loading " + workload);
      Work snapshot = source.load();
      if (hold) {
        hold(source, scratch);
      }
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

  /** Keeps the server and the lake for a profiler's runs, until the benchmark is stopped. */
  private void hold(SourceDatabase source, Scratch scratch)
      throws IOException, InterruptedException {
    Laketail laketail =
        new Laketail(source, new Meter(source, scratch), scratch.folder("laketail"), javaOptions);
    laketail.holdLog();
    Work changes = source.change();
    source.checkpoint();
    System.out.printf(
        "%s%d changes are waiting. Ctrl-C removes everything.%n",
        laketail.saveForReplay(), changes.rows());
    Thread.currentThread().join();
  }

  private List<Contender> contenders(SourceDatabase source, Scratch scratch) throws IOException {
    Meter meter = new Meter(source, scratch);
    PeerJvm jvm = new PeerJvm(meter);
    List<Contender> contenders = new ArrayList<>();
    if (entrants.contains(Entrant.LAKETAIL)) {
      contenders.add(new Laketail(source, meter, scratch.folder("laketail"), javaOptions));
    }
    if (product == Product.MARIADB) {
      return contenders;
    }
    if (entrants.contains(Entrant.FLINK)) {
      if (source.tables().size() == 1) {
        contenders.add(new Flink(source, scratch, jvm));
      } else {
        System.err.println(
            "Leaving flink out: its SQL connector reads the log once for each table.");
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
