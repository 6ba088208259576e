package dev.laketail.mysql.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.network.Authenticator;
import com.github.shyiko.mysql.binlog.network.ClientCapabilities;
import com.github.shyiko.mysql.binlog.network.protocol.GreetingPacket;
import com.github.shyiko.mysql.binlog.network.protocol.PacketChannel;
import com.github.shyiko.mysql.binlog.network.protocol.command.Command;
import com.github.shyiko.mysql.binlog.network.protocol.command.SSLRequestCommand;
import dev.laketail.core.LaketailException;
import java.io.IOException;
import java.util.Arrays;

/** Carries the library's login over a session's own packets, and guards the password. */
final class Login extends PacketChannel {
  private static final int UTF8MB4_GENERAL_CI = 45;
  private static final String NOT_MYSQL =
      "does not speak the MySQL protocol. Check the host and port.";

  private final Link link;
  private final Packets packets;
  private final ConnectionSettings settings;

  Login(Link link, Packets packets, ConnectionSettings settings) throws IOException {
    super(link.socket());
    this.link = link;
    this.packets = packets;
    this.settings = settings;
  }

  void run() throws IOException {
    if (!packets.startsWithGreeting()) {
      throw refusal(NOT_MYSQL);
    }
    GreetingPacket greeting =
        new GreetingPacket(read()) {
          @Override
          public int getServerCollation() {
            return UTF8MB4_GENERAL_CI; // The library names this one as the client's.
          }
        };
    Tls.Mode mode = settings.tls().mode();
    boolean offered = (greeting.getServerCapabilities() & ClientCapabilities.SSL) != 0;
    if (offered && mode != Tls.Mode.DISABLED) {
      SSLRequestCommand request = new SSLRequestCommand();
      request.setCollation(UTF8MB4_GENERAL_CI);
      write(request);
      link.encrypt(settings.tls(), settings.address());
    } else if (mode != Tls.Mode.DISABLED && mode != Tls.Mode.PREFERRED) {
      throw refusal("does not offer TLS. Turn it on at the server, or change ssl-mode.");
    }
    // The library sends a database without the flag that announces it, so Session chooses it.
    new Authenticator(greeting, this, null, settings.user(), settings.password()).authenticate();
  }

  @Override
  public byte[] read() throws IOException {
    packets.read();
    if (packets.isError()) {
      throw packets.error();
    }
    byte[] packet = Arrays.copyOfRange(packets.buffer(), packets.start(), packets.end());
    if (packet.length == 0) {
      throw refusal(NOT_MYSQL);
    }
    if (packet[0] == (byte) 0xFE) {
      requireUsable(new String(packet, 1, packet.length - 1, UTF_8).split("\0", -1)[0]);
    }
    return packet;
  }

  @Override
  public void write(Command command) throws IOException {
    packets.writeReply(command.toByteArray());
  }

  @Override
  public boolean isSSL() {
    return link.encrypted();
  }

  private void requireUsable(String plugin) {
    switch (plugin) {
      case "caching_sha2_password", "mysql_native_password" -> {}
      case "mysql_clear_password" -> {
        if (!link.encrypted()) {
          throw refusal(
              "asks for the password in clear text on a connection without TLS. Connect with ssl-mode=verify_identity.");
        }
      }
      default ->
          throw refusal(
              "wants %s to log in with the plugin %s, which laketail lacks. Check the user's name, or use an account with caching_sha2_password or mysql_native_password."
                  .formatted(settings.user(), plugin));
    }
  }

  private LaketailException refusal(String fault) {
    return new LaketailException(
        LaketailException.Kind.SETUP, Failures.server(settings) + " " + fault);
  }
}
