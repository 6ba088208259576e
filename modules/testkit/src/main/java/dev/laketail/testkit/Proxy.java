package dev.laketail.testkit;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** A TCP proxy between two loopback ports, which fails as a network or a failover would. */
public final class Proxy implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final long NEVER = Long.MAX_VALUE;

  private final ServerSocket listener;
  private final List<Link> links = new CopyOnWriteArrayList<>();
  private final AtomicLong cutAt = new AtomicLong(NEVER);
  private final AtomicInteger cuts = new AtomicInteger();
  private volatile int targetPort;

  private Proxy(ServerSocket listener, int targetPort) {
    this.listener = listener;
    this.targetPort = targetPort;
  }

  public static Proxy to(Server server) {
    Proxy proxy = new Proxy(Unchecked.get(() -> new ServerSocket(0, 50, LOOPBACK)), server.port());
    inBackground(proxy::accept);
    return proxy;
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Returns a database's URL with this proxy in the place of its server. */
  public String url(Database database) {
    return database.url().replace(":" + database.server().port() + "/", ":" + port() + "/");
  }

  /** Cuts the first connection on which the server has sent this many bytes in all, once. */
  public void cutAfter(long bytes) {
    cutAt.set(bytes);
  }

  /** Returns how often {@link #cutAfter} has struck. */
  public int cuts() {
    return cuts.get();
  }

  /** Makes the open connections go silent for good, without closing them. New ones work. */
  public void stall() {
    links.forEach(link -> link.stalled = true);
  }

  /** Cuts the open connections, and leads new ones to another server. */
  public void switchTo(Server server) {
    targetPort = server.port();
    links.forEach(Link::close);
  }

  @Override
  public void close() {
    Unchecked.run(listener::close);
    links.forEach(Link::close);
  }

  private void accept() {
    while (!listener.isClosed()) {
      Link link = null;
      try {
        link = new Link(listener.accept());
        links.add(link);
        link.open();
      } catch (IOException closedOrRefused) {
        if (link != null) {
          link.close();
        }
      }
    }
  }

  private static void inBackground(Runnable work) {
    Thread thread = new Thread(work, "proxy");
    thread.setDaemon(true);
    thread.start();
  }

  private final class Link implements Closeable {
    private final Socket client;
    private final Socket server = new Socket();
    private volatile boolean stalled;

    Link(Socket client) {
      this.client = client;
    }

    void open() throws IOException {
      server.connect(new InetSocketAddress(LOOPBACK, targetPort));
      server.setTcpNoDelay(true);
      client.setTcpNoDelay(true);
      inBackground(() -> forward(client, server));
      inBackground(() -> forward(server, client));
    }

    private void forward(Socket from, Socket to) {
      try {
        InputStream in = from.getInputStream();
        byte[] buffer = new byte[1 << 16];
        long sent = 0;
        for (int count = in.read(buffer); count >= 0 && !stalled; count = in.read(buffer)) {
          long limit = cutAt.get();
          if (to == client && sent + count >= limit && cutAt.compareAndSet(limit, NEVER)) {
            cuts.incrementAndGet();
            to.getOutputStream().write(buffer, 0, (int) Math.max(0, limit - sent));
            break;
          }
          to.getOutputStream().write(buffer, 0, count);
          sent += count;
        }
      } catch (IOException ended) {
        // One side has gone, and the other is told below.
      }
      if (!stalled) {
        close();
      }
    }

    @Override
    public void close() {
      links.remove(this);
      Unchecked.run(client::close);
      Unchecked.run(server::close);
    }
  }
}
