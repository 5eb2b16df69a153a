package dev.lethe.cli;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.fault.Refusal;
import dev.lethe.keys.Hmac;
import dev.lethe.keys.Keys;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Holds;
import dev.lethe.ledger.internal.HeldPeople;
import dev.lethe.ledger.internal.HeldTables;
import dev.lethe.search.internal.IdColumns;
import dev.lethe.settings.Settings;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Estate;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Term;
import dev.lethe.subject.Terms;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "hold",
    description = "Place, list and release legal holds.",
    subcommands = {HoldCommands.Place.class, HoldCommands.Show.class, HoldCommands.Release.class})
final class HoldCommands {
  private record HoldView(
      String holdId,
      String caseRef,
      @Nullable String table,
      @Nullable String subjectType,
      int subjectCount,
      Instant placedAt,
      @Nullable String problem) {
    static HoldView of(Holds.Hold hold) {
      return of(hold, null);
    }

    static HoldView of(Holds.Hold hold, @Nullable String problem) {
      Event.HoldPlaced placed = hold.placed();
      return new HoldView(
          placed.holdId(),
          placed.caseRef(),
          placed.table(),
          placed.subjectType(),
          placed.subjects().size(),
          hold.since(),
          problem);
    }
  }

  @Command(
      name = "place",
      description = {
        "Stop erasure, suppression and deletion for subjects or for a table.",
        "The ledger records the hold without ids."
      })
  static final class Place extends ReportingCommand {
    @Mixin private SubjectOptions subjects;

    @Option(
        names = "--table",
        paramLabel = "TABLE",
        description = "Hold a whole table, its old files too.")
    private @Nullable String table;

    @Option(
        names = "--case",
        paramLabel = "REF",
        required = true,
        description = "The matter that calls for the hold. It must name no one.")
    private String caseRef;

    @Override
    public Integer call() {
      if ((table != null) == subjects.isGiven()) {
        throw new Refusal("Give either --table, or --subject with its ids.");
      }
      Settings settings = settings();
      String id = "h" + Hmac.randomHex().substring(0, 12);
      SubjectOptions.requireCase(caseRef);
      Estate estate = estate();
      Event.HoldPlaced hold =
          table != null
              ? new HeldTables(estate, new Holds())
                  .pinned(
                      new Event.HoldPlaced(
                          id, caseRef, estate.table(table).name(), null, List.of(), List.of(), ""))
              : onSubjects(estate, id);
      OpenLedger ledger = new OpenLedger(settings);
      ledger.append(() -> List.of(hold));
      HoldView view =
          ledger.book().holds().active().stream()
              .map(HoldView::of)
              .filter(found -> found.holdId().equals(id))
              .findFirst()
              .orElseThrow();
      answer(
          view,
          () ->
              out()
                  .println(
                      "Placed the hold "
                          + id
                          + ". It does not bring back what was already erased."));
      return Lethe.FINE;
    }

    private Event.HoldPlaced onSubjects(Estate estate, String id) {
      SubjectType type = subjects.type(estate.settings());
      Terms terms = new Terms(estate);
      List<String> ids = subjects.ids(estate.settings());
      IdColumns columns = new IdColumns(estate, type);
      columns
          .objection(ids)
          .ifPresent(
              why -> {
                throw new Refusal(why + " No hold was placed.");
              });
      List<String> spellings =
          ids.stream().flatMap(one -> columns.possibleForms(one).stream()).toList();
      List<Term> forms =
          spellings.stream().flatMap(one -> terms.ofId(type, one).stream()).distinct().toList();
      return new Event.HoldPlaced(
              id,
              caseRef,
              null,
              type.name(),
              subjects.refs(estate.settings(), caseRef),
              forms.stream().map(term -> Holds.form(estate.keys(), term)).sorted().toList(),
              estate.saltFingerprint())
          .withDigests(
              forms.stream().map(term -> HeldPeople.digest(estate.keys(), term)).sorted().toList());
    }
  }

  @Command(name = "list", description = "List the holds that are in force.")
  static final class Show extends ReportingCommand {
    @Override
    public Integer call() {
      Holds active = new OpenLedger(settings()).book().holds();
      // The contracts are read only where they are needed, so a host without them can list the
      // others.
      List<Event.HoldPlaced> lost =
          active.active().stream().anyMatch(hold -> hold.placed().table() != null)
                  && Files.exists(settings().contracts())
              ? new HeldTables(estate(), active).lost()
              : List.of();
      List<HoldView> holds =
          active.active().stream()
              .map(
                  hold ->
                      HoldView.of(
                          hold,
                          lost.contains(hold.placed()) ? HeldTables.lostNote(hold.placed()) : null))
              .toList();
      answer(
          Map.of("holds", holds),
          () -> {
            TextTable listing = new TextTable("HOLD", "CASE", "COVERS", "SINCE");
            holds.forEach(
                hold ->
                    listing.row(
                        hold.holdId(),
                        hold.caseRef(),
                        hold.table() != null
                            ? "the table " + hold.table()
                            : hold.subjectCount() + " of the type " + hold.subjectType(),
                        hold.placedAt()));
            if (holds.isEmpty()) {
              out().println("No hold is in force.");
            } else {
              listing.print(out());
            }
            holds.stream()
                .flatMap(hold -> Stream.ofNullable(hold.problem()))
                .forEach(out()::println);
          });
      return lost.isEmpty() ? Lethe.FINE : Lethe.NO;
    }
  }

  @Command(
      name = "release",
      description = "End a hold. The requests that it held resume by themselves.")
  static final class Release extends ReportingCommand {
    @Parameters(paramLabel = "HOLD", description = "A hold's id, from 'lethe hold list'.")
    private String holdId;

    @Option(
        names = "--case",
        paramLabel = "REF",
        required = true,
        description = "The matter that ends the hold. It must name no one.")
    private String caseRef;

    @Override
    public Integer call() {
      Settings settings = settings();
      OpenLedger ledger = new OpenLedger(settings);
      ledger.append(
          () -> {
            Event.HoldPlaced hold =
                ledger.book().holds().active().stream()
                    .map(Holds.Hold::placed)
                    .filter(found -> found.holdId().equals(holdId))
                    .findFirst()
                    .orElseThrow(
                        () -> new Refusal("No such hold is in force. See 'lethe hold list'."));
            if (namesASubject(new Keys(settings.keys()), hold)) {
              throw new Refusal(
                  "--case contains one of the hold's ids, and the ledger must name no one. Use"
                      + " other text.");
            }
            return List.of(new Event.HoldReleased(holdId, caseRef));
          });
      answer(
          Map.of("hold_id", holdId, "released", true),
          () -> out().println("Released the hold " + holdId + "."));
      return Lethe.FINE;
    }

    // The ids are not known here, so each run of words is tried against their digests.
    private boolean namesASubject(Keys keys, Event.HoldPlaced hold) {
      List<MatchResult> words =
          Pattern.compile("[\\p{L}\\p{N}]+")
              .matcher(SubjectOptions.requireCase(caseRef))
              .results()
              .toList();
      Set<SubjectRef> held = Set.copyOf(hold.subjects());
      return words.stream()
          .flatMap(
              first ->
                  words.stream()
                      .filter(last -> last.end() >= first.end())
                      .map(last -> caseRef.substring(first.start(), last.end())))
          .anyMatch(
              text ->
                  held.contains(
                      SubjectRef.of(keys, requireNonNullElse(hold.subjectType(), ""), text)));
    }
  }
}
