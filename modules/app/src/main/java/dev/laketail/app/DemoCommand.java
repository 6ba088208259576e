package dev.laketail.app;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.laketail.app.demo.DemoFolder;
import dev.laketail.app.demo.DemoShop;
import dev.laketail.app.settings.Settings;
import dev.laketail.app.sql.LakeQueries;
import dev.laketail.app.sql.ResultFormat;
import dev.laketail.app.text.Text;
import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import dev.laketail.core.source.Source;
import dev.laketail.lake.Lake;
import dev.laketail.pipeline.Pipeline;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine.Command;

@Command(
    name = "demo",
    description = "Runs a small shop on an embedded PostgreSQL into ./laketail-demo.",
    footer = {"  laketail demo", "  laketail demo --lake /tmp/shop"})
final class DemoCommand extends BaseCommand {
  static final String DEFAULT_FOLDER = "laketail-demo";

  private record Layer(String table, String meaning, String columns, String order) {}

  private static final List<Layer> LAYERS =
      List.of(
          new Layer(
              "bronze.orders",
              "every change, once (r: snapshot, c: insert, u: update, d: delete)",
              "_op, order_id, order_status, total_amount, _origin, _committed_at",
              "_commit_order, order_id"),
          new Layer(
              "silver.orders",
              "the rows as they are now",
              "order_id, customer_id, product_category, order_status, total_amount, shipping_city",
              "order_id"),
          new Layer(
              "gold.orders_history",
              "every version, and when it held",
              "order_id, order_status, total_amount, _is_current, _valid_from, _valid_to",
              "order_id, _commit_order"));

  private final StopRequest stop = new StopRequest();

  @Override
  int execute() throws IOException, SQLException {
    if (settingsFile != null) {
      say("The demo has settings of its own, and does not read " + settingsFile + ".");
    }
    String shownPath = Objects.requireNonNullElse(lakePath, DEFAULT_FOLDER);
    Path path = Settings.lakeArgument(invocation().folder(), shownPath, invocation().environment());
    invocation().signals().handle(stop::make, () -> {});
    try (DemoFolder folder = DemoFolder.claim(path)) {
      String file = folder.writeSettings();
      Settings settings = Settings.load(path, file, null, Map.of());
      play(settings);
      if (stop.isMade()) {
        say("Stopped.");
        return ExitStatus.SUCCESS;
      }
      printLayers(settings);
      if (!json) {
        // A settings file in the working directory may name another catalog or source.
        printNextSteps(
            Files.exists(invocation().folder().resolve(Settings.DEFAULT_FILE))
                ? "-c " + Text.shellWord(Path.of(shownPath, file).toString())
                : "--lake " + Text.shellWord(shownPath));
      }
    }
    return ExitStatus.SUCCESS;
  }

  private void play(Settings settings) throws IOException, SQLException {
    say("Starting an embedded PostgreSQL with five orders, ORD-1001 to ORD-1005.");
    try (DemoShop shop = DemoShop.start()) {
      shop.createOrders();
      catchUp(settings, shop);
      if (stop.isMade()) {
        return;
      }
      say("Changing the orders:");
      for (DemoShop.Step step : DemoShop.CHANGES) {
        say("  " + step.summary());
        shop.execute(step.sql());
      }
      catchUp(settings, shop);
    } catch (LaketailException | SQLException e) {
      // A terminal sends Ctrl-C to the starting server too.
      if (!stop.isMade()) {
        throw e;
      }
    }
  }

  private void catchUp(Settings settings, DemoShop shop) {
    // The user's PGHOST, PGSSLMODE and so on are meant for other servers.
    try (Source source = settings.source(shop.url()).open(Map.of());
        Pipeline pipeline = Pipeline.open(settings.pipeline(List.of()), source)) {
      stop.run(pipeline, true);
      List<String> problems = StatusReport.tableProblems(pipeline.status());
      if (!problems.isEmpty()) {
        throw new LaketailException(Kind.FAILURE, problems.get(0));
      }
    }
  }

  private void printLayers(Settings settings) throws IOException, SQLException {
    try (Lake lake = Lake.open(settings.lake());
        LakeQueries queries = new LakeQueries(lake.catalog(), lake.settings())) {
      ObjectNode result = jsonObject().put("lake", lake.settings().path().toString());
      for (Layer layer : LAYERS) {
        String from = " FROM " + layer.table() + " ORDER BY " + layer.order();
        if (json) {
          StringWriter rows = new StringWriter();
          queries.print("SELECT *" + from, ResultFormat.JSON, rows);
          result.putRawValue(layer.table(), new RawValue(rows.toString().strip()));
        } else {
          print("\n" + layer.table() + ": " + layer.meaning() + "\n");
          queries.print("SELECT " + layer.columns() + from, ResultFormat.TABLE, invocation().out());
        }
      }
      if (json) {
        print(result);
      }
    }
  }

  private void printNextSteps(String lakeOption) throws IOException {
    print(
        """

        The database is gone now, and the lake stays. Try:
          %1$s sql %2$s "select * from gold.orders_history where order_id = 'ORD-1002'"
          %1$s sql %2$s "select order_status, sum(total_amount) from silver.orders group by 1"
          %1$s status %2$s

        Then with the URL of your own database:
          %1$s check postgres://user@host/database
          %1$s run postgres://user@host/database\
        """
            .formatted(commandLine(List.of()), lakeOption));
  }
}
