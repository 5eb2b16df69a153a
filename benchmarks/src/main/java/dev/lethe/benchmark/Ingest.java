package dev.lethe.benchmark;

import static java.util.Objects.requireNonNull;

import dev.lethe.broker.Clients;
import dev.lethe.delta.TableScan;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.StopSignal;
import dev.lethe.kafka.SuppressionTopic;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.SubjectRef;
import dev.lethe.suppression.Suppression;
import dev.lethe.text.Words;
import io.delta.kernel.Snapshot;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.admin.Admin;

/** Raw topic to Delta. Each process works off the backlog, and then follows a steady feed. */
final class Ingest {

  private static final int TICK_MILLIS = 10;
  private static final int PER_TICK = 50;
  private static final int TICKS = 1600;

  /** The feed's first seconds, in which each side settles into small commits. */
  private static final int TICKS_LEFT_OUT = 400;

  private record Run(
      double perSecond,
      double megabytes,
      double p99Millis,
      double tenthSeconds,
      double seconds,
      double tenthMegabytes) {}

  private final Rig rig;
  private final Results results;
  private final RideFormat format;
  private final int records;
  private long summed;
  private long checksum;

  Ingest(Rig rig, Results results, RideFormat format) {
    this.format = format;
    this.records = Integer.getInteger("records", format == RideFormat.AVRO ? 5_000_000 : 3_000_000);
    this.rig = rig;
    this.results = results;
  }

  /** How many raw records Lethe's masker has committed. */
  static long masked(Deployment deployment) {
    try (TopicAdmin topics = new TopicAdmin(deployment.settings())) {
      return topics.committed(topics.names().client("mask-rides")).values().stream()
          .mapToLong(Long::longValue)
          .sum();
    }
  }

  void compare() throws IOException {
    try (RideFeed feed = new RideFeed(deploy("input"), 2, format)) {
      feed.send(records);
      for (int round = 0; round < Comparison.rounds(); round++) {
        Deployment lethe = deploy("ours" + round);
        suppressSomeone(lethe);
        Run ours =
            run(
                lethe,
                rig.start(lethe, "stream", "stream", System.getProperty("streamOptions", "")),
                feed);
        Deployment plain = deploy("spark" + round);
        Run spark = run(plain, SparkIngest.start(rig, plain, format, "1g"), feed);
        if (format != RideFormat.AVRO) {
          results.add(
              "ingest-" + Words.of(format), ours.perSecond(), spark.perSecond(), "records/s");
          continue;
        }
        results.add("ingest", ours.perSecond(), spark.perSecond(), "records/s");
        results.add("ingest-memory", ours.megabytes(), spark.megabytes(), "MB");
        results.add("freshness", ours.p99Millis(), spark.p99Millis(), "ms");
        results.addGrowth("records-time", ours.seconds(), ours.tenthSeconds(), "s");
        results.addGrowth("records-memory", ours.megabytes(), ours.tenthMegabytes(), "MB");
      }
    }
  }

  private Deployment deploy(String side) throws IOException {
    String name = Words.of(format) + "-" + side;
    return rig.deploy(
        name,
        "topics: {prefix: "
            + name
            + "., partitions: 2}\nstreams: {rides: "
            + Words.of(format)
            + "}\nsubjects: {rider: {id: [rider_id]}}\n",
        List.of(Rides.contract("rides")));
  }

  // With nobody suppressed, no record would be looked up.
  static void suppressSomeone(Deployment deployment) {
    try (TopicAdmin topics = new TopicAdmin(deployment.settings());
        SuppressionTopic suppressions = new SuppressionTopic(deployment, Clock.systemUTC())) {
      topics.ensureSuppressions();
      suppressions.publish(
          IntStream.range(0, 1000)
              .mapToObj(
                  gone ->
                      Suppression.of(
                          deployment.keys().suppression(),
                          new SubjectRef(gone),
                          Instant.now(),
                          new IdentifierForms(deployment)
                              .ofId(deployment.settings().subject("rider"), "gone-" + gone)))
              .toList());
    }
  }

