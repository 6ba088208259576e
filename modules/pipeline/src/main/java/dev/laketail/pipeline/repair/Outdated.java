package dev.laketail.pipeline.repair;

/** What a re-read has read no longer fits the table, so it has to start again. */
final class Outdated extends RuntimeException {
  private static final long serialVersionUID = 1L;
}
