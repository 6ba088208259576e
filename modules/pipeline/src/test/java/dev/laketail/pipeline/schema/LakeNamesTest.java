package dev.laketail.pipeline.schema;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LakeNamesTest {
  @Test
  void readableNamesStayAndOthersGiveWayToThem() {
    List<String> wanted =
        List.of("gross.kg", "gross_kg", "Gross_Kg", "_op", "_id", "2nd", "Größe", "価", "_pos");

    assertThat(LakeNames.forColumns(wanted, List.of()))
        .containsExactly(
            "gross_kg_2",
            "gross_kg",
            "Gross_Kg_3",
            "c_op",
            "_id",
            "c_2nd",
            "Grosse",
            "u4fa1",
            "c_pos");
  }

  @Test
  void anyNamesBecomePortableAndDistinct() {
    Random random = new Random(5);
    String[] pieces = {"a", "A", "_", " ", ".", "é", "1", "_op", "c", "_2", "語".repeat(20), "\""};
    for (int round = 0; round < 500; round++) {
      List<String> wanted =
          Stream.generate(
                  () ->
                      pieces[random.nextInt(pieces.length)] + pieces[random.nextInt(pieces.length)])
              .limit(30)
              .distinct()
              .toList();

      List<String> names = LakeNames.forColumns(wanted, List.of("aa"));

      assertThat(names).hasSameSizeAs(wanted).allMatch(LakeNames::isPortable);
      assertThat(names.stream().map(name -> name.toLowerCase(Locale.ROOT)))
          .doesNotHaveDuplicates()
          .doesNotContain("aa", "_op");
    }
  }
}
