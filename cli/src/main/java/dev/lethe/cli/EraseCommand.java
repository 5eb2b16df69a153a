package dev.lethe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.fault.Limits;
import dev.lethe.fault.Refusal;
import dev.lethe.keys.Hmac;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Status;
import dev.lethe.request.SubjectIds;
import dev.lethe.settings.Settings;
import dev.lethe.text.Json;
import dev.lethe.topics.Clients;
import dev.lethe.topics.TopicAdmin;
import dev.lethe.topics.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "erase",
    description = {
      "Publish an erasure request, and wait for its first outcome.",
      "Without --case and --confirm it only plans, and changes nothing."
    })
final class EraseCommand extends ReportingCommand {
  /** Room for the rest of a request within 1 MiB, which is all that some brokers allow. */
  private static final int IDS_BYTES = 900_000;

  @Mixin private SubjectOptions subjects;

  @Option(
      names = "--case",
      paramLabel = "REF",
      order = 10,
      description = "The ticket. Evidence repeats it, so it must name no one.")
  private @Nullable String caseRef;

  @Option(
      names = "--confirm",
      paramLabel = "ERASE",
      order = 11,
      description = "Apply the erasure. It cannot be undone.")
  private @Nullable String confirm;

  @Option(
      names = "--plan",
      paramLabel = "ID",
      order = 12,
      description = "Apply only if subjects and contracts are still those of this plan.")
  private @Nullable String planId;

  @Option(
      names = "--allow-bulk",
      order = 13,
      description = "Allow changing both over 10%% and over 100,000 of a table's rows.")
  private boolean allowBulk;

  @Option(
      names = "--requested-at",
      paramLabel = "TIME",
      order = 14,
      description = "When the person asked, in ISO 8601. The due date counts from then.")
  private @Nullable String requestedAt;

  @Option(
      names = "--timeout",
      paramLabel = "DURATION",
      defaultValue = "PT10M",
      order = 15,
      description = "How long to wait (default: PT10M). The request goes on regardless.")
  private Duration timeout;

  @Override
  public Integer call() {
    Settings settings = settings();
    Map<String, byte[]> requests = requests(settings, "r" + Hmac.randomHex().substring(0, 16));
    Map<String, RequestView> outcomes = new HashMap<>();
    OpenLedger ledger =
        new OpenLedger(
            settings,
            (entry, book) -> {
              if (entry.event() instanceof Evidence evidence
                  && evidence.outcome().table() == null
                  && requests.containsKey(evidence.requestId())) {
                outcomes.putIfAbsent(
                    evidence.requestId(),
                    RequestView.of(book.find(evidence.requestId()).orElseThrow(), settings));
              }
            });
    publish(settings, requests);
    String first = requests.keySet().iterator().next();
    Runnable progress =
        () ->
            err()
                .println(
                    ledger.book().find(first).isPresent()
                        ? "The eraser is working on " + first + "."
                        : "No eraser has taken "
                            + first
                            + " yet. 'lethe eraser' or 'lethe dev' must be running.");
    if (!ledger.await(() -> outcomes.size() == requests.size(), timeout, progress)) {
      answer(
          Map.of(
              "request_id",
              first,
              "status",
              "pending",
              "tables",
              List.of(),
              "parts",
              requests.keySet()),
          () ->
              out()
                  .println(
                      "There is no outcome yet, and the request stands. Follow it with 'lethe"
                          + " status "
                          + first
                          + "'."));
      return Lethe.NO;
    }
    RequestView view =
        RequestView.of(
            requests.keySet().stream().map(id -> requireNonNull(outcomes.get(id))).toList());
    answer(
        view,
        () -> {
          view.print(out());
          if (view.status() == Status.PLANNED) {
            out()
                .println(
                    "Nothing was changed. To apply it, add: --plan "
                        + view.requestId()
                        + " --case REF --confirm ERASE");
          }
        });
    return view.status().isNo() ? Lethe.NO : Lethe.FINE;
  }

  private Map<String, byte[]> requests(Settings settings, String id) {
    String type = subjects.type(settings).name();
    List<String> ids = subjects.ids(settings);
    List<List<String>> parts = split(ids);
    // The eraser sees one part at a time, and would miss an id from another.
    if (parts.size() > 1 && caseRef != null && SubjectIds.occurIn(caseRef, ids)) {
      throw new Refusal(
          "--case contains one of the ids, and evidence must name no one. Use other text.");
    }
    Map<String, byte[]> requests = new LinkedHashMap<>();
    for (List<String> part : parts) {
      String suffix = requests.isEmpty() ? "" : "p" + (requests.size() + 1);
      ObjectNode request =
          Json.object()
              .put("request_id", id + suffix)
              .put("subject_type", type)
              .put("dry_run", caseRef == null && confirm == null)
              .put("confirm", confirm)
              .put("case_ref", caseRef)
              .put("plan_id", planId == null ? null : planId + suffix)
              .put("allow_bulk", allowBulk)
              .put("requested_at", requestedAt);
      part.forEach(request.putArray("subject_ids")::add);
      requests.put(id + suffix, Json.write(request).getBytes(UTF_8));
    }
    return requests;
  }

  private static List<List<String>> split(List<String> ids) {
    List<List<String>> parts = new ArrayList<>();
    long bytes = 0;
    for (String id : ids) {
      if (parts.isEmpty()
          || parts.get(parts.size() - 1).size() == Limits.IDS_PER_REQUEST
          || bytes > IDS_BYTES) {
        parts.add(new ArrayList<>());
        bytes = 0;
      }
      parts.get(parts.size() - 1).add(id);
      bytes += Json.write(id).getBytes(UTF_8).length;
    }
    return parts;
  }

  private static void publish(Settings settings, Map<String, byte[]> requests) {
    Clients clients = new Clients(settings);
    try (TopicAdmin topics = new TopicAdmin(settings);
        KafkaProducer<byte[], byte[]> producer = clients.producer(Map.of())) {
      topics.ensureRequests();
      requests.forEach(
          (id, request) ->
              clients.await(
                  producer.send(
                      new ProducerRecord<>(
                          Topics.of(settings).requests(), id.getBytes(UTF_8), request))));
    }
  }
}
