package dev.laketail.postgres;

import static dev.laketail.postgres.Sources.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.Cells;
import dev.laketail.core.Op;
import dev.laketail.core.Stamp;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Definition;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.LogListener;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.RowSink;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.testkit.Database;
import dev.laketail.testkit.Follower;
import dev.laketail.testkit.PostgresServer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LargeValueTest {
  @ParameterizedTest
  @ValueSource(strings = {"text", "bytea"})
  void aValueOf100MegabytesPassesInAHeapOf512(String type) throws Exception {
    assertThat(Runtime.getRuntime().maxMemory()).isLessThanOrEqualTo(512L << 20);
    try (Database database = PostgresServer.shared().createDatabase();
        Follower follower = Sources.followerOf(database)) {
      database.execute("create table big (id int primary key, v " + type + " compression lz4)");
      follower.start();
      database.execute("insert into big values (1, repeat('0123456789', 10500000)::" + type + ")");

      Digests digests = new Digests(MessageDigest.getInstance("MD5"), follower.followed());
      long head = follower.source.headOrder();
      while (digests.order < head) {
        follower.stream.poll(digests);
      }
      follower.source.copyExactly(table("big"), follower.describe("big").columns(), digests);
      String expected = database.value("select md5(v) from big");
      assertThat(digests.seen).containsExactly(expected, expected);
    }
  }

  private static final class Digests implements LogListener, RowSink {
    private final MessageDigest md5;
    private final List<String> seen = new ArrayList<>();
    private final Map<TableName, Followed> followed;
    private long order;

    Digests(MessageDigest md5, Map<TableName, Followed> followed) {
      this.md5 = md5;
      this.followed = followed;
    }

    @Override
    public void begin(Stamp stamp) {}

    @Override
    public void row(byte[] row) {
      int at = Cells.offsetOf(row, 1);
      md5.update(row, Cells.valueStart(row, at), Cells.valueLength(row, at));
      seen.add(HexFormat.of().formatHex(md5.digest()));
    }

    @Override
    public void change(
        TableName table, List<SourceColumn> columns, Op op, byte[] before, byte[] after) {
      row(after);
    }

    @Override
    public Map<TableName, Followed> followed() {
      return followed;
    }

    @Override
    public void signed(TableName table, String signature, Definition definition) {}

    @Override
    public void cascaded(TableName table, List<SourceColumn> columns, byte[] row, String reason) {}

    @Override
    public void gap(TableName table, Gap gap) {
      seen.add(gap.reason());
    }

    @Override
    public void reached(Position position) {
      order = position.order();
    }
  }
}
