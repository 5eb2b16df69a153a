package dev.lethe.eraser;

import dev.lethe.delta.spark.Spark;
import dev.lethe.request.Step;
import dev.lethe.subject.Deployment;
import java.time.Clock;
import java.util.function.Consumer;

/** Lets tests in other packages stall or crash an eraser. */
public final class EraserHooks {
  private EraserHooks() {}

  /** As when a paused process misses its heartbeats. */
  public static void leaveGroup(EraserApp app) {
    app.leaveGroup();
  }

  public static EraserApp app(Deployment deployment, Spark spark, Consumer<Step> observer) {
    return new EraserApp(deployment, Clock.systemUTC(), spark, observer);
  }
}
