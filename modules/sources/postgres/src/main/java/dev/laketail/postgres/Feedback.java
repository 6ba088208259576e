package dev.laketail.postgres;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports progress from a thread of its own, so that a busy reader never looks dead. */
final class Feedback {
  private static final Logger LOG = LoggerFactory.getLogger(Feedback.class);

  /** Well within any wal_sender_timeout that a standby could live with. */
  private static final long INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final Wire wire;
  private final LongSupplier receivedLsn;
  private final AtomicLong storedLsn = new AtomicLong();
  private final Thread thread = new Thread(this::run, "laketail-postgres-feedback");
  private volatile boolean stopped;

  Feedback(Wire wire, LongSupplier receivedLsn) {
    this.wire = wire;
    this.receivedLsn = receivedLsn;
  }

  void start() {
    thread.setDaemon(true);
    thread.start();
  }

  void acknowledge(long lsn) {
    storedLsn.accumulateAndGet(lsn, Math::max);
    LockSupport.unpark(thread);
  }

  void stop() {
    stopped = true;
    LockSupport.unpark(thread);
  }

  /**
   * Sends a status update: the LSNs written, flushed and applied, the time, and a request for a
   * keepalive. Only the flushed LSN moves the slot, and zero leaves it alone.
   */
  synchronized void send() throws IOException {
    long stored = storedLsn.get();
    ByteBuffer status = ByteBuffer.allocate(34).put((byte) 'r');
    status.putLong(receivedLsn.getAsLong()).putLong(stored).putLong(stored);
    status.putLong(System.currentTimeMillis() * 1000 - PgOutputDecoder.EPOCH_MICROS);
    wire.send(Wire.COPY_DATA, status.put((byte) 1).array());
  }

  private void run() {
    try {
      while (!stopped) {
        send();
        LockSupport.parkNanos(INTERVAL_NANOS);
      }
    } catch (IOException e) {
      LOG.debug("Feedback has stopped; the reader will find the connection broken", e);
    }
  }
}
