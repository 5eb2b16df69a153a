package dev.lethe.shredding;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import dev.lethe.contract.Masking;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.Refusal;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.keys.PersonDigest;
import dev.lethe.keys.PersonKeyStore;
import dev.lethe.ledger.Event;
import dev.lethe.personkeys.PersonColumns;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.RequestState;
import dev.lethe.request.Shredded;
import dev.lethe.search.SharedKeys;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.targets.ErasedPeople;
import dev.lethe.targets.Job;
import dev.lethe.targets.Search;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Deletes erased people's own keys, for one pass. A hold on any of a person's rows keeps their key.
 */
public final class KeyDeletions implements AutoCloseable {
  /** What kept a request's keys from going: a hold, or a fault. */
  public record Left(boolean held, @Nullable String problem) {
    public static final Left NOTHING = new Left(false, null);
  }

  private final Deployment deployment;
  private final EraserLedger ledger;
  private final ErasedPeople erased;
  private final PersonKeyStore store;
  private final Supplier<String> storeId;
  private final Supplier<Map<SubjectRef, Set<PersonDigest>>> keysOfSuppressed;
  private final Map<TableScope, PersonColumns> columns = new HashMap<>();
  private final Map<SubjectType, Optional<String>> sharedKeys = new HashMap<>();
  private @Nullable String outage;

  public KeyDeletions(Deployment deployment, EraserLedger ledger, ErasedPeople erased) {
    this.deployment = deployment;
    this.ledger = ledger;
    this.erased = erased;
    this.store = new PersonKeyStore(deployment.settings().custody());
    this.storeId = Suppliers.memoize(store::open);
    this.keysOfSuppressed =
        Suppliers.memoize(
            () -> {
              Function<byte[], List<SubjectRef>> owners = erased.byDigest();
              Map<SubjectRef, Set<PersonDigest>> keys = new HashMap<>();
              store.forEachPage(
                  page ->
                      page.stream()
                          .filter(key -> !key.isMarker())
                          .forEach(
                              key ->
                                  owners
                                      .apply(key.digest().bytes())
                                      .forEach(
                                          person ->
                                              keys.computeIfAbsent(person, same -> new HashSet<>())
                                                  .add(key.digest()))));
              return keys;
            });
  }

  /** {@code searches} has the last search of each target that the job reaches. */
  public Left run(Job job, Map<TableScope, Search> searches, ActiveHolds holds) {
    if (!job.type().personKeys() || job.isPlan()) {
      return Left.NOTHING;
    }
    Set<SubjectRef> kept = kept(job, searches, holds);
    // The key of someone who has come back is a new one.
    Predicate<SubjectRef> goes =
        person -> !kept.contains(person) && ledger.book().liftedFrom(person).isEmpty();
    String problem = outage;
    try {
      if (outage == null && job.subjects().stream().anyMatch(goes)) {
        Optional<String> shared =
            sharedKeys.computeIfAbsent(job.type(), type -> sharedKeys(type, searches));
        if (shared.isPresent()) {
          return new Left(!kept.isEmpty(), shared.get());
        }
        Set<PersonDigest> digests = new HashSet<>();
        if (job.hasIds()) {
          job.termsBySubject()
              .forEach(
                  (person, terms) ->
                      PersonColumns.digests(
                              deployment.keys(), goes.test(person) ? terms : List.of())
                          .forEach(digests::add));
        } else {
          digests.addAll(keysOf(job.subjects().stream().filter(goes).toList()));
        }
        problem = otherStore(searches).orElse(null);
        delete(job.state(), digests, covered(job, searches), counted(job.state()));
      }
    } catch (Refusal failure) {
      Interrupted.rethrow(failure);
      outage = Faults.describe(failure);
      problem = outage;
    }
    return new Left(!kept.isEmpty(), problem);
  }

  private Optional<String> sharedKeys(SubjectType type, Map<TableScope, Search> searches) {
    return searches.entrySet().stream()
        .filter(table -> use(table.getValue()).isPresent())
        .flatMap(table -> SharedKeys.obstacle(deployment, table.getKey(), type).stream())
        .findFirst();
  }

