package dev.lethe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lethe.broker.Clients;
import dev.lethe.contract.Contract;
import dev.lethe.fault.Refusal;
import dev.lethe.input.RecordFile;
import dev.lethe.input.Validation;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.masking.ClearFields;
import dev.lethe.masking.RecordShaper;
import dev.lethe.record.Values;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.settings.Settings;
import dev.lethe.stream.StreamProgress;
import dev.lethe.subject.Deployment;
import dev.lethe.text.Words;
import dev.lethe.wire.Framing;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "produce",
    description = {
      "Send a JSON Lines, CSV or Avro file to a table's raw topic.",
      "The file is checked against the contract first. One with errors sends nothing."
    })
final class ProduceCommand extends ReportingCommand {
  private static final int PROGRESS_EVERY = 500_000;

  @Parameters(
      index = "0",
      paramLabel = "TABLE",
      description = "A table under 'streams' in the settings.")
  private String table;

  @Parameters(index = "1", paramLabel = "FILE", description = "The records.")
  private Path file;

  @Mixin private SpellingOptions spelling;

  @Option(names = "--wait", description = "Return only when the records have reached the table.")
  private boolean await;

  @Option(names = "--dry-run", description = "Check the file, and send nothing.")
  private boolean dryRun;

  private record Sent(
      String table,
      String topic,
      long valid,
      long sent,
      long errors,
      List<Validation.Problem> problems) {}

  @Override
  public Integer call() {
    Deployment deployment = deployment();
    String topic = deployment.rawTopic(table);
    Contract contract = deployment.table(table).contract();
    contract.requireWritable();
    if (await) {
      new ClearFields(contract, requireNonNull(deployment.settings().streams().get(table)))
          .require();
    }
    RecordShaper shaper = RecordShaper.validating(contract, deployment.keys());
    Validation checked =
        Validation.report(spelling.open(file, contract), file, shaper::shape, err());
    boolean refused = checked.bad() > 0 && !spelling.skipErrors;
    // Opened afresh, so that the second reading judges each spelling as the first did.
    long sent =
        refused || dryRun || checked.good() == 0
            ? 0
            : send(deployment, topic, spelling.open(file, contract), shaper);
    boolean landed =
        !await || sent == 0 || StreamProgress.await(deployment, table, Duration.ofMinutes(2));
    printJson(new Sent(table, topic, checked.good(), sent, checked.bad(), checked.problems()));
    if (refused) {
      say(
          "Nothing was sent: the file has %s. Mend it, or give --skip-errors.",
          Words.count(checked.bad(), "error"));
    } else {
      String done =
          dryRun
              ? "Would send " + Words.count(checked.good(), "record")
              : "Sent " + Words.count(sent, "record");
      say(
          done
              + " to "
              + topic
              + (checked.bad() > 0 ? ", and skipped " + checked.bad() : "")
              + ".");
    }
    if (!landed) {
      tell(
          "The records were sent, and have not landed after two minutes. Check that 'lethe dev'"
              + " runs, or 'lethe stream' and, for a keyed table, 'lethe keeper'.");
    }
    return refused || !landed ? Lethe.NO : Lethe.FINE;
  }

  // The callback sees every failure.
  @SuppressWarnings("FutureReturnValueIgnored")
  private long send(Deployment deployment, String topic, RecordFile records, RecordShaper shaper) {
    Settings settings = deployment.settings();
    try (TopicAdmin topics = new TopicAdmin(settings)) {
      topics.ensureRaw(topic);
    }
    Optional<Integer> schemaId =
        records
            .schema()
            .map(schema -> new RestSchemaRegistry(settings.registry()).register(topic, schema));
    List<String> primaryKey = deployment.table(table).contract().primaryKey();
    AtomicLong arrived = new AtomicLong();
    AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
    try (KafkaProducer<byte[], byte[]> producer =
        new Clients(settings.kafka()).producer(Map.of())) {
      new Validation(
          records,
          shaper::shape,
          item -> {
            byte[] value =
                schemaId
                    .map(id -> Framing.frame(id, encoder -> encoder.writeFixed(item.body())))
                    .orElse(item.body());

            producer.send(
                new ProducerRecord<>(topic, key(primaryKey, item), value),
                (written, error) -> {
                  if (error != null) {
                    failure.set(error);
                  } else if (arrived.incrementAndGet() % PROGRESS_EVERY == 0) {
                    tell("Sent " + Words.count(arrived.get(), "record") + " so far.");
                  }
                });
            requireNone(failure.get(), arrived);
          });
    }
    requireNone(failure.get(), arrived);
    return arrived.get();
  }

  // Changes to one row must stay in one partition, to stay in order.
  private static byte @Nullable [] key(List<String> primaryKey, RecordFile.Item item) {
    Map<String, @Nullable Object> key = new LinkedHashMap<>();
    primaryKey.forEach(name -> key.put(name, item.fields().get(name)));
    if (key.isEmpty() || key.containsValue(null)) {
      return null;
    }
    Object whole = key.size() == 1 ? requireNonNull(key.get(primaryKey.get(0))) : key;
    return Values.text(whole).getBytes(UTF_8);
  }

  private static void requireNone(@Nullable Exception failure, AtomicLong arrived) {
    if (failure != null) {
      throw new Refusal(
          "Kafka took "
              + Words.count(arrived.get(), "record")
              + " and then failed. Check the broker and the topic's max.message.bytes",
          failure);
    }
  }
}
