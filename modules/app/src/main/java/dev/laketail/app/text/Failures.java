package dev.laketail.app.text;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;

/** Puts I/O failures into words. */
public final class Failures {
  private Failures() {}

  /** Adds the reason to the exceptions whose message is only a path. */
  public static String describe(IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return failure.getMessage() + " does not exist";
    }
    if (failure instanceof AccessDeniedException) {
      return "access to " + failure.getMessage() + " is denied";
    }
    if (failure instanceof FileAlreadyExistsException) {
      return failure.getMessage() + " already exists";
    }
    return String.valueOf(failure.getMessage());
  }
}
