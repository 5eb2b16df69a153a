package dev.lethe.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.broker.Clients;
import dev.lethe.cli.Run;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.TableScan;
import dev.lethe.eraser.EraserApp;
import dev.lethe.eraser.EraserHooks;
import dev.lethe.fault.StopSignal;
import dev.lethe.fixture.Setups;
import dev.lethe.json.Json;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.kafka.TopicReader;
import dev.lethe.keeper.KeeperHooks;
import dev.lethe.ledger.Ledger;
import dev.lethe.ledger.Status;
import dev.lethe.record.RecordDecoder;
import dev.lethe.record.Values;
import dev.lethe.registry.RegistryAccess;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.request.LedgerState;
import dev.lethe.request.RequestState;
import dev.lethe.request.Step;
import dev.lethe.settings.KeySettings;
import dev.lethe.stream.StreamHooks;
import dev.lethe.stream.StreamProgress;
import dev.lethe.stream.StreamsApp;
import dev.lethe.subject.Deployment;
import dev.lethe.text.Words;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** One test's settings, lake and apps, under a topic prefix of its own on the shared servers. */
public final class TestDeployment implements AutoCloseable {
  private static final AtomicInteger COUNT = new AtomicInteger();

  public final Path folder;
  public final String prefix;
  private final Deque<Runnable> closers = new ArrayDeque<>();
  private LedgerState book = new LedgerState();
  private Deployment deployment;
  private Ledger ledger;
  private KafkaProducer<byte[], byte[]> producer;
  private int requests;

  public TestDeployment(Path folder) {
    this(folder, "d" + COUNT.incrementAndGet() + ".");
  }

  private TestDeployment(Path folder, String prefix) {
    this.folder = folder;
    this.prefix = prefix;
  }

  /** The same deployment, with no memory of its ledger. */
  TestDeployment reopened() {
    return new TestDeployment(folder, prefix);
  }

  /** Writes the settings, in which {@code ~} stands for the prefix, and any contracts. */
  public TestDeployment configure(String settings, String... contracts) {
    String servers =
        "kafka: {bootstrap.servers: '%s'}\nschema_registry: {url: '%s'}\n"
            .formatted(Servers.KAFKA, Servers.REGISTRY);
    KeySettings.Kms kms = deployment == null ? null : deployment.settings().custody().kms();
    String topics = settings.contains("topics:") ? "" : "topics: {prefix: ~}\n";
    deployment =
        Setups.deployment(
            folder,
            (settings.contains("kafka:") ? "" : servers) + (topics + settings).replace("~", prefix),
            contracts);
    if (!deployment.settings().custody().kms().equals(kms)) {
      book = new LedgerState();
      ledger = new Ledger(deployment.settings(), Clock.systemUTC(), book::read);
    }
    if (producer == null) {
      producer = new Clients(deployment.settings().kafka()).producer(Map.of());
    }
    return this;
  }

  public Deployment deployment() {
    return deployment;
  }

  public StreamsApp stream() {
    return stream(() -> {}, () -> {});
  }

  public StreamsApp stream(Runnable filtered, Runnable committed) {
    StreamsApp app = StreamHooks.app(deployment, filtered, committed).start();
    closers.push(app::close);
    app.awaitStarted(new StopSignal());
    return app;
  }

  public void keeper() {
    keeper(() -> {}, () -> {});
  }

  public void keeper(Runnable filtered, Runnable committed) {
    closers.push(KeeperHooks.app(deployment, Servers.SPARK, filtered, committed).start()::close);
  }

  public EraserApp eraser() {
    return eraser(step -> {});
  }

  public EraserApp eraser(Consumer<Step> observer) {
    EraserApp app = EraserHooks.app(deployment, Servers.SPARK, observer).start();
    closers.push(app::close);
    return app;
  }

  public void onClose(Runnable closer) {
    closers.push(closer);
  }

  public void stopApps() {
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
  }

  public void publish(String topic, String key, byte[] value) {
    publish(new ProducerRecord<>(topic, key == null ? null : key.getBytes(UTF_8), value));
  }

  public void publish(ProducerRecord<byte[], byte[]> record) {
    new Clients(deployment.settings().kafka()).await(producer.send(record));
  }

  /** Sends JSON, with single quotes, to a table's raw topic. */
  public void send(String table, String... records) {
    Arrays.stream(records)
        .forEach(
            json ->
                publish(deployment.rawTopic(table), null, json.replace('\'', '"').getBytes(UTF_8)));
  }

  public void land(String table, String... records) {
    send(table, records);
    assertThat(StreamProgress.await(deployment, table, Duration.ofMinutes(2)))
        .as(table + " has caught up")
        .isTrue();
  }

  /** Publishes a request for riders, with more JSON fields, and answers its id. */
  public String request(String fields, String... ids) {
    Map<String, Object> request =
        new HashMap<>(
            Map.of(
                "request_id",
                "q" + ++requests,
                "subject_type",
                "rider",
                "subject_ids",
                List.of(ids)));
    request.putAll(Setups.json("{" + fields + "}"));
    try (TopicAdmin topics = new TopicAdmin(deployment.settings())) {
      topics.ensureRequests();
      publish(topics.names().requests(), null, Json.write(request).getBytes(UTF_8));
    }
    return (String) request.get("request_id");
  }

  public String apply(String... ids) {
    return applyWith("'requested_by':'desk'", ids);
  }

