package dev.laketail.app;

import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** SIGINT and SIGTERM. They end the process at once unless a command asks for them. */
interface Signals {
  /** Runs {@code stop} on the first signal; on the second, {@code lastWords} and then exits. */
  void handle(Runnable stop, Runnable lastWords);

  /** A shutdown hook would not do: it cannot see a second signal. */
  static Signals ofProcess() {
    return (stop, lastWords) -> {
      AtomicBoolean signalled = new AtomicBoolean();
      install(
          () -> {
            if (signalled.getAndSet(true)) {
              lastWords.run();
              System.exit(ExitStatus.INTERRUPTED);
            }
            stop.run();
          });
    };
  }

  /** Uses reflection because the compiler's warning about sun.misc cannot be suppressed. */
  private static void install(Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
      Object handler =
          MethodHandleProxies.asInterfaceInstance(
              handlerType,
              MethodHandles.dropArguments(
                  MethodHandles.publicLookup()
                      .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                      .bindTo(action),
                  0,
                  signal));
      for (String name : List.of("INT", "TERM")) {
        signal
            .getMethod("handle", signal, handlerType)
            .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
      }
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Signals cannot be handled on this JVM.", e);
    }
  }
}
