package dev.lethe.shredding;

import static java.util.stream.Collectors.toSet;

import dev.lethe.backup.Backup;
import dev.lethe.backup.Manifest;
import dev.lethe.contract.Masking;
import dev.lethe.hold.HeldPeople;
import dev.lethe.hold.HeldTables;
import dev.lethe.keys.PersonKeyStore;
import dev.lethe.keys.Roll;
import dev.lethe.ledger.Event;
import dev.lethe.profile.SealedProfiles;
import dev.lethe.request.LedgerState;
import dev.lethe.request.OpenLedger;
import dev.lethe.request.RequestState;
import dev.lethe.settings.Place;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectRef;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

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
      Set<Event.KeysDeleted> covered =
          ledger.book().awaitingRoll().stream()
              .filter(state -> isReady(deployment, store, state))
              .map(KeyShredder::deleted)
              .collect(toSet());
      Roll.Result rolled = new Roll(store, reached).run(generation -> save(deployment, generation));
      List<String> shredded = new ArrayList<>();
      ledger.append(
          () -> {
            shredded.clear();
            List<Event> events = new ArrayList<>();
            events.add(new Event.KeysRolled(rolled.generation(), rolled.keys()));
            for (RequestState state : ledger.book().awaitingRoll()) {
              if (covered.contains(deleted(state)) && isReady(deployment, store, state)) {
                shredded.add(state.id());
                events.add(state.afterRoll());
              }
            }
            return events;
          });
      return new Result(
          rolled.generation(), rolled.keys(), shredded, deployment.settings().backup().isPresent());
    }
  }

  private static void save(Deployment deployment, int generation) {
    Optional<Place> home = deployment.settings().backup();
    if (home.isPresent()) {
      Manifest saved = Backup.save(deployment, Clock.systemUTC(), home.get());
      if (Collections.min(saved.wrappedUnder()) < generation) {
        throw Roll.wentBack();
      }
    }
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

  /**
   * Whether a roll would leave nothing of a request's people: not their keys, nor their profile's.
   */
  static boolean isReady(Deployment deployment, PersonKeyStore store, RequestState state) {
    return isDeleted(store, state)
        && !new SealedProfiles(deployment).hasKey(store, state.request());
  }

  /** False if the store has gone back to a copy from before the request's keys were deleted. */
  public static boolean isDeleted(PersonKeyStore store, RequestState state) {
    return store.read(tables -> tables.receipt(state.request().fingerprint()))
        >= deleted(state).keys();
  }

  static Event.KeysDeleted deleted(RequestState state) {
    return state.shredded().orElseThrow().deleted();
  }
}
