package dev.laketail.mysql.client;

import static dev.laketail.mysql.client.Refusals.assertFails;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What no real server can be made to say, from a script on a loopback port. */
class StrangeServerTest {
  /** Offers protocol 4.1 and plugins, and no TLS. */
  private static final String GREETING =
      "\n8.4.0\0\1\0\0\0scramble\0\0\2-\2\0\10\0\25"
          + "\0".repeat(10)
          + "twelve-bytes\0mysql_native_password\0";

  private CompletableFuture<byte[]> received;

  @Test
  void thePasswordIsNotSentInClearWithoutTls() throws Exception {
    refuses(
        packet(0, GREETING) + packet(2, "\376mysql_clear_password\0"), "", "SETUP", "clear text");
    assertThat(new String(received.get(), ISO_8859_1)).contains("app").doesNotContain("s3cret");
  }

  @Test
  void nothingIsSentToAServerWithoutTheRequiredTls() throws Exception {
    refuses(packet(0, GREETING), "?ssl-mode=required", "SETUP", "does not offer TLS");
    assertThat(received.get()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"SSH-2.0-OpenSSH_9.2\r\n", "\5\0\0\0\13\10\5\32\0"})
  void anotherProtocolIsRecognised(String banner) throws Exception {
    refuses(banner, "", "SETUP", "does not speak the MySQL protocol");
  }

  @Test
  void aFullServerOrOneThatHangsUpIsWorthAnotherTry() throws Exception {
    refuses(
        packet(0, "\377\20\4Too many connections"), "", "SOURCE_UNAVAILABLE", "answered: Too many");
    refuses("", "", "SOURCE_UNAVAILABLE", "closed the connection");
  }

  @Test
  void aMangledLoginIsAFailureWithANextStep() throws Exception {
    refuses(packet(0, GREETING) + packet(2, ""), "", "SETUP", "does not speak the MySQL protocol");
  }

  private static String packet(int sequence, String payload) {
    return (char) payload.length() + "\0\0" + (char) sequence + payload;
  }

  private void refuses(String script, String parameters, String kind, String words)
      throws Exception {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      received = CompletableFuture.supplyAsync(() -> play(listener, script));
      String url = "mysql://app:s3cret@127.0.0.1:" + listener.getLocalPort() + parameters;
      Sessions sessions = new Sessions(new ConnectionSettings(url, Map.of(), Map.of()));
      assertThat(assertFails(sessions::open, kind, words)).doesNotContain("s3cret");
    }
  }

  private static byte[] play(ServerSocket listener, String script) {
    try (Socket socket = listener.accept()) {
      socket.getOutputStream().write(script.getBytes(ISO_8859_1));
      socket.shutdownOutput();
      return socket.getInputStream().readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
