package dev.lethe.keeper;

import dev.lethe.delta.spark.Spark;
import dev.lethe.sink.SinkHooks;
import dev.lethe.subject.Deployment;
import java.time.Clock;

/** Lets tests in other packages stall or crash the keeper's sinks. */
public final class KeeperHooks {
  private KeeperHooks() {}

  public static KeeperApp app(
      Deployment deployment, Spark spark, Runnable filtered, Runnable committed) {
    return new KeeperApp(
        deployment, Clock.systemUTC(), spark, SinkHooks.observer(filtered, committed));
  }
}
