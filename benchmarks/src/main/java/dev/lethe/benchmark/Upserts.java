package dev.lethe.benchmark;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.broker.Clients;
import dev.lethe.delta.LakeTable;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.StopSignal;
import dev.lethe.json.Json;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.stream.StreamProgress;
import dev.lethe.subject.Deployment;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Raw topic to a keyed table. Each side fills the table, works off two backlogs, and then follows a
 * feed.
 */
final class Upserts {
  private static final int ROWS = Integer.getInteger("rows", 1_000_000);
  private static final int CHANGES_PER_INSERT = 10;
  private static final int PER_SECOND = 1000;
  private static final int FEED_SECONDS = 30;
  private static final int SECONDS_LEFT_OUT = 6;

  private record Run(double perSecond, double p99Millis, double megabytes, double tenthMegabytes) {}

  private final Rig rig;
  private final Results results;

  Upserts(Rig rig, Results results) {
    this.rig = rig;
    this.results = results;
  }

  void compare() throws IOException {
    for (int round = 0; round < Comparison.rounds(); round++) {
      Run ours = new Side("upsert-ours" + round, true).run();
      Run spark = new Side("upsert-spark" + round, false).run();
      results.add("upsert", ours.perSecond(), spark.perSecond(), "changes/s");
      results.add("upsert-freshness", ours.p99Millis(), spark.p99Millis(), "ms");
      results.add("upsert-memory", ours.megabytes(), spark.megabytes(), "MB");
      results.addGrowth("changes-memory", ours.megabytes(), ours.tenthMegabytes(), "MB");
    }
  }

  /**
   * One change in ten adds a key. The others go to a key whose age is log-uniform, as under Zipf's
   * law.
   */
  private static int keyOf(int change) {
    int newest = ROWS + (change - ROWS) / CHANGES_PER_INSERT;
    if (change < ROWS || change % CHANGES_PER_INSERT == 0) {
      return Math.min(change, newest);
    }
    return newest + 1 - (int) Math.pow(newest + 1, new SplittableRandom(~change).nextDouble());
  }

  private static Object[] withKey(Object[] values, int change) {
    SplittableRandom random = new SplittableRandom(keyOf(change));
    values[0] = new UUID(random.nextLong(), random.nextLong()).toString();
    return values;
  }

  private final class Side {
    private final boolean ours;
    private final Deployment deployment;
    private final LakeTable table;
    private final int schemaId;
    private final List<Process> processes = new ArrayList<>();

    /** When each highest change number was first seen in the table's statistics. */
    private final NavigableMap<Integer, Long> readableAt = new TreeMap<>(Map.of(-1, 0L));

    private long version;
    private int sent;

    Side(String name, boolean ours) throws IOException {
      this.ours = ours;
      this.deployment =
          rig.deploy(
              name,
              "topics: {prefix: "
                  + name
                  + "., partitions: 2}\nstreams: {rides: "
                  + name
                  + "}\nsubjects: {rider: {id: [rider_id]}}\n",
              List.of(
                  Rides.contract("rides")
                      + "primary_key: [ride_id]\nmaterialization: {strategy: merge}\n"));
      this.table = LakeTable.of(deployment, deployment.table("rides").contract());
      this.schemaId = RideFormat.AVRO.register(deployment.settings(), name);
      try (TopicAdmin topics = new TopicAdmin(deployment.settings())) {
        topics.ensureRaw(name);
      }
    }

    Run run() throws IOException {
      if (ours) {
        Ingest.suppressSomeone(deployment);
        processes.add(rig.start(deployment, "stream", "upsert", ""));
        processes.add(
            rig.start(deployment, "keeper", "upsert", System.getProperty("keeperOptions", "")));
      } else {
        processes.add(SparkIngest.start(rig, deployment, RideFormat.AVRO, "3g"));
      }
      backlog(ROWS);
      backlog(ROWS / 10);
      double tenthMegabytes = megabytes();
      double perSecond = ROWS * 1e9 / backlog(ROWS);
      double megabytes = megabytes();
      double p99 = freshness();
      processes.forEach(process -> process.destroyForcibly().onExit().join());
      check();
      FileUtils.deleteDirectory(deployment.settings().lake().path().toFile());
      return new Run(perSecond, p99, megabytes, tenthMegabytes);
    }

