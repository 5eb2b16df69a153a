package dev.lethe.cli;

import dev.lethe.client.LetheClient;
import dev.lethe.client.People;
import dev.lethe.client.Request;
import dev.lethe.client.RequestView;
import dev.lethe.ledger.Status;
import dev.lethe.settings.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

  @Mixin private SubjectOptions subjects;
  @Mixin private LinkOption by;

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
    LetheClient client = new LetheClient(settings);
    People people = by.people(subjects, settings);
    List<String> parts =
        client.submit(
            new Request(Request.newId(), people, caseRef, confirm, planId, allowBulk, requestedAt));
    String first = parts.get(0);
    Optional<RequestView> outcome =
        client.await(parts, timeout, taken -> tell(progress(first, taken)));
    if (outcome.isEmpty()) {
      printJson(
          Map.of("request_id", first, "status", "pending", "tables", List.of(), "parts", parts));
      say(
          "There is no outcome yet, and the request stands. Follow it with 'lethe status %s'.",
          first);
      return Lethe.NO;
    }
    RequestView view = outcome.get();
    printJson(view);
    RequestText.print(view, out());
    if (view.status() == Status.PLANNED) {
      say(
          "Nothing was changed. To apply it, add: --plan %s --case REF --confirm ERASE",
          view.requestId());
    }
    return view.status().isNo() ? Lethe.NO : Lethe.FINE;
  }

  private static String progress(String id, boolean taken) {
    return taken
        ? "The eraser is working on " + id + "."
        : "No eraser has taken " + id + " yet. 'lethe eraser' or 'lethe dev' must be running.";
  }
}
