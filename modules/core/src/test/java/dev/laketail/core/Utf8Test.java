package dev.laketail.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;

class Utf8Test {
  @Test
  void validTextEndsWhereJavasDecoderStops() {
    byte[] edges = HexFormat.of().parseHex("00417f808f909fa0bfc0c1c2dfe0e1edeff0f1f4f5ff");
    Random random = new Random(8);
    for (int i = 0; i < 100_000; i++) {
      byte[] bytes = new byte[1 + random.nextInt(24)];
      for (int at = random.nextInt(bytes.length); at < bytes.length; at++) {
        bytes[at] = edges[random.nextInt(edges.length)];
      }
      int end = 1 + random.nextInt(bytes.length);
      ByteBuffer decoded = ByteBuffer.wrap(bytes, 1, end - 1);
      StandardCharsets.UTF_8.newDecoder().decode(decoded, CharBuffer.allocate(end), true);
      assertThat(Utf8.validEnd(bytes, 1, end))
          .as(() -> Arrays.toString(bytes))
          .isEqualTo(decoded.position());
    }
  }
}
