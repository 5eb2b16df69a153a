package dev.lethe.benchmark;

import dev.lethe.broker.Clients;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.subject.Deployment;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** What {@code lethe stream} holds in threads and memory while records reach each of 100 tables. */
final class ManyTables {
  private static final int TABLES = 100;
  private static final int WAVES = 5;
  private static final int RECORDS_PER_WAVE = 200;
  private static final double THREADS_TARGET = 250;
  private static final double MEMORY_TARGET_MB = 900;

  private ManyTables() {}

  @SuppressWarnings("FutureReturnValueIgnored") // A lost record shows as a missing row.
  static void measure(Rig rig, Results results) throws IOException {
    List<String> names = IntStream.range(0, TABLES).mapToObj(table -> "t" + table).toList();
    Deployment deployment =
        rig.deploy(
            "many",
            "topics: {prefix: many., partitions: 1}\n"
                + "subjects: {rider: {id: [rider_id]}}\n"
                + "streams: {"
                + names.stream()
                    .map(table -> table + ": many." + table)
                    .collect(Collectors.joining(", "))
                + "}\n",
            names.stream().map(Rides::contract).toList());
    try (TopicAdmin topics = new TopicAdmin(deployment.settings())) {
      names.forEach(table -> topics.ensureRaw(deployment.rawTopic(table)));
    }
    int schemaId =
        new RestSchemaRegistry(deployment.settings().registry()).register("many.t0", Rides.SCHEMA);
    Process stream =
        rig.start(deployment, "stream", "many-tables", System.getProperty("streamOptions", ""));
    List<Landed> tables =
        names.stream().map(table -> new Landed(deployment, table, stream)).toList();
    long threads = 0;
    try (KafkaProducer<byte[], byte[]> producer =
        new Clients(deployment.settings().kafka()).producer(Map.of())) {
      for (int wave = 1; wave <= WAVES; wave++) {
        long sent = (long) wave * RECORDS_PER_WAVE;
        names.forEach(
            table ->
                LongStream.range(sent - RECORDS_PER_WAVE, sent)
                    .forEach(
                        number ->
                            producer.send(
                                new ProducerRecord<>(
                                    deployment.rawTopic(table), Rides.framed(schemaId, number)))));
        for (Landed table : tables) {
          table.await(sent);
          Rig.require(table.rows() == sent, "the rows of a table");
          threads = Math.max(threads, Rig.threads(stream));
        }
      }
    }
    results.add("many-tables-threads", (double) threads, THREADS_TARGET, "threads");
    results.add("many-tables-memory", Rig.peakMegabytes(stream), MEMORY_TARGET_MB, "MB");
    stream.destroyForcibly().onExit().join();
  }
}
