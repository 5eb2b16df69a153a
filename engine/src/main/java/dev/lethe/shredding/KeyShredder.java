package dev.lethe.shredding;

import static java.util.stream.Collectors.toSet;

import dev.lethe.backup.Backup;
import dev.lethe.contract.Masking;
import dev.lethe.hold.HeldPeople;
import dev.lethe.hold.HeldTables;
import dev.lethe.keys.PersonKeyStore;
import dev.lethe.keys.Roll;
import dev.lethe.ledger.Event;
import dev.lethe.request.LedgerState;
import dev.lethe.request.OpenLedger;
import dev.lethe.request.RequestState;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectRef;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Rolls the wrapping key, and then records which requests' keys that has shredded. */
public final class KeyShredder {
  /** {@code backedUp} is false if the settings name no backup. */
  public record Result(int generation, long keys, List<String> requests, boolean backedUp) {}

  private KeyShredder() {}

  public static Result run(Deployment deployment) {
    return run(deployment, step -> {});
  }

  public static Result run(Deployment deployment, Consumer<Roll.Step> reached) {
    OpenLedger ledger = new OpenLedger(deployment.settings());
    // A host that cannot sign must find that out before it destroys anything.
    deployment.keys().signer();
    ledger.requireSameKey();
    try (PersonKeyStore store = new PersonKeyStore(deployment.settings().custody())) {
      // Only what was deleted before the new wrapping key came is in no copy under that one.
      List<Event.KeysDeleted> before =
          ledger.book().awaitingRoll().stream()
              .filter(state -> isDeleted(store, state))
              .map(KeyShredder::deleted)
              .toList();
      Roll.Result rolled = new Roll(store, reached).run(generation -> save(deployment, generation));
      List<String> shredded = new ArrayList<>();
      Set<Event.KeysDeleted> covered = Set.copyOf(before);
      ledger.append(
          () -> {
            List<RequestState> done =
                ledger.book().awaitingRoll().stream()
                    .filter(state -> covered.contains(deleted(state)) && isDeleted(store, state))
                    .toList();
            shredded.clear();
            done.forEach(state -> shredded.add(state.id()));
            return Stream.<Event>concat(
                    Stream.of(new Event.KeysRolled(rolled.generation(), rolled.keys())),
                    done.stream().map(RequestState::afterRoll))
                .toList();
          });
      return new Result(
          rolled.generation(), rolled.keys(), shredded, deployment.settings().backup().isPresent());
    }
  }

  private static void save(Deployment deployment, int generation) {
    deployment
        .settings()
        .backup()
        .ifPresent(
            home -> {
              if (Collections.min(Backup.save(deployment, Clock.systemUTC(), home).wrappedUnder())
                  < generation) {
                throw Roll.wentBack();
              }
            });
  }

  /** Those of a request's people who may have new rows, under a key that must stay. */
  public static Set<SubjectRef> spared(
      Deployment deployment, LedgerState book, RequestState state) {
    HeldTables tables = new HeldTables(deployment, book.holds());
    // A hold of another type may be on the same people.
    boolean all =
        deployment.tables().stream()
                .anyMatch(
                    table ->
                        table.contract().masksBy(Masking.Strategy.ENCRYPT)
                            && tables.covers(table.name()))
            || HeldPeople.onSubjects(book.holds().active()).stream()
                .anyMatch(hold -> !state.request().subjectType().equals(hold.subjectType()));
    return state.request().subjects().stream()
        .filter(person -> all || book.holds().covers(person) || book.liftedFrom(person).isPresent())
        .collect(toSet());
  }

  /** False if the store has gone back to a copy from before the request's keys were deleted. */
  public static boolean isDeleted(PersonKeyStore store, RequestState state) {
    return store.read(tables -> tables.receipt(state.request().fingerprint()))
        >= deleted(state).keys();
  }

  private static Event.KeysDeleted deleted(RequestState state) {
    return state.shredded().orElseThrow().deleted();
  }
}
