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
  /** Makes five million rows of the workload oltp. */
  private static final int UNDER_LOAD_SCALE = 5;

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
      split = ",",
      paramLabel = "NAME",
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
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
      names = "--verify-under-load",
      description = "Instead of the phases, checks that verify is exact on a table being written.")
  private boolean verifyUnderLoad;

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
      if (verifyUnderLoad) {
        String shown = verifyUnderLoad(server);
        System.out.printf("%s%n%n%s", machine(), shown);
        return 0;
      }
      for (int run = 1; run <= runs; run++) {
        runOnce(server);
      }
    } catch (BenchmarkFailure | TestAbortedException failure) {
      System.err.println("The benchmark failed. " + failure.getMessage());
      return 1;
    }
    System.out.printf(
        "%s at scale %s, median of %d, on %s%n%n%s",
        workload, scale, runs, machine(), new Report(results).table());
    return 0;
  }

  private String machine() {
    return "%d cores with %s and Java %s"
        .formatted(
            Runtime.getRuntime().availableProcessors(),
            product.title(),
            Runtime.version().feature());
  }

  private String verifyUnderLoad(Server server) throws IOException, InterruptedException {
    try (Database database = server.createDatabase();
        Scratch scratch = new Scratch()) {
      SourceDatabase source = product.source(database, Workload.OLTP, UNDER_LOAD_SCALE * scale);
      System.err.println("Loading " + Workload.OLTP);
      long rows = source.load().rows();
      return new VerifyUnderLoad(source, scratch, laketail(source, scratch)).run(rows);
    }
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
      List<Phase> own = phases.stream().filter(Phase::isMeasuredAgainstSnapshot).sorted().toList();
      for (Contender contender : contenders) {
        List<Phase> following = contender instanceof Laketail ? own : List.of();
        if (phases.contains(Phase.SNAPSHOT) || !following.isEmpty()) {
          time(contender, snapshot);
        }
        for (Phase phase : following) {
          time(contender, new Work(phase, snapshot.rows(), 0));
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
    Laketail laketail = laketail(source, scratch);
    laketail.holdLog();
    Work changes = source.change();
    source.checkpoint();
    System.out.printf(
        "%s%d changes are waiting. Ctrl-C removes everything.%n",
        laketail.saveForReplay(), changes.rows());
    Thread.currentThread().join();
  }

  private Laketail laketail(SourceDatabase source, Scratch scratch) throws IOException {
    return new Laketail(
        source, new Meter(source, scratch), scratch.folder("laketail"), javaOptions);
  }

  private List<Contender> contenders(SourceDatabase source, Scratch scratch) throws IOException {
    PeerJvm jvm = new PeerJvm(new Meter(source, scratch));
    List<Contender> contenders = new ArrayList<>();
    if (entrants.contains(Entrant.LAKETAIL)) {
      contenders.add(laketail(source, scratch));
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
