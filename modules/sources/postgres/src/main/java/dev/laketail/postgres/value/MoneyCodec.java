package dev.laketail.postgres.value;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * Money is stored as a count of the currency's smallest unit. Our sessions print that count in the
 * C locale, as in {@code -$1,234.56}; what it is worth depends on the database's own locale.
 */
final class MoneyCodec extends Codec {
  private static final int PRECISION = 19;
  private static final int C_LOCALE_SCALE = 2;

  private MoneyCodec(int scale) {
    super(ValueType.decimal(PRECISION, scale));
  }

  /** Asks how many decimals the database's currency has: none for yen, three for dinars. */
  static MoneyCodec forDatabase(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("RESET lc_monetary");
      try (ResultSet result = statement.executeQuery("SELECT scale(0::money::numeric)")) {
        result.next();
        return new MoneyCodec(result.getInt(1));
      } finally {
        statement.execute("SET lc_monetary = 'C'");
      }
    }
  }

  @Override
  public void readBinary(byte[] bytes, int offset, int length, RowBuilder out) {
    out.addLong(int64(bytes, offset));
  }

  @Override
  public void readText(byte[] bytes, int offset, int length, RowBuilder out) {
    long units = 0;
    for (int at = offset; at < offset + length; at++) {
      if (isDigit(bytes[at])) {
        units = units * 10 + (bytes[at] - '0');
      }
    }
    out.addLong(bytes[offset] == '-' ? -units : units);
  }

  @Override
  String format(byte[] row, int at) {
    return BigDecimal.valueOf(Cells.longValue(row, at), C_LOCALE_SCALE).toPlainString();
  }
}