  private Run run(Deployment deployment, Process writer, RideFeed feed) throws IOException {
    long started = System.nanoTime();
    Landed landed = new Landed(deployment, "rides", writer);
    landed.await(records / 10);
    long warm = System.nanoTime();
    double warmMegabytes = Rig.peakMegabytes(writer);
    // What the masker has done ahead of the sink is not counted as work of the timed part.
    long before = Math.max(landed.rows(), masked(deployment));
    landed.await(feed.sent());
    long ended = System.nanoTime();
    double perSecond = (feed.sent() - before) * 1e9 / (ended - warm);
    double megabytes = Rig.peakMegabytes(writer);
    double p99 = format == RideFormat.AVRO ? freshness(landed, feed) : 0;
    writer.destroyForcibly().onExit().join();
    check(deployment, landed, feed.sent());
    discard(deployment);
    return new Run(
        perSecond, megabytes, p99, (warm - started) / 1e9, (ended - started) / 1e9, warmMegabytes);
  }

  static void discard(Deployment deployment) throws IOException {
    FileUtils.deleteDirectory(deployment.settings().lake().path().toFile());
    Clients clients = new Clients(deployment.settings().kafka());
    try (Admin admin = clients.admin();
        TopicAdmin topics = new TopicAdmin(deployment.settings())) {
      clients.await(
          admin
              .deleteTopics(
                  Stream.of(topics.names().masked("rides")).filter(topics::exists).toList())
              .all());
    }
  }

  /** From the time at which a record was due to be sent, to when its commit was seen. */
  private static double freshness(Landed landed, RideFeed feed) {
    long first = feed.sent();
    long began = System.nanoTime();
    LongUnaryOperator dueAt = tick -> began + TimeUnit.MILLISECONDS.toNanos(tick * TICK_MILLIS);
    CompletableFuture<Void> feeding =
        CompletableFuture.runAsync(
            () -> {
              for (int tick = 0; tick < TICKS; ) {
                new StopSignal()
                    .pause(
                        Duration.ofNanos(dueAt.applyAsLong(tick) - System.nanoTime())
                            .plusMillis(1));
                int due =
                    (int)
                        Math.min(
                            TICKS,
                            1
                                + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began)
                                    / TICK_MILLIS);
                feed.send((due - tick) * PER_TICK);
                tick = due;
              }
            });
    landed.await(first + (long) TICKS * PER_TICK);
    feeding.join();
    Snapshot snapshot = landed.table().require();
    TableScan scan = new TableScan(snapshot, List.of("n"));
    LongStream.Builder waits = LongStream.builder();
    for (TableScan.DataFile file : TableScan.filesAbove(snapshot, "n", first - 1)) {
      scan.read(
          file,
          row -> {
            long tick = ((Long) requireNonNull(row.get("n")) - first) / PER_TICK;
            if (tick >= TICKS_LEFT_OUT) {
              waits.add(landed.readableAt(file.path().name()) - dueAt.applyAsLong(tick));
            }
          });
    }
    long[] sorted = waits.build().sorted().toArray();
    Rig.require(sorted.length == (TICKS - TICKS_LEFT_OUT) * PER_TICK, "the steady feed's rows");
    return sorted[sorted.length * 99 / 100] / 1e6;
  }

  private void check(Deployment deployment, Landed landed, long sent) {
    Hmac token = deployment.keys().token();
    checksum +=
        LongStream.range(summed, sent)
            .parallel()
            .map(number -> Rides.checksum(Rides.masked(number, token)))
            .sum();
    summed = sent;
    Rig.require(
        landed.rows() == sent
            && PlainSpark.checksum(
                    PlainSpark.session(rig.home.resolve("spark")), landed.table().folder())
                == checksum,
        "the table of " + deployment.settings().file());
  }
}
