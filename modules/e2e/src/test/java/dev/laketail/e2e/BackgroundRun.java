package dev.laketail.e2e;

import dev.laketail.app.settings.Settings;
import dev.laketail.core.source.Source;
import dev.laketail.pipeline.LakeStatus;
import dev.laketail.pipeline.Pipeline;
import dev.laketail.testkit.Await;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** One run of the real pipeline on a thread of its own. */
final class BackgroundRun {
  private final Pipeline pipeline;
  private final CompletableFuture<Void> ended = new CompletableFuture<>();

  /** Each hook runs once, before the source's method of that name. */
  BackgroundRun(Settings settings, Source source, Map<String, Runnable> hooks, boolean once) {
    try {
      pipeline = Pipeline.open(settings.pipeline(List.of()), hooked(source, hooks));
    } catch (RuntimeException e) {
      source.close();
      throw e;
    }
    ended.completeAsync(
        () -> {
          try (source;
              pipeline) {
            pipeline.run(once);
            return null;
          }
        },
        BackgroundRun::spawn);
  }

  static void spawn(Runnable work) {
    Thread thread = new Thread(work, "pipeline");
    thread.setDaemon(true);
    thread.start();
  }

  /** Fails if the run has, so that nothing waits for a state that cannot come. */
  LakeStatus status() {
    if (ended.isCompletedExceptionally()) {
      await();
    }
    return pipeline.status();
  }

  String lakeId() {
    return pipeline.lakeId();
  }

  void stop() {
    pipeline.stop();
  }

  void await() {
    Await.until("the run has ended", ended::isDone);
    ended.join();
  }

  static Source hooked(Source source, Map<String, Runnable> hooks) {
    return (Source)
        Proxy.newProxyInstance(
            Source.class.getClassLoader(),
            new Class<?>[] {Source.class},
            (proxy, method, arguments) -> {
              Runnable hook = hooks.remove(method.getName());
              if (hook != null) {
                hook.run();
              }
              try {
                return method.invoke(source, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }
}