    private double megabytes() {
      return processes.stream().mapToDouble(Rig::peakMegabytes).sum();
    }

    /**
     * Sends changes in one transaction, and answers the nanoseconds from its commit until all are
     * in.
     */
    private long backlog(int changes) {
      try (KafkaProducer<byte[], byte[]> producer =
          new Clients(deployment.settings().kafka())
              .producer(Map.of(ProducerConfig.TRANSACTIONAL_ID_CONFIG, "backlog"))) {
        producer.initTransactions();
        producer.beginTransaction();
        send(producer, sent + changes);
        producer.commitTransaction();
      }
      long began = System.nanoTime();
      awaitAll();
      return System.nanoTime() - began;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A lost record shows in the checksum.
    private void send(KafkaProducer<byte[], byte[]> producer, int end) {
      for (; sent < end; sent++) {
        producer.send(
            new ProducerRecord<>(
                deployment.rawTopic("rides"),
                keyOf(sent) % 2,
                null,
                Rides.framed(schemaId, withKey(Rides.values(sent), sent))));
      }
    }

    private void awaitAll() {
      while (readableAt.lastKey() < sent - 1) {
        follow();
      }
      // The last change can overtake some on the other partition.
      Rig.require(
          !ours || StreamProgress.await(deployment, "rides", Duration.ofMinutes(5)),
          "the keeper is behind");
    }

    private void follow() {
      Optional<List<JsonNode>> actions = table.actions(version);
      if (actions.isEmpty()) {
        Rig.require(
            processes.stream().allMatch(Process::isAlive)
                && new StopSignal().pause(Duration.ofMillis(10)),
            "the writer has stopped; see its log");
        return;
      }
      version++;
      long now = System.nanoTime();
      actions.get().stream()
          .mapToInt(
              action ->
                  Json.read(action.at("/add/stats").asText("{}"), JsonNode.class, "Statistics")
                      .at("/maxValues/n")
                      .asInt(-1))
          .filter(highest -> highest > readableAt.lastKey())
          .max()
          .ifPresent(highest -> readableAt.put(highest, now));
    }

    private double freshness() {
      int first = sent;
      int end = first + PER_SECOND * FEED_SECONDS;
      long nanosEach = 1_000_000_000 / PER_SECOND;
      long began;
      try (KafkaProducer<byte[], byte[]> producer =
          new Clients(deployment.settings().kafka()).producer(Map.of())) {
        began = System.nanoTime();
        while (sent < end) {
          send(producer, (int) Math.min(end, first + (System.nanoTime() - began) / nanosEach));
          follow();
        }
      }
      awaitAll();
      long[] waits =
          IntStream.range(first + PER_SECOND * SECONDS_LEFT_OUT, end)
              .mapToLong(
                  change ->
                      requireNonNull(readableAt.ceilingEntry(change)).getValue()
                          - began
                          - (change - first) * nanosEach)
              .sorted()
              .toArray();
      return waits[waits.length * 99 / 100] / 1e6;
    }

    private void check() {
      int[] last = new int[keyOf(sent - CHANGES_PER_INSERT) + 1];
      IntStream.range(0, sent).forEach(change -> last[keyOf(change)] = change);
      Hmac token = deployment.keys().token();
      Rig.require(
          Arrays.stream(last)
                  .parallel()
                  .mapToLong(change -> Rides.checksum(withKey(Rides.masked(change, token), change)))
                  .sum()
              == PlainSpark.checksum(PlainSpark.session(rig.home.resolve("spark")), table.folder()),
          "the table of " + deployment.settings().file());
    }
  }
}
