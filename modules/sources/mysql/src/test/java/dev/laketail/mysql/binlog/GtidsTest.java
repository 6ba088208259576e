package dev.laketail.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class GtidsTest {
  private static final String SERVER = "0c0c0c0c-1111-2222-3333-444444444444";

  @Test
  void keepsHolesAndTagsApart() {
    Gtids gtids = Gtids.parse(SERVER + ":1:3-4:batch:2,\n" + SERVER.replace('0', 'a') + ":7");

    assertThat(LongStream.rangeClosed(1, 5).filter(n -> gtids.contains(new Gtid(SERVER, n))))
        .containsExactly(1L, 3L, 4L);
    assertThat(gtids.contains(new Gtid(SERVER + ":batch", 2))).isTrue();
    assertThat(gtids.size()).isEqualTo(5);
    assertThat(Gtids.parse(gtids.toString())).hasToString(gtids.toString());
  }

  @Test
  void aMariaDbGtidStandsForItsServersEarlierOnes() {
    Gtids gtids = Gtids.parse("[0-1-20,0-2-25,7-1-3]");

    assertThat(gtids.contains(new Gtid("0-1", 19))).isTrue();
    assertThat(gtids.contains(new Gtid("0-1", 21))).isFalse();
    assertThat(gtids.contains(new Gtid("0-3", 1))).isFalse();
    assertThat(Gtids.parse(gtids.toString()).lastByDomain().values())
        .map(Gtid::toString)
        .containsExactlyInAnyOrder("0-2-25", "7-1-3");
  }

  @Test
  void agreesWithAPlainSet() {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      Gtids[] gtids = {new Gtids(), new Gtids()};
      List<Set<Long>> plain = List.of(new HashSet<>(), new HashSet<>());
      for (int i = 0; i < 40; i++) {
        int which = random.nextInt(8) == 0 ? 1 : 0;
        long number = 1 + random.nextInt(20);
        gtids[which].add(new Gtid(SERVER, number));
        plain.get(which).add(number);
      }
      assertThat(gtids[0].size()).isEqualTo(plain.get(0).size());
      assertThat(gtids[0].containsAll(Gtids.parse(gtids[1].toString())))
          .isEqualTo(plain.get(0).containsAll(plain.get(1)));
    }
  }
}
