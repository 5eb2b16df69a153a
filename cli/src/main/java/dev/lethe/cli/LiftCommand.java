package dev.lethe.cli;

import dev.lethe.erasure.Suppressions;
import dev.lethe.fault.Refusal;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestBook;
import dev.lethe.request.RequestState;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Estate;
import dev.lethe.subject.SubjectRef;
import dev.lethe.suppression.Suppression;
import dev.lethe.text.Words;
import dev.lethe.topics.TopicAdmin;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "lift",
    description = {
      "End the suppression of people who have come back under the same id.",
      "Records that are produced from now on are kept. Older ones stay erased, in a replay too."
    })
final class LiftCommand extends ReportingCommand {
  @Mixin private SubjectOptions subjects;

  @Option(
      names = "--case",
      paramLabel = "REF",
      required = true,
      description = "The ticket. It must name no one.")
  private String caseRef;

  @Option(names = "--confirm", paramLabel = "LIFT", required = true, description = "Confirm it.")
  private String confirm;

  @Override
  public Integer call() {
    isConfirmed(confirm, "LIFT");
    Estate estate = estate();
    Settings settings = estate.settings();
    List<List<SubjectRef>> named = subjects.allRefs(settings, SubjectOptions.requireCase(caseRef));
    OpenLedger ledger = new OpenLedger(settings);
    RequestBook book = ledger.book();
    List<SubjectRef> people =
        named.stream()
            .flatMap(
                refs ->
                    refs.stream().anyMatch(ref -> book.lastErasure(ref).isPresent())
                        ? refs.stream().filter(ref -> book.lastErasure(ref).isPresent())
                        : Stream.of(refs.get(0)))
            .distinct()
            .toList();
    long count = named.stream().map(refs -> refs.get(0)).distinct().count();
    try (TopicAdmin topics = new TopicAdmin(settings);
        Suppressions suppressions = new Suppressions(estate, Clock.systemUTC())) {
      topics.ensureSuppressions();
      ledger.append(
          () -> {
            requireErased(book, people);
            List<SubjectRef> fresh =
                people.stream().filter(person -> book.liftedFrom(person).isEmpty()).toList();
            Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
            return fresh.isEmpty()
                ? List.of()
                : List.of(new Event.Lifted(caseRef, subjects.type(settings).name(), fresh, now));
          });
      // Only apps of the first release read lifts there. Later ones believe the ledger alone.
      suppressions.publish(
          people.stream()
              .map(
                  person ->
                      Suppression.lift(
                          estate.keys().suppression(),
                          person,
                          book.liftedFrom(person).orElseThrow()))
              .toList());
    }
    answer(
        Map.of("lifted", count),
        () ->
            out()
                .println(
                    "Lifted the suppression of "
                        + Words.count(count, "subject")
                        + ", for new records only."));
    return Lethe.FINE;
  }

  private static void requireErased(RequestBook book, List<SubjectRef> people) {
    if (people.stream().anyMatch(person -> book.lastErasure(person).isEmpty())) {
      throw new Refusal(
          "Not all of these subjects are suppressed, so nothing was lifted. 'lethe evidence find'"
              + " tells for each id.");
    }
    Set<SubjectRef> wanted = Set.copyOf(people);
    for (RequestState open : book.unfinished(Status::isPending)) {
      if (!open.request().dryRun()
          && open.request().subjects().stream().anyMatch(wanted::contains)) {
        throw new Refusal(
            "The request "
                + open.id()
                + " is still "
                + Words.of(open.status())
                + ", and would erase the new records. Finish it first.");
      }
    }
  }
}
