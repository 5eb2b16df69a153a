package dev.lethe.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lethe.broker.Clients;
import dev.lethe.delta.Append;
import dev.lethe.delta.TableDefinition;
import dev.lethe.delta.TableScan;
import dev.lethe.fixture.MemoryRegistry;
import dev.lethe.fixture.Setups;
import dev.lethe.masking.RecordShaper;
import dev.lethe.record.RecordDecoder;
import dev.lethe.sink.ErasedRowFilter;
import dev.lethe.sink.StreamedTable;
import dev.lethe.subject.Deployment;
import dev.lethe.suppression.SuppressionIndex;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.test.TestRecord;

/** One table's topology under Kafka's test driver. */
final class Bench implements AutoCloseable {
  final MemoryRegistry registry = new MemoryRegistry();
  final Deployment deployment;
  final StreamedTable table;
  private final TopologyTestDriver driver;

  Bench(Path folder, String... fields) {
    deployment =
        Setups.deployment(
            folder, "streams: {t: raw}\nheaders: [trace]", Setups.contract("t", fields));
    table = new StreamedTable(deployment, "t");
    SuppressionIndex nobody =
        new SuppressionIndex(deployment.keys().suppression(), Clock.systemUTC());
    RecordMasking masking =
        new RecordMasking(
            table,
            registry,
            new ErasedRowFilter(table, nobody, nobody),
            () -> {},
            Clients.MESSAGE_BYTES);
    Properties config = new Properties();
    config.put(StreamsConfig.STATE_DIR_CONFIG, folder.resolve("state").toString());
    driver =
        new TopologyTestDriver(MaskingTopology.build(table, masking, Clock.systemUTC()), config);
  }

  void send(String key, byte[] value, Header... headers) {
    driver
        .createInputTopic("raw", new StringSerializer(), new ByteArraySerializer())
        .pipeInput(new TestRecord<>(key, value, new RecordHeaders(headers)));
  }

  void send(String json) {
    send(null, json.replace('\'', '"').getBytes(UTF_8));
  }

  List<TestRecord<String, byte[]>> read(String topic) {
    return driver
        .createOutputTopic(topic, new StringDeserializer(), new ByteArrayDeserializer())
        .readRecordsToList();
  }

  /** The masked records, as the sink would hand them to Delta. */
  List<Map<String, Object>> rows() {
    return read("t.masked").stream().map(record -> row(record.value())).toList();
  }

  Map<String, Object> row(byte[] masked) {
    return RecordShaper.storing(table.scope().contract(), deployment.keys())
        .shape(new RecordDecoder(registry).decode(masked));
  }

  /** The rows after a trip through a real Delta table. */
  List<Map<String, Object>> land(List<Map<String, Object>> rows) {
    TableDefinition definition = table.definition();
    definition.fit();
    new Append(
            definition.table(),
            definition.table().require(),
            rows,
            definition.statistics(List.of()))
        .commit(Map.of());
    List<Map<String, Object>> stored = TableScan.rows(definition.table().require());
    stored.forEach(row -> row.keySet().removeIf(name -> name.startsWith("_lethe_")));
    return stored;
  }

  String token(String text) {
    return deployment.keys().token().hex(text);
  }

  static String everything(TestRecord<String, byte[]> record) {
    return record.key()
        + (record.value() == null ? "" : new String(record.value(), UTF_8))
        + Arrays.stream(record.headers().toArray())
            .map(header -> header.key() + new String(header.value(), UTF_8))
            .collect(joining());
  }

  @Override
  public void close() {
    driver.close();
  }
}
