package dev.lethe.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lethe.fault.StopSignal;
import dev.lethe.lake.Commit;
import dev.lethe.lake.LakeTable;
import dev.lethe.registry.Framing;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Estate;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Term;
import dev.lethe.subject.Terms;
import dev.lethe.suppression.Suppression;
import dev.lethe.topics.Clients;
import dev.lethe.topics.TopicAdmin;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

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
  private static final List<String> TEXTS =
      List.of(
          "ride_id",
          "rider_id",
          "email",
          "name",
          "phone",
          "city",
          "status",
          "product",
          "payment",
          "driver",
          "note");
  private static final List<String> NUMBERS = List.of("fare", "metres", "seconds", "started");
  private static final Map<String, String> MASKS =
      Map.of("rider_id", "hash", "email", "hash", "name", "redact", "phone", "partial");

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
    produce(deploy("input"));
    List<Run> none = new ArrayList<>();
    List<Run> million = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      Estate empty = deploy("none" + round);
      Estate full = deploy("million" + round);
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
                - median(million, Run::recordsPerCpuSecond)
                    / median(none, Run::recordsPerCpuSecond)),
        median(million, Run::liveMegabytes) - median(none, Run::liveMegabytes));
  }

  private static double median(List<Run> runs, ToDoubleFunction<Run> figure) {
    return runs.stream().mapToDouble(figure).sorted().toArray()[runs.size() / 2];
  }

  private Estate deploy(String name) throws IOException {
    Stream<String> texts =
        TEXTS.stream()
            .map(
                field ->
                    field
                        + ", type: string"
                        + (MASKS.containsKey(field)
                            ? ", pii: true, masking: " + MASKS.get(field)
                            : ""));
    String contract =
        Rig.contract(
            "rides",
            Stream.concat(texts, NUMBERS.stream().map(field -> field + ", type: long"))
                .toArray(String[]::new));
    return rig.deploy(name, "topics: {prefix: " + name + ".}\n" + SETTINGS, List.of(contract));
  }

  private void produce(Estate estate) {
    SchemaBuilder.FieldAssembler<Schema> fields = SchemaBuilder.record("Ride").fields();
    TEXTS.forEach(fields::requiredString);
    NUMBERS.forEach(fields::requiredLong);
    int schemaId =
        new RestSchemaRegistry(estate.settings().registry()).register("rides", fields.endRecord());
    Random random = new Random(1);
    Clients clients = new Clients(estate.settings());
    try (TopicAdmin topics = new TopicAdmin(estate.settings());
        KafkaProducer<byte[], byte[]> producer = clients.producer(Map.of())) {
      topics.ensureRaw("rides");
      Future<RecordMetadata> last = null;
      for (int i = 0; i < records; i++) {
        int rider = SUBJECTS + random.nextInt(SUBJECTS);
        List<String> texts =
            List.of(
                new UUID(random.nextLong(), i).toString(),
                "rider-" + rider,
                email(rider),
                "Rider Number " + rider,
                "+4477" + rider + "0",
                "city-" + rider % 50,
                "completed",
                "standard",
                "card",
                "driver-" + rider % 9000,
                "Picked up at the main entrance, and dropped off without any delay on the way.");
        last =
            producer.send(
                new ProducerRecord<>(
                    "rides",
                    Framing.frame(
                        schemaId,
                        encoder -> {
                          for (String text : texts) {
                            encoder.writeString(text);
                          }
                          for (int number = 0; number < NUMBERS.size(); number++) {
                            encoder.writeLong(random.nextInt(1_000_000));
                          }
                        })));
      }
      clients.await(requireNonNull(last));
    }
  }

  private static String email(int rider) {
    return "rider" + rider + "@example.com";
  }

  private static void suppress(Estate estate) {
    SubjectType type = estate.settings().subject("rider");
    Terms terms = new Terms(estate);
    Clients clients = new Clients(estate.settings());
    try (TopicAdmin topics = new TopicAdmin(estate.settings());
        KafkaProducer<byte[], byte[]> producer = clients.producer(Map.of())) {
      topics.ensureSuppressions();
      IntStream.range(0, SUBJECTS)
          .mapToObj(
              rider -> {
                Set<Term> forms = new HashSet<>(terms.ofId(type, "rider-" + rider));
                forms.addAll(terms.ofLink(type, type.links().get(0), email(rider)));
                Suppression suppression =
                    Suppression.of(
                        estate.keys().suppression(), new SubjectRef(rider), Instant.now(), forms);
                return producer.send(
                    new ProducerRecord<>(topics.names().suppressions(), suppression.encode()));
              })
          .toList()
          .forEach(clients::await);
    }
  }

  /** Timed from a third of the records on, when the JVM is warm and the suppressions are read. */
  private Run stream(Estate estate) throws IOException, InterruptedException {
    Process stream = rig.start(estate, "stream", "stream", "-Xmx1g");
    long[] from = landed(estate, stream, records / 3);
    long[] to = landed(estate, stream, records);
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
    if (to[0] != records) {
      throw new IllegalStateException("The table has " + to[0] + " rows.");
    }
    FileUtils.deleteDirectory(estate.settings().lake().toFile());
    return new Run(
        Math.rint((to[0] - from[0]) * 1e9 / (to[1] - from[1])),
        Math.rint(Long.parseLong(total) / 1e6));
  }

  /** Waits for this many rows, and answers how many there are and the processor time so far. */
  private static long[] landed(Estate estate, Process stream, long wanted) {
    LakeTable table = new LakeTable(estate.folder(estate.table("rides").contract()));
    long rows = 0;
    for (long version = 0; rows < wanted; ) {
      Optional<Commit> commit = Commit.read(table, version);
      if (commit.isPresent()) {
        rows += requireNonNullElse(commit.get().rowsAdded(), 0L);
        version++;
      } else if (!stream.isAlive() || !new StopSignal().pause(Duration.ofMillis(20))) {
        throw new IllegalStateException("The stream has ended.");
      }
    }
    return new long[] {rows, stream.info().totalCpuDuration().orElseThrow().toNanos()};
  }
}
