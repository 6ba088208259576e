package dev.laketail.mysql.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laketail.core.RowBuilder;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Bytes and table maps that do not fit a column are refused, and never become a value. */
class UnreadableTest {
  private static final LoggedType JSON = new LoggedType(LoggedType.JSON, 4);

  private final Codecs codecs = new Codecs(null);
  private final RowBuilder row = new RowBuilder();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          int           | 3   | 0    | 8   | 0
          year          | 13  | 0    | 1   | 0
          decimal(12,2) | 246 | 524  | 246 | 780
          bit(9)        | 16  | 257  | 16  | 258
          datetime(3)   | 18  | 3    | 18  | 4
          datetime(3)   | 12  | 3    | 12  | 0
          timestamp(6)  | 17  | 6    | 18  | 6
          time          | 19  | 0    | 19  | 1
          varchar(10)   | 15  | 40   | 15  | 44
          char(255)     | 254 | 64718 | 254 | 64766
          text          | 252 | 2    | 252 | 3
          enum('a')     | 254 | 503  | 254 | 504
          json          | 245 | 4    | 252 | 4
          """)
  void onlyItsOwnTableMapFitsAColumn(
      String declared, int code, int metadata, int otherCode, int otherMetadata) {
    assertThat(codec(declared).logged(new LoggedType(code, metadata))).isNotNull();
    assertThat(codec(declared).logged(new LoggedType(otherCode, otherMetadata))).isNull();
  }

  @Test
  void metadataOfTypedArraysIsPassed() {
    byte[] map = bytes("14 14 14 0f" + "0f240000 f60502 08 2c01");
    List<LoggedType> types = LoggedType.parse(map, 0, 4, 4);
    assertThat(types.get(3)).isEqualTo(new LoggedType(LoggedType.VARCHAR, 300));
    assertThat(types.get(0).skip(bytes("02000000 0400"), 0)).isEqualTo(6);
  }

  @Test
  void aColumnWithAnObstacleIsNull() {
    for (ColumnType type :
        List.of(
            new ColumnType("xmltype", null),
            new ColumnType("text", "klingon"),
            new ColumnType("enum('?')", "utf8mb4"))) {
      assertThat(Codecs.obstacle(type)).isNotNull();
      LoggedReader reader = codecs.of(type).logged(new LoggedType(LoggedType.BLOB, 2));
      assertThat(reader.read(bytes("0100 41"), 0, row)).isEqualTo(3);
      assertThat(row.build()).isEqualTo(new RowBuilder().addNull().build());
    }
  }

  @Test
  void aNumberBeyondTheLabelsIsRefused() {
    LoggedReader reader = codec("enum('a')").logged(new LoggedType(LoggedType.STRING, 503));
    assertThatThrownBy(() -> reader.read(bytes("02"), 0, row)).isInstanceOf(UnreadableValue.class);
  }

  @Test
  void malformedJsonIsRefused() {
    LoggedReader reader = codec("json").logged(JSON);
    // An unknown type, a string beyond the end, and an array that holds itself.
    for (String value :
        List.of("02000000 0d00", "03000000 0c7f41", "08000000 02 0100 0700 020000")) {
      assertThatThrownBy(() -> reader.read(bytes(value), 0, row))
          .isInstanceOf(UnreadableValue.class);
    }
  }

  @Test
  void surrogatesInJsonAreReplacedAndKeptInHex() {
    codec("json").logged(JSON).read(bytes("05000000 0c03 eda080"), 0, row);
    assertThat(row.build())
        .isEqualTo(
            new RowBuilder().startRaw().addString("\"?\"").addString("0x22EDA08022").build());
  }

  @Test
  void anEditOfWhatIsNotThereIsRefused() {
    byte[] emptyObjectAndRemovalOfA = bytes("05000000 00 0000 0400" + "05000000 02 03 242e61");
    assertThatThrownBy(() -> JsonEdits.read(emptyObjectAndRemovalOfA, 0, 9, row))
        .isInstanceOf(UnreadableValue.class)
        .hasMessage("a partial JSON update does not fit the value before it");
  }

  private Codec codec(String declared) {
    return codecs.of(
        new ColumnType(declared, declared.matches(".*(char|text|enum).*") ? "utf8mb4" : null));
  }

  private static byte[] bytes(String hex) {
    return HexFormat.of().parseHex(hex.replace(" ", ""));
  }
}
