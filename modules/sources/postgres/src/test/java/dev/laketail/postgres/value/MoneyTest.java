package dev.laketail.postgres.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.laketail.core.Values;
import dev.laketail.testkit.Database;
import dev.laketail.testkit.PostgresServer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MoneyTest {
  private static final Path LOCALEDEF = Path.of("/usr/bin/localedef");

  @ParameterizedTest
  @CsvSource({"0, -1234", "2, -1234.56", "3, -1234.567"})
  void keepsItsWorthInEveryCurrency(int decimals, BigDecimal amount) throws Exception {
    assumeTrue(
        Files.isExecutable(LOCALEDEF), "It needs glibc's localedef, which is not installed.");
    Database db = PostgresServer.shared().createDatabase();
    String locale = compileLocale(((PostgresServer) db.server()).localeDirectory(), decimals);
    db.execute("ALTER DATABASE " + db.name() + " SET lc_monetary = '" + locale + "'");
    try (Wire wire = new Wire(db)) {
      db.execute("CREATE TABLE t AS SELECT (" + amount + ")::money AS v");
      ColumnCodec codec = wire.codec("t");
      byte[] cell = wire.logged().get(0).cell(codec::readText);
      assertThat(Values.of(codec.type(), cell, 0)).isEqualTo(amount);
      assertThat(wire.copied("t").get(0).cell(codec::readBinary)).isEqualTo(cell);

      wire.execute("DELETE FROM public.t WHERE v = '" + codec.literal(cell, 0) + "'");
      assertThat(db.rows("TABLE t")).isEmpty();
    }
  }

  /** Few machines have a locale for yen or dinars, so the test makes its own. */
  private static String compileLocale(Path folder, int decimals) throws Exception {
    Files.createDirectories(folder);
    Files.writeString(
        folder.resolve("charmap"),
        """
        <code_set_name> UTF-8
        <escape_char> /
        CHARMAP
        <U0000>..<U007F> /x00
        END CHARMAP
        """);
    Files.writeString(
        folder.resolve("source"),
        """
        LC_MONETARY
        int_curr_symbol "XXX "
        currency_symbol "X"
        mon_decimal_point ","
        mon_thousands_sep "."
        mon_grouping 3
        positive_sign ""
        negative_sign "-"
        int_frac_digits %1$d
        frac_digits %1$d
        p_cs_precedes 0
        p_sep_by_space 1
        n_cs_precedes 0
        n_sep_by_space 1
        p_sign_posn 1
        n_sign_posn 0
        END LC_MONETARY
        """
            .formatted(decimals));
    String name = "money" + decimals;
    // It warns of the categories left out, so its exit status says nothing.
    new ProcessBuilder(LOCALEDEF.toString(), "-c", "-f", "./charmap", "-i", "./source", "./" + name)
        .directory(folder.toFile())
        .redirectError(ProcessBuilder.Redirect.DISCARD)
        .start()
        .waitFor();
    return name;
  }
}
