package dev.laketail.mysql.client;

import dev.laketail.core.source.UrlSyntax.Address;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import javax.net.ssl.SSLSocket;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The bytes to and from a server, in the clear or through TLS. */
final class Link {
  private static final Logger LOG = LoggerFactory.getLogger(Link.class);
  private static final int CONNECT_MILLIS = 10_000;

  private final BufferedSocket plain = new BufferedSocket();
  private Socket socket = plain;
  private InputStream in = InputStream.nullInputStream();

  void connect(Address address) throws IOException {
    plain.connect(new InetSocketAddress(address.host(), address.port()), CONNECT_MILLIS);
    plain.setSoTimeout(CONNECT_MILLIS);
    plain.setTcpNoDelay(true);
    plain.setKeepAlive(true);
    try {
      // The system's own keepalive would take two hours to notice that the server is gone.
      plain.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 30);
      plain.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, 10);
      plain.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, 3);
    } catch (UnsupportedOperationException e) {
      LOG.debug("This system's TCP keepalive cannot be tuned", e);
    }
    in = plain.getInputStream();
  }

  void encrypt(Tls tls, Address address) throws IOException {
    socket = tls.encrypt(plain, address);
    in = socket.getInputStream();
  }

  boolean encrypted() {
    return socket instanceof SSLSocket;
  }

  boolean isOpen() {
    return !plain.isClosed();
  }

  Socket socket() {
    return socket;
  }

  /** Waits for at least one byte, and returns how many it read. */
  int read(byte[] into, int offset, int length) throws IOException {
    int count = in.read(into, offset, length);
    if (count < 0) {
      throw new EOFException("the server closed the connection");
    }
    return count;
  }

  boolean hasInput() throws IOException {
    return in.available() > 0 || (encrypted() && plain.getInputStream().available() > 0);
  }

  void write(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
  }

  /** Closes below TLS, which ends a read or write in any thread at once. */
  void close() {
    try {
      plain.close();
    } catch (IOException e) {
      LOG.debug("A connection did not close cleanly", e);
    }
  }

  /** Java's TLS would otherwise make two system calls for each record. */
  private static final class BufferedSocket extends Socket {
    private @Nullable InputStream buffered;

    @Override
    public InputStream getInputStream() throws IOException {
      if (buffered == null) {
        buffered = new BufferedInputStream(super.getInputStream(), 64 * 1024);
      }
      return buffered;
    }
  }
}
