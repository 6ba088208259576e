package dev.laketail.testkit;

import java.nio.file.Path;

/** A real database server in a temporary folder, on a loopback port. */
public interface Server extends AutoCloseable {
  int port();

  /** Returns a program that came with the server, such as {@code pgbench}. */
  Path binary(String name);

  Path dataDirectory();

  Database createDatabase();

  /** Starts the server on the same port, after a clean stop if it is running. */
  void restart();

  /** Ends the server without a checkpoint. It stays down until {@link #restart()}. */
  void crash();

  /** Ends the server and deletes its folder. */
  @Override
  void close();
}
