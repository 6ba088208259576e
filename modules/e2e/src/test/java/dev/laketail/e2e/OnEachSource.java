package dev.laketail.e2e;

import dev.laketail.testkit.Engine;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Gives each test a scenario of its own, on PostgreSQL, MySQL and MariaDB. */
@ParameterizedClass(name = "{0}")
@MethodSource("dev.laketail.testkit.Engine#all")
abstract class OnEachSource {
  @Parameter Engine engine;
  @AutoClose Scenario shop;

  @BeforeEach
  void createScenario() {
    shop = new Scenario(engine.shared());
  }
}
