package dev.laketail.postgres;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Makes the socket of one replication connection, and reads it in bursts. The server sends each
 * change by itself; while nobody reads, those sends join into full packets, which more than halves
 * the server's work. This lies below TLS, where it also saves two reads for each change.
 *
 * <p>Public only because the driver makes it by name.
 */
public final class BurstSocketFactory extends SocketFactory {
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(15);
  private static final int BUFFER_BYTES = 128 << 10;

  private volatile boolean bursting;
  private volatile @Nullable Input input;

  /** Called once the log flows, so that no pause slows the handshake. */
  void startBursts() {
    bursting = true;
  }

  /** Whether bytes have been read from the socket that TLS has not taken yet. */
  boolean hasBuffered() {
    Input current = input;
    return current != null && current.hasBuffered();
  }

  @Override
  public Socket createSocket() {
    input = null;
    return new Socket() {
      @Override
      public InputStream getInputStream() throws IOException {
        Input current = input;
        if (current == null) {
          current = new Input(super.getInputStream());
          input = current;
        }
        return current;
      }
    };
  }

  @Override
  public Socket createSocket(String host, int port) {
    throw new UnsupportedOperationException("The driver connects its sockets itself");
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress local, int localPort) {
    return createSocket(host, port);
  }

  @Override
  public Socket createSocket(InetAddress host, int port) {
    return createSocket(host.getHostAddress(), port);
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) {
    return createSocket(host, port);
  }

  private final class Input extends BufferedInputStream {
    Input(InputStream socket) {
      super(socket, BUFFER_BYTES);
    }

    boolean hasBuffered() {
      return pos < count;
    }

    @Override
    public synchronized int read(byte[] bytes, int offset, int length) throws IOException {
      if (hasBuffered()) {
        return super.read(bytes, offset, Math.min(length, count - pos));
      }
      if (bursting && available() == 0) {
        LockSupport.parkNanos(PAUSE_NANOS);
      }
      return super.read(bytes, offset, length);
    }
  }
}
