package dev.lethe.backup.internal;

import static java.util.stream.Collectors.toSet;

import dev.lethe.client.internal.OpenLedger;
import dev.lethe.contract.Masking;
import dev.lethe.keys.internal.PersonKeyStore;
import dev.lethe.keys.internal.Roll;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.internal.HeldPeople;
import dev.lethe.ledger.internal.HeldTables;
import dev.lethe.request.RequestBook;
import dev.lethe.request.RequestState;
import dev.lethe.request.internal.Shredded;
import dev.lethe.subject.Estate;
import dev.lethe.subject.SubjectRef;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Rolls the wrapping key, and then records which requests' keys that has shredded. */
public final class Shredding {
  /** {@code backedUp} is false if the settings name no backup. */
  public record Result(int generation, long keys, List<String> requests, boolean backedUp) {}

  private Shredding() {}

  public static Result run(Estate estate) {
    return run(estate, step -> {});
  }

  public static Result run(Estate estate, Consumer<Roll.Step> reached) {
    OpenLedger ledger = new OpenLedger(estate.settings());
    // A host that cannot sign must find that out before it destroys anything.
    estate.keys().signer();
    ledger.requireSameKey();
    try (PersonKeyStore store = new PersonKeyStore(estate.settings().custody())) {
      // Only what was deleted before the new wrapping key came is in no copy under that one.
      List<Event.KeysDeleted> before =
          ledger.book().awaitingRoll().stream()
              .filter(state -> isDeleted(store, state))
              .map(Shredding::deleted)
              .toList();
      Roll.Result rolled = new Roll(store, reached).run(generation -> save(estate, generation));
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
          rolled.generation(), rolled.keys(), shredded, estate.settings().backup().isPresent());
    }
  }

  private static void save(Estate estate, int generation) {
    estate
        .settings()
        .backup()
        .ifPresent(
            home -> {
              if (Collections.min(Backup.save(estate, home).wrappedUnder()) < generation) {
                throw Roll.wentBack();
              }
            });
  }

  /** Those of a request's people who may have new rows, under a key that must stay. */
  public static Set<SubjectRef> spared(Estate estate, RequestBook book, RequestState state) {
    HeldTables tables = new HeldTables(estate, book.holds());
    // A hold of another type may be on the same people.
    boolean all =
        estate.tables().stream()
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
    return store.read(tables -> tables.receipt(Shredded.receipt(state.request())))
        >= deleted(state).keys();
  }

  private static Event.KeysDeleted deleted(RequestState state) {
    return state.shredded().orElseThrow().deleted();
  }
}
