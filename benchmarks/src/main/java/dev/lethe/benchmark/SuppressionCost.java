package dev.lethe.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.broker.Clients;
import dev.lethe.fault.StopSignal;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Term;
import dev.lethe.suppression.Suppression;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Runs {@code lethe stream} on the same records with nobody suppressed, and with a million people.
 * The two run at once and are charged their processor time: one after the other, by the clock, they
 * differ by less than the machine's own noise.
 */
public final class SuppressionCost {
  private static final int SUBJECTS = 1_000_000;
  private static final String SETTINGS =
      "streams: {rides: rides}\n"
          + "subjects: {rider: {id: [rider_id], links: {email: {from: rides.email, columns:"
          + " [email], match: email}}}}\n";

  private record Run(double recordsPerCpuSecond, double liveMegabytes) {}

  private final Rig rig;
  private final int records;

  private SuppressionCost(Rig rig, int records) {
    this.rig = rig;
    this.records = records;
  }

  public static void main(String[] args)
      throws IOException, InterruptedException, ExecutionException {
    try (Rig rig = new Rig("suppression")) {
      new SuppressionCost(rig, args.length > 0 ? Integer.parseInt(args[0]) : 3_000_000)
          .compare(args.length > 1 ? Integer.parseInt(args[1]) : 3);
    }
    System.exit(0);
  }

  private void compare(int rounds) throws IOException, InterruptedException, ExecutionException {
    try (RideFeed feed = new RideFeed(deploy("input"), 1, RideFormat.AVRO)) {
      feed.send(records);
    }
    List<Run> none = new ArrayList<>();
    List<Run> million = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      Deployment empty = deploy("none" + round);
      Deployment full = deploy("million" + round);
      suppress(full);
      FutureTask<Run> beside = new FutureTask<>(() -> stream(empty));
      new Thread(beside).start();
      million.add(stream(full));
      none.add(beside.get());
      System.out.println("nobody: " + none.get(round) + "; a million: " + million.get(round));
    }
    System.out.printf(
        "Medians: %.1f%% less throughput, %.0f MB more live heap%n",
        100
            * (1
                - Results.median(million, Run::recordsPerCpuSecond)
                    / Results.median(none, Run::recordsPerCpuSecond)),
        Results.median(million, Run::liveMegabytes) - Results.median(none, Run::liveMegabytes));
  }

  private Deployment deploy(String name) throws IOException {
    return rig.deploy(
        name, "topics: {prefix: " + name + ".}\n" + SETTINGS, List.of(Rides.contract("rides")));
  }

  private static void suppress(Deployment deployment) {
    SubjectType type = deployment.settings().subject("rider");
    IdentifierForms terms = new IdentifierForms(deployment);
    Clients clients = new Clients(deployment.settings().kafka());
    try (TopicAdmin topics = new TopicAdmin(deployment.settings());
        KafkaProducer<byte[], byte[]> producer = clients.producer(Map.of())) {
      topics.ensureSuppressions();
      IntStream.range(0, SUBJECTS)
          .mapToObj(
              rider -> {
                Set<Term> forms = new HashSet<>(terms.ofId(type, "gone-" + rider));
                forms.addAll(
                    terms.ofLink(type, type.links().get(0), "gone" + rider + "@example.com"));
                Suppression suppression =
                    Suppression.of(
                        deployment.keys().suppression(),
                        new SubjectRef(rider),
                        Instant.now(),
                        forms);
                return producer.send(
                    new ProducerRecord<>(topics.names().suppressions(), suppression.encode()));
              })
          .toList()
          .forEach(clients::await);
    }
  }

  /** Timed from a third of the records on, when the JVM is warm and the suppressions are read. */
  private Run stream(Deployment deployment) throws IOException, InterruptedException {
    Process stream = rig.start(deployment, "stream", "stream", "-Xmx1g");
    Landed landed = new Landed(deployment, "rides", stream);
    Mark warm = warmUp(deployment, landed, stream);
    landed.await(records);
    long cpu = stream.info().totalCpuDuration().orElseThrow().toNanos() - warm.cpu();
    new StopSignal().pause(Duration.ofSeconds(2));
    Process histogram =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
                String.valueOf(stream.pid()),
                "GC.class_histogram")
            .start();
    String total =
        new String(histogram.getInputStream().readAllBytes(), UTF_8)
            .strip()
            .replaceFirst("(?s).*\\s", "");
    stream.destroy();
    stream.waitFor();
    Rig.require(landed.rows() == records, "the table has " + landed.rows() + " rows");
    FileUtils.deleteDirectory(deployment.settings().lake().path().toFile());
    return new Run(
        Math.rint((records - warm.records()) * 1e9 / cpu), Math.rint(Long.parseLong(total) / 1e6));
  }

  private record Mark(double records, long cpu) {}

  /** The masker runs ahead of the sink, and the two cost about the same for each record. */
  private Mark warmUp(Deployment deployment, Landed landed, Process stream) {
    landed.await(records / 3);
    long cpu = stream.info().totalCpuDuration().orElseThrow().toNanos();
    return new Mark((landed.rows() + Ingest.masked(deployment)) / 2.0, cpu);
  }
}
