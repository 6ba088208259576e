package dev.laketail.testkit;

import java.nio.file.Files;
import java.nio.file.Path;

/** Finds files in the checkout that these classes were built in. */
public final class Checkout {
  private Checkout() {}

  public static Path root() {
    for (Path folder = classes(); folder != null; folder = folder.getParent()) {
      if (Files.exists(folder.resolve("mvnw"))) {
        return folder;
      }
    }
    throw new IllegalStateException(classes() + " is outside a checkout of laketail.");
  }

  /** Returns the folder or jar that holds the testkit. */
  static Path classes() {
    return Path.of(
        Unchecked.get(
            () -> Checkout.class.getProtectionDomain().getCodeSource().getLocation().toURI()));
  }

  static Path readerFile(String name) {
    return root().resolve("modules/testkit/src/readers").resolve(name);
  }
}
