package dev.laketail.app.demo;

import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;

/** A shop's orders in a PostgreSQL server that lives in a temporary folder until it is closed. */
public final class DemoShop implements AutoCloseable {
  private static final String CREATE =
      """
      CREATE TABLE orders (
        order_id         text PRIMARY KEY,
        customer_id      text NOT NULL,
        product_category text NOT NULL,
        order_status     text NOT NULL,
        total_amount     numeric(10, 2) NOT NULL,
        shipping_city    text NOT NULL,
        updated_at       timestamptz(0) NOT NULL DEFAULT now()
      );
      INSERT INTO orders VALUES
        ('ORD-1001', 'CUST-01', 'Electronics', 'PENDING',   349.99, 'Lisbon'),
        ('ORD-1002', 'CUST-02', 'Clothing',    'SHIPPED',   180.00, 'Osaka'),
        ('ORD-1003', 'CUST-03', 'Books',       'PENDING',    42.50, 'Nairobi'),
        ('ORD-1004', 'CUST-04', 'Garden',      'DELIVERED',  88.20, 'Toronto'),
        ('ORD-1005', 'CUST-01', 'Sports',      'PENDING',   129.00, 'Lisbon')
      """;

  /** One transaction, and what it does in words. */
  public record Step(String summary, String sql) {}

  public static final List<Step> CHANGES =
      List.of(
          new Step(
              "insert ORD-1006 and ORD-1007",
              """
              INSERT INTO orders VALUES
                ('ORD-1006', 'CUST-05', 'Toys',    'PENDING', 24.95, 'Oslo'),
                ('ORD-1007', 'CUST-02', 'Kitchen', 'PENDING', 67.40, 'Osaka')
              """),
          new Step(
              "update ORD-1001 from PENDING to SHIPPED",
              "UPDATE orders SET order_status = 'SHIPPED', updated_at = now()"
                  + " WHERE order_id = 'ORD-1001'"),
          new Step(
              "update ORD-1002 to DELIVERED at 195.00",
              "UPDATE orders SET order_status = 'DELIVERED', total_amount = 195.00,"
                  + " updated_at = now() WHERE order_id = 'ORD-1002'"),
          new Step("delete ORD-1003", "DELETE FROM orders WHERE order_id = 'ORD-1003'"));

  private final EmbeddedPostgres server;

  private DemoShop(EmbeddedPostgres server) {
    this.server = server;
  }

  public static DemoShop start() {
    try {
      return new DemoShop(
          EmbeddedPostgres.builder()
              .setServerConfig("wal_level", "logical")
              .setServerConfig("max_slot_wal_keep_size", "1GB")
              .setServerConfig("synchronous_commit", "on")
              .setServerConfig("listen_addresses", "localhost")
              .setServerConfig("unix_socket_directories", "")
              .setServerConfig("max_connections", "20")
              .setLocaleConfig("locale", "C")
              .setPGStartupWait(Duration.ofMinutes(1))
              .start());
    } catch (IOException | IllegalStateException | ExceptionInInitializerError e) {
      throw new LaketailException(
          Kind.FAILURE,
          "The demo's PostgreSQL server did not start; --verbose shows its log. It needs a"
              + " temporary folder that may hold programs and, if user namespaces are off, a user"
              + " other than root.",
          e);
    }
  }

  public String url() {
    return "postgres://postgres@127.0.0.1:" + server.getPort() + "/postgres?sslmode=disable";
  }

  public void createOrders() throws SQLException {
    execute(CREATE);
  }

  public void execute(String sql) throws SQLException {
    try (Connection connection = server.getPostgresDatabase().getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
