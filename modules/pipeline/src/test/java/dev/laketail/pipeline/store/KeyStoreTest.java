package dev.laketail.pipeline.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyStoreTest {
  @TempDir Path folder;

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2, 3, 4})
  void reopensAtTheSettledOrTheFlushedVersion(long seed) {
    Random random = new Random(seed);
    KeyStore store = KeyStore.create(folder, 0);
    Map<Key, String> settled = new HashMap<>();
    long settledVersion = store.flush();
    for (int step = 0; step < 30; step++) {
      Map<Key, String> next = new HashMap<>(settled);
      for (int puts = random.nextInt(1500); puts > 0; puts--) {
        int id = random.nextInt(400 * (step + 1));
        Key key = Key.of(0, ("key " + id).repeat(id % 7 == 0 ? 20 : 1).getBytes(UTF_8));
        String value = (step + "/" + puts).repeat(random.nextInt(500) == 0 ? 60_000 : id % 40);
        store.put(new Entry(key, new byte[] {1, 2}, value.getBytes(UTF_8)));
        next.put(key, value);
      }
      int fate = random.nextInt(3);
      if (fate > 0) {
        settledVersion = store.flush();
        settled = next;
      }
      if (fate == 2) {
        store.settle();
      } else {
        store.close();
        store = KeyStore.open(folder, settledVersion);
      }
      assertHolds(store, settled);
      for (Key key : next.keySet()) {
        assertThat(store.get(key) != null).isEqualTo(settled.containsKey(key));
      }
    }
    store.close();
  }

  @Test
  void entriesThatSpanMappedSegmentsReadBackWhole() {
    Map<Key, String> expected = new HashMap<>();
    try (KeyStore store = KeyStore.create(folder, 0)) {
      for (int i = 0; i < 80; i++) {
        Key key = Key.of(0, new byte[] {(byte) i});
        expected.put(key, ("row " + i + ".").repeat(150_001));
        store.put(new Entry(key, new byte[] {1, 2}, expected.get(key).getBytes(UTF_8)));
      }
      assertHolds(store, expected);
    }
  }

  private static void assertHolds(KeyStore store, Map<Key, String> expected) {
    Map<Key, String> found = new HashMap<>();
    store.forEach(
        entry -> {
          assertThat(entry.head()).containsExactly(1, 2);
          assertThat(found.put(entry.key(), new String(entry.row(), UTF_8))).isNull();
        });
    assertThat(found.equals(expected)).isTrue();
  }
}
