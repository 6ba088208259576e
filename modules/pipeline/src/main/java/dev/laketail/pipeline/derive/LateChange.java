package dev.laketail.pipeline.derive;

/** A change arrived after a later one that it bears on, so bronze must be read in order again. */
final class LateChange extends RuntimeException {
  private static final long serialVersionUID = 1L;
}
