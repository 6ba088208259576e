package dev.laketail.mysql.value;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.MySqlVersion;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Which changes of type keep a column's cells, and which table maps can be a column's. */
@ParameterizedClass(name = "{0}")
@MethodSource("dev.laketail.testkit.MySqlVersion#chosen")
class ColumnTypeTest {
  private static final List<String> VALUES =
      List.of("-1e30", "1e30", "0", "2", "1.25", "'é  '", "REPEAT('é', 300)");

  private static final String KEEPING =
      """
      int > bigint
      int unsigned > bigint unsigned
      decimal(9,2) > decimal(20,2)
      tinyint > int
      int(4) > int(11)
      smallint unsigned > mediumint
      int unsigned > bigint
      decimal(9,2) unsigned > decimal(9,2)
      decimal(40,2) > decimal(60,2)
      bit(9) > bit(16)
      char(3) > char(200)
      varchar(3) > varchar(300)
      varchar(3) CHARACTER SET utf8mb3 > varchar(3)
      varchar(63) > tinytext
      tinytext > varchar(255)
      text > longtext
      binary(3) > varbinary(3)
      varbinary(3) > blob
      enum('a','🦆') > enum('a','🦆','c')
      set('a','b') > set('a','b','c','d','e','f','g','h','i')
      """;

  private static final String CHANGING =
      """
      decimal(38,2) > decimal(39,2)
      int > smallint
      smallint > smallint unsigned
      smallint unsigned > smallint
      decimal(40,2) > decimal(41,3)
      float > float(5,1)
      float > double
      bit(8) > bit(9)
      time > time(3)
      datetime > datetime(3)
      datetime > timestamp NULL
      varchar(9) > varchar(8)
      varchar(9) > char(9)
      varchar(255) > tinytext
      varchar(9) > varchar(9) CHARACTER SET latin1
      varchar(9) > varbinary(99)
      binary(3) > binary(4)
      enum('a','b') > enum('b','a')
      enum('a','b') > enum('a','B')
      enum('a','🦆') > enum('a','🐟')
      enum('a') > enum('a','')
      enum('a','a') > enum('a','a','b')
      enum('a') > set('a')
      """;

  @Parameter MySqlVersion version;
  @AutoClose BothWays table;

  @BeforeEach
  void connect() {
    table = new BothWays(MySqlServer.shared(version));
  }

  @Test
  void aTypeThatHoldsAllOfAnotherLeavesEveryCell() {
    for (String change : KEEPING.lines().toList()) {
      String[] types = change.split(" > ");
      ColumnType earlier = table.create(types[0]).follow().insert(VALUES).columnType();
      List<byte[]> before = table.agreedRows();
      ColumnType later = table.write("ALTER TABLE $t MODIFY v " + types[1]).columnType();
      assertThat(later.holdsAllOf(earlier)).as(change).isTrue();
      assertThat(table.follow().copy().values()).as(change).containsExactlyElementsOf(before);
    }
  }

  @Test
  void aTypeThatMayChangeACellHoldsNotAll() {
    for (String change : CHANGING.lines().toList()) {
      String[] types = change.split(" > ");
      ColumnType earlier = table.create(types[0] + ", w " + types[1]).columnType();
      ColumnType later =
          table.write("ALTER TABLE $t RENAME COLUMN v TO u, RENAME COLUMN w TO v").columnType();
      assertThat(later.holdsAllOf(earlier)).as(change).isFalse();
    }
  }
}
