package dev.lethe.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lethe.contract.Field;
import dev.lethe.contract.Masking;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.TableScan;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.Retry;
import dev.lethe.json.Json;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.kafka.TopicReader;
import dev.lethe.record.JsonRecords;
import dev.lethe.record.RecordDecoder;
import dev.lethe.record.Values;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.request.OpenLedger;
import dev.lethe.request.RequestState;
import dev.lethe.stream.StreamProgress;
import dev.lethe.subject.Deployment;
import dev.lethe.text.Words;
import dev.lethe.topic.Topics;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The demo's steps. Each runs the real command, and shows what that printed. */
final class DemoStory {
  private static final int RIDER_NUMBER = 42;
  private static final String RIDER = DemoPeople.riderId(RIDER_NUMBER);

  private final Deployment deployment;
  private final Path folder;
  private final PrintWriter out;
  private final DemoPeople people = new DemoPeople();
  private int step;

  DemoStory(Deployment deployment, Path folder, PrintWriter out) {
    this.deployment = deployment;
    this.folder = folder;
    this.out = out;
  }

  void tell() throws IOException {
    heading("Stream generated records into the lake");
    stream();
    heading(
        "One rider, as sent and as stored. The settings leave home_address in clear on purpose");
    Record rider = people.tables().get("riders").get(RIDER_NUMBER - 1);
    Map<String, @Nullable Object> sent = JsonRecords.read(Json.write(rider));
    Map<String, @Nullable Object> masked = storedRider();
    compare(sent, "SENT", masked, "IN DELTA");

    upsert();

    heading("An analyst leaves a list of riders in the lake. No contract knows of it");
    Path list = Files.createDirectories(folder.resolve("lake/lists")).resolve("winback.csv");
    Files.write(list, DemoPeople.winbackList());
    showLine(list);
    heading(
        "Plan that rider's erasure. payments has only a hash of the id, and email_events only of"
            + " the address");
    lethe(Lethe.FINE, "erase", "--subject", "rider", "--id", RIDER);
    String plan = lastRequest();
    heading("An apply without confirmation is refused");
    lethe(Lethe.NO, "erase", "--subject", "rider", "--id", RIDER, "--case", "TICKET-481");
    heading("Apply it. The proof finds the rider in the list, so the request stays incomplete");
    lethe(
        Lethe.NO,
        "erase",
        "--subject",
        "rider",
        "--id",
        RIDER,
        "--plan",
        plan,
        "--case",
        "TICKET-481",
        "--confirm",
        "ERASE");
    String request = lastRequest();
    out.println();
    compare(masked, "BEFORE", storedRider(), "AFTER");

    heading(
        "Adopt the finding. Lethe declares the list, erases the rider there, and searches again");
    lethe(Lethe.FINE, "adopt", request, "--confirm", "ADOPT");
    out.println();
    showLine(list);
    heading(
        "The evidence, as read back from the topic " + Topics.of(deployment.settings()).evidence());
    showEvidence(request);

    heading("Check retention. The mailer's events are kept for 90 days, and some are older");
    lethe(Lethe.NO, "retention", "check");
    heading("Purge the old files now, verify the ledger, and write the report");
    lethe(Lethe.FINE, "purge", "--confirm", "PURGE");
    lethe(Lethe.FINE, "evidence", "verify");
    lethe(Lethe.FINE, "report", request, "--out", folder.resolve("report.html").toString());
    out.println();
  }

  private void stream() throws IOException {
    for (String table : people.tables().keySet()) {
      produce(table, people.tables().get(table));
    }
    for (String table : people.tables().keySet()) {
      awaitLanded(table);
      out.println(table + " has " + Words.count(rows(table).size(), "row") + ".");
    }
  }

  private void upsert() throws IOException {
    heading("A driver moves. drivers has a primary key, so the new record replaces the row");
    DemoPeople.Driver moved = DemoPeople.driver(1, "York");
    showCity(moved.driverId());
    produce("drivers", List.of(moved));
    awaitLanded("drivers");
    showCity(moved.driverId());
  }