  public String applyWith(String fields, String... ids) {
    return request(
        "'dry_run':false,'confirm':'ERASE',"
            + (fields.contains("case_ref") ? "" : "'case_ref':'CASE',")
            + fields,
        ids);
  }

  public LedgerState book() {
    ledger.refresh();
    return book;
  }

  public RequestState await(String id, Status status) {
    return await(id, state -> state.status() == status);
  }

  public RequestState await(String id, Predicate<RequestState> reached) {
    eventually(
        () -> book().find(id).filter(reached).isPresent(),
        () ->
            book.find(id)
                .map(state -> state.outcome() + "\n" + state.tables())
                .orElse("no such request"));
    return book.find(id).orElseThrow();
  }

  public static void eventually(BooleanSupplier condition, Supplier<String> seen) {
    Instant deadline = Instant.now().plusSeconds(Long.getLong("lethe.patience", 360));
    while (true) {
      long began = System.nanoTime();
      if (condition.getAsBoolean()) {
        return;
      }
      // A costly look must not take the processor from the work that it waits for.
      long rest = Math.max(25, Math.min(500, 4 * (System.nanoTime() - began) / 1_000_000));
      assertThat(
              Instant.now().isBefore(deadline) && new StopSignal().pause(Duration.ofMillis(rest)))
          .as(seen)
          .isTrue();
    }
  }

  /** Each table's status and counts, as "table status matched changed". */
  public static List<String> summary(RequestState request) {
    return request.tables().stream()
        .map(
            table ->
                table.table()
                    + " "
                    + Words.of(table.status())
                    + " "
                    + table.rowsMatched()
                    + " "
                    + table.rowsChanged())
        .toList();
  }

  public Run lethe(String... args) {
    return Run.lethe(
        Stream.concat(Arrays.stream(args), Stream.of("-c", deployment.settings().file().toString()))
            .toArray(String[]::new));
  }

  public LakeTable table(String name) {
    return LakeTable.of(deployment, deployment.table(name).contract());
  }

  public long version(String table) {
    return table(table).require().getVersion();
  }

  /** Some columns of every row, joined by spaces, as Kernel reads them. */
  public List<String> rows(String table, String... columns) {
    return TableScan.rows(table(table).require()).stream()
        .map(
            row ->
                Arrays.stream(columns)
                    .map(column -> row.get(column) == null ? "null" : Values.text(row.get(column)))
                    .collect(joining(" ")))
        .toList();
  }

  /** Runs statements as another program would. {@code @name} stands for a table. */
  public List<String> sql(String... statements) {
    List<String> rows = List.of();
    for (String statement : statements) {
      String resolved =
          Pattern.compile("(?<=\\s)@(\\w+)")
              .matcher(statement)
              .replaceAll(
                  name ->
                      Matcher.quoteReplacement("delta.`" + table(name.group(1)).folder() + "`"));
      rows =
          Servers.SPARK.session().sql(resolved).collectAsList().stream()
              .map(row -> row.mkString(" "))
              .toList();
    }
    return rows;
  }

  /** A topic's records, decoded. */
  public List<Map<String, Object>> read(String topic) {
    RecordDecoder decoder =
        new RecordDecoder(new RestSchemaRegistry(RegistryAccess.open(Servers.REGISTRY)));
    List<Map<String, Object>> records = new ArrayList<>();
    try (TopicAdmin topics = new TopicAdmin(deployment.settings());
        TopicReader reader = new TopicReader(deployment.settings())) {
      reader.readAll(topics, prefix + topic, record -> records.add(decoder.decode(record.value())));
    }
    return records;
  }

  /** A topic's keys, values and headers, end to end. */
  public String bytesOf(String topic) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    try (TopicAdmin topics = new TopicAdmin(deployment.settings());
        TopicReader reader = new TopicReader(deployment.settings())) {
      reader.readAll(
          topics,
          prefix + topic,
          record -> {
            Stream.of(record.key(), record.value())
                .filter(Objects::nonNull)
                .forEach(all::writeBytes);
            record.headers().forEach(header -> all.writeBytes(header.value()));
          });
    }
    return all.toString(UTF_8);
  }

  /** Returns once the broker, and not just the controller, has lost the topic. */
  public void deleteTopic(String topic) {
    Clients clients = new Clients(deployment.settings().kafka());
    try (Admin admin = clients.admin();
        TopicAdmin topics = new TopicAdmin(deployment.settings())) {
      clients.await(admin.deleteTopics(List.of(prefix + topic)).all());
      eventually(() -> !topics.exists(prefix + topic), () -> topic + " is still there");
    }
  }

  /** A new eraser rechecks once by itself. Call this before putting a person back on purpose. */
  public void awaitFirstRecheck() {
    lethe("recheck").exits(0);
  }

  /** Makes a topic forget all that it holds, as its retention would. */
  public void expire(String topic) {
    Clients clients = new Clients(deployment.settings().kafka());
    try (Admin admin = clients.admin();
        TopicAdmin topics = new TopicAdmin(deployment.settings())) {
      clients.await(
          admin
              .deleteRecords(
                  topics.partitions(prefix + topic).stream()
                      .collect(
                          toMap(
                              partition -> partition,
                              partition -> RecordsToDelete.beforeOffset(-1))))
              .all());
    }
  }

  @Override
  public void close() {
    stopApps();
    if (producer != null) {
      producer.close();
    }
  }
}