  private static Set<SubjectRef> kept(
      Job job, Map<TableScope, Search> searches, ActiveHolds holds) {
    Set<SubjectRef> kept =
        job.subjects().stream()
            .filter(holds::covers)
            .collect(Collectors.toCollection(HashSet::new));
    searches.forEach(
        (table, search) -> {
          boolean blind =
              search instanceof Search.Found found
                  ? found.blindSpot(holds).isPresent()
                  : search instanceof Search.Unreadable && holds.isOnSubjects();
          boolean mayHaveCiphertexts =
              table.copyOf().isPresent() || table.contract().masksBy(Masking.Strategy.ENCRYPT);
          if (holds.covers(table) || blind) {
            kept.addAll(mayHaveCiphertexts ? job.subjects() : Set.of());
          } else if (search instanceof Search.Found found) {
            kept.addAll(found.keptByHolds(job, holds));
          }
        });
    return kept;
  }

  private static Optional<Search.KeyUse> use(Search search) {
    return search instanceof Search.Found found ? found.personKeys() : Optional.empty();
  }

  private Optional<String> otherStore(Map<TableScope, Search> searches) {
    String ours = storeId.get();
    return searches.entrySet().stream()
        .filter(table -> use(table.getValue()).filter(use -> !use.store().equals(ours)).isPresent())
        .map(
            table ->
                table.getKey().name()
                    + " was written with another store of person keys. Give every app the same"
                    + " person_keys.store.")
        .findFirst();
  }

  /** Only the columns that a table says were written under person keys. */
  private List<String> covered(Job job, Map<TableScope, Search> searches) {
    return searches.entrySet().stream()
        .flatMap(
            table ->
                use(table.getValue()).filter(use -> use.store().equals(storeId.get())).stream()
                    .flatMap(
                        use ->
                            columns
                                .computeIfAbsent(
                                    table.getKey(), scope -> new PersonColumns(deployment, scope))
                                .paths(job.type())
                                .stream()
                                .filter(use.columns()::contains))
                    .map(path -> table.getKey().name() + "." + path))
        .sorted()
        .toList();
  }

  private Set<PersonDigest> keysOf(Collection<SubjectRef> people) {
    if (!erased.areSuppressed(people)) {
      throw new Refusal(
          "Suppressions were lost, so the erased people's keys cannot be found. Send their requests"
              + " again.");
    }
    return people.stream()
        .flatMap(person -> keysOfSuppressed.get().getOrDefault(person, Set.of()).stream())
        .collect(toSet());
  }

  private static long counted(RequestState state) {
    return state.shredded().map(keys -> keys.deleted().keys()).orElse(0L);
  }

  /** The store's receipt then counts at least {@code settled} keys. */
  private void delete(
      RequestState state, Set<PersonDigest> digests, List<String> covered, long settled) {
    Optional<Shredded> before = state.shredded();
    long counted = counted(state);
    long keys = store.delete(digests, state.request().fingerprint(), settled, ledger::confirm);
    // A table may have been unreadable when the keys went.
    boolean coversMore =
        before.filter(earlier -> !earlier.deleted().columns().containsAll(covered)).isPresent();
    if (keys > counted || coversMore) {
      ledger.record(List.of(new Event.KeysDeleted(state.id(), keys, covered)));
    }
  }

  /**
   * Deletes again what an older copy of the store has brought back since the last roll. Answers the
   * requests whose keys are all gone.
   */
  List<RequestState> catchUp() {
    for (RequestState state : ledger.book().awaitingRoll()) {
      if (!KeyShredder.isDeleted(store, state)) {
        Set<SubjectRef> spared = KeyShredder.spared(deployment, ledger.book(), state);
        delete(
            state,
            keysOf(
                state.request().subjects().stream()
                    .filter(person -> !spared.contains(person))
                    .toList()),
            state.shredded().orElseThrow().deleted().columns(),
            keysOf(spared).isEmpty() ? counted(state) : 0);
      }
    }
    return ledger.book().awaitingRoll().stream()
        .filter(state -> KeyShredder.isDeleted(store, state))
        .toList();
  }

  @Override
  public void close() {
    store.close();
  }
}
