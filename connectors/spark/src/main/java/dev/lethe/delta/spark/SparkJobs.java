package dev.lethe.delta.spark;

import dev.lethe.delta.Kernel;
import dev.lethe.delta.SerializedTask;
import dev.lethe.fault.Faults;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.table.Cluster;
import dev.lethe.table.Connectors;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaSparkContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works on many files as a Spark job. Each task opens the table's version and takes its share. */
public final class SparkJobs implements Cluster {
  private static final Logger LOG = LoggerFactory.getLogger(SparkJobs.class);

  /** Each task reads the table's log, so tasks are few and large. */
  private static final int FILES_PER_TASK = 500;

  /** A master that does not answer takes a minute to give up on. */
  private static final Duration REST_AFTER_FAILURE = Duration.ofMinutes(5);

  private final Spark spark;
  private final Settings settings;
  private volatile Instant restsUntil = Instant.MIN;

  private SparkJobs(Spark spark, Settings settings) {
    this.spark = spark;
    this.settings = settings;
  }

  public static Cluster of(Spark spark, Settings settings) {
    return spark.hasCluster() ? new SparkJobs(spark, settings) : NONE;
  }

  private record Job<R>(Place folder, long version, Work<R> work) {
    SerializedTask<Map<String, R>> run(Iterator<String> share) {
      Set<String> identities = new HashSet<>();
      share.forEachRemaining(identities::add);
      Map<String, R> answers = new HashMap<>();
      // No failure may reach Spark, which would log its text, and that can quote a value.
      try {
        Snapshot snapshot = Connectors.open(folder).at(version);
        Function<Split, R> each = work.on(snapshot);
        for (Split file : snapshot.splits()) {
          if (identities.contains(file.identity())) {
            answers.put(file.identity(), each.apply(file));
          }
        }
      } catch (RuntimeException failure) {
        LOG.warn("The rest of this task is left to the eraser: {}", Faults.describe(failure));
      }
      return new SerializedTask<>(answers);
    }
  }

  @Override
  public <R> Map<String, R> run(Snapshot snapshot, List<Split> files, Supplier<Work<R>> work) {
    Map<String, R> answers = new HashMap<>();
    if (files.size() < settings.scale().clusterFromFiles() || Instant.now().isBefore(restsUntil)) {
      return answers;
    }
    Place folder = Kernel.place(settings.lake(), snapshot.address());
    Work<R> todo = work.get();
    SerializedTask<Job<R>> job = new SerializedTask<>(new Job<>(folder, snapshot.version(), todo));
    try {
      JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.session().sparkContext());
      context.setJobDescription("Lethe: " + todo.getClass().getSimpleName());
      context
          .parallelize(
              files.stream().map(Split::identity).toList(),
              Math.min(
                  files.size(),
                  Math.max(context.defaultParallelism(), files.size() / FILES_PER_TASK)))
          .mapPartitions(share -> List.of(job.open().run(share)).iterator())
          .collect()
          .forEach(some -> answers.putAll(some.open()));
      context.setJobDescription(null);
      LOG.info(
          "{} in {}: the cluster did {} of {} files.",
          todo.getClass().getSimpleName(),
          folder,
          answers.size(),
          files.size());
    } catch (Exception failure) {
      restsUntil = Instant.now().plus(REST_AFTER_FAILURE);
      LOG.warn(
          "The Spark cluster failed, so the eraser works on the files itself: {}",
          Faults.describe(failure));
    }
    return answers;
  }
}