  private void showCity(String driver) {
    List<Map<String, @Nullable Object>> rows = rows("drivers");
    String cities =
        rows.stream()
            .filter(row -> driver.equals(row.get("driver_id")))
            .map(row -> String.valueOf(row.get("city")))
            .collect(joining(" and "));
    out.println(Words.count(rows.size(), "driver") + "; " + driver + " is in " + cities + ".");
  }

  private void showLine(Path list) throws IOException {
    List<String> lines = Files.readAllLines(list);
    out.println(folder.relativize(list) + "\n  " + lines.get(0) + "\n  " + lines.get(RIDER_NUMBER));
  }

  private void awaitLanded(String table) {
    if (!StreamProgress.await(deployment, table, Duration.ofMinutes(2))) {
      throw new Refusal("The records of " + table + " have not landed after two minutes.");
    }
  }

  // The file holds people in clear, so it does not outlast the command.
  private void produce(String table, List<Record> records) throws IOException {
    Path file = folder.resolve(table + ".jsonl");
    Files.write(file, records.stream().map(Json::write).toList());
    try {
      lethe(Lethe.FINE, "produce", table, file.toString());
    } finally {
      Files.delete(file);
    }
  }

  private void showEvidence(String request) {
    RecordDecoder decoder =
        new RecordDecoder(new RestSchemaRegistry(deployment.settings().registry()));
    Map<Object, Map<String, @Nullable Object>> events = new LinkedHashMap<>();
    try (TopicAdmin topics = new TopicAdmin(deployment.settings());
        TopicReader reader = new TopicReader(deployment.settings())) {
      String topic = topics.names().evidence();
      Consumer<ConsumerRecord<byte[], byte[]>> keep =
          record -> {
            Map<String, @Nullable Object> event = decoder.decode(record.value());
            if (request.equals(event.get("request_id"))) {
              events.put(requireNonNull(event.get("event_id")), event);
            }
          };
      Retry.until(
          Duration.ofSeconds(30),
          Duration.ofMillis(100),
          () -> {
            reader.readAll(topics, topic, keep);
            return events.values().stream().anyMatch(event -> event.get("table") == null);
          });
    }
    List<String> fields =
        List.of(
            "table",
            "status",
            "strategy",
            "rows_matched",
            "rows_changed",
            "rows_remaining",
            "version_after",
            "case_ref",
            "subjects_digest");
    TextTable listing = new TextTable(fields.toArray(String[]::new));
    for (Map<String, @Nullable Object> event : events.values()) {
      listing.row(fields.stream().map(field -> shorten(event.get(field), 16)).toArray());
    }
    listing.print(out);
  }

  private void compare(
      Map<String, ?> before, String beforeTitle, Map<String, ?> after, String afterTitle) {
    TextTable listing = new TextTable("FIELD", "MASKING", beforeTitle, afterTitle);
    for (Field field : deployment.table("riders").contract().fields()) {
      listing.row(
          field.name(),
          field.masking().map(Masking::strategy).orElse(null),
          shorten(before.get(field.name()), 30),
          shorten(after.get(field.name()), 30));
    }
    listing.print(out);
  }

  private static String shorten(@Nullable Object value, int width) {
    return value == null ? "null" : StringUtils.abbreviate(Values.text(value), width);
  }

  private Map<String, @Nullable Object> storedRider() {
    return rows("riders").stream()
        .filter(row -> RIDER.equals(row.get("rider_id")))
        .findFirst()
        .orElseThrow();
  }

  private List<Map<String, @Nullable Object>> rows(String table) {
    return TableScan.rows(LakeTable.of(deployment, deployment.table(table).contract()).require());
  }

  private String lastRequest() {
    List<RequestState> all = new OpenLedger(deployment.settings()).book().all();
    return all.get(all.size() - 1).id();
  }

  private void heading(String text) {
    out.println("\n" + ++step + ". " + text + "\n");
  }

  private void lethe(int expected, String... args) {
    out.println("$ lethe " + String.join(" ", args));
    String[] all = ArrayUtils.addAll(args, "-c", deployment.settings().file().toString());
    int status = Lethe.run(out, out, all);
    if (status != expected) {
      throw new Refusal("The demo stops, because that command ended with status " + status + ".");
    }
  }
}
