package dev.lethe.cli;

import static java.util.Objects.requireNonNull;

import dev.lethe.eraser.internal.PublishedEntries;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Ledger;
import dev.lethe.request.RequestBook;
import dev.lethe.subject.Estate;
import dev.lethe.topics.TopicAdmin;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "accept",
    description = {
      "Go on with a ledger that is behind what was published, or whose signing key was lost.",
      "Use it only when there is no better copy, and check the holds first. Without --confirm it"
          + " only says what would be accepted."
    })
final class AcceptCommand extends ReportingCommand {
  @Option(
      names = "--case",
      paramLabel = "REF",
      description = "The ticket, which the ledger records.")
  private @Nullable String caseRef;

  @Option(
      names = "--confirm",
      paramLabel = "ACCEPT",
      description = "Sign for the ledger as it stands.")
  private @Nullable String confirm;

  @Override
  public Integer call() {
    boolean confirmed = isConfirmed(confirm, "ACCEPT");
    if (confirmed && caseRef == null) {
      throw new Refusal("Accepting a ledger needs --case. Nothing was changed.");
    }
    Estate estate = estate();
    try (TopicAdmin topics = new TopicAdmin(estate.settings())) {
      PublishedEntries published = new PublishedEntries(estate, topics);
      RequestBook book = new RequestBook();
      Ledger ledger =
          Ledger.asItStands(estate.settings(), Clock.systemUTC(), published.andThen(book::read));
      ledger.refresh();
      List<String> problems =
          Stream.<Runnable>of(
                  new Ledger(estate.settings(), Clock.systemUTC(), entry -> {})::refresh,
                  published::requireAll)
              .flatMap(check -> problem(check).stream())
              .toList();
      boolean accepted = confirmed && !problems.isEmpty();
      if (accepted) {
        ledger.append(
            () ->
                List.of(
                    new Event.Takeover(
                        book.epoch() + 1,
                        SubjectOptions.requireCase(requireNonNull(caseRef)),
                        published.missing())));
      }
      List<String> holds =
          book.holds().active().stream()
              .map(hold -> hold.placed().holdId() + " (" + hold.placed().caseRef() + ")")
              .toList();
      answer(
          Map.of("problems", problems, "holds", holds, "accepted", accepted),
          () -> print(problems, holds, accepted));
    }
    return Lethe.FINE;
  }

  private static Optional<String> problem(Runnable check) {
    try {
      check.run();
      return Optional.empty();
    } catch (Refusal found) {
      return Optional.of(Faults.describe(found));
    }
  }

  private void print(List<String> problems, List<String> holds, boolean accepted) {
    if (problems.isEmpty()) {
      out().println("The ledger is sound, so there is nothing to accept.");
      return;
    }
    problems.forEach(out()::println);
    out()
        .println(
            "The holds that it has in force: "
                + (holds.isEmpty() ? "none" : String.join(", ", holds))
                + ".");
    out()
        .println(
            accepted
                ? "Accepted. Place again any hold that is missing before you start an eraser, and"
                    + " repeat the lost requests and lifts."
                : "Nothing was changed. Stop the erasers, then add --case REF --confirm ACCEPT to"
                    + " go on with it.");
  }
}
