package dev.lethe.shredding;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import dev.lethe.contract.Masking;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.Refusal;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.keys.PersonDigest;
import dev.lethe.keys.PersonKeyStore;
import dev.lethe.keys.WrappedKey;
import dev.lethe.ledger.Event;
import dev.lethe.personkeys.PersonColumns;
import dev.lethe.profile.SealedProfiles;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.RequestState;
import dev.lethe.request.Shredded;
import dev.lethe.search.SharedKeys;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.table.PersonKeyMarks;
import dev.lethe.targets.ErasedPeople;
import dev.lethe.targets.Job;
import dev.lethe.targets.Search;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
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
  private final Supplier<SetMultimap<SubjectRef, PersonDigest>> keysOfSuppressed;
  private final Map<TableScope, PersonColumns> columns = new HashMap<>();
  private final Map<SubjectType, Optional<String>> sharedKeys = new HashMap<>();
  private @Nullable String outage;

  public KeyDeletions(EraserTerm term) {
    this.deployment = term.deployment();
    this.ledger = term.ledger();
    this.erased = new ErasedPeople(term);
    this.store = new PersonKeyStore(deployment.settings().custody());
    this.storeId = Suppliers.memoize(store::open);
    this.keysOfSuppressed = Suppliers.memoize(this::readKeysOfSuppressed);
  }

  private SetMultimap<SubjectRef, PersonDigest> readKeysOfSuppressed() {
    Function<byte[], List<SubjectRef>> owners = erased.byDigest();
    SetMultimap<SubjectRef, PersonDigest> keys = HashMultimap.create();
    store.forEachPage(
        page -> {
          for (WrappedKey key : Iterables.filter(page, one -> !one.isMarker())) {
            owners.apply(key.digest().bytes()).forEach(person -> keys.put(person, key.digest()));
          }
        });
    return keys;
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
        Map<TableScope, Search.KeyUse> uses = keyUses(searches);
        Optional<String> shared =
            sharedKeys.computeIfAbsent(job.type(), type -> sharedKeys(type, uses.keySet()));
        if (shared.isPresent()) {
          return new Left(!kept.isEmpty(), shared.get());
        }
        Set<PersonDigest> digests = keysOf(job, goes);
        problem = otherStore(uses);
        delete(job.state(), digests, covered(job, uses), counted(job.state()));
      }

    } catch (Refusal failure) {
      Interrupted.rethrow(failure);
      outage = Faults.describe(failure);
      problem = outage;
    }
    return new Left(!kept.isEmpty(), problem);
  }

  private Optional<String> sharedKeys(SubjectType type, Set<TableScope> tables) {
    return tables.stream()
        .flatMap(table -> SharedKeys.obstacle(deployment, table, type).stream())
        .findFirst();
  }

  private static Set<SubjectRef> kept(
      Job job, Map<TableScope, Search> searches, ActiveHolds holds) {
    Set<SubjectRef> kept = new HashSet<>(job.subjects());
    kept.removeIf(person -> !holds.covers(person));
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

  private static Map<TableScope, Search.KeyUse> keyUses(Map<TableScope, Search> searches) {
    Map<TableScope, Search.KeyUse> uses = new LinkedHashMap<>();
    for (Map.Entry<TableScope, Search> table : searches.entrySet()) {
      if (table.getValue() instanceof Search.Found found) {
        found.personKeys().ifPresent(use -> uses.put(table.getKey(), use));
      }
    }
    return uses;
  }

  private @Nullable String otherStore(Map<TableScope, Search.KeyUse> uses) {
    String ours = storeId.get();
    for (Map.Entry<TableScope, Search.KeyUse> use : uses.entrySet()) {
      if (!use.getValue().store().equals(ours)) {
        return PersonKeyMarks.otherStore(use.getKey().name());
      }
    }
    return null;
  }

  /** Only the columns that a table says were written under person keys. */
  private List<String> covered(Job job, Map<TableScope, Search.KeyUse> uses) {
    List<String> covered = new ArrayList<>();
    uses.forEach(
        (table, use) -> {
          if (use.store().equals(storeId.get())) {
            PersonColumns own =
                columns.computeIfAbsent(table, same -> new PersonColumns(deployment, table));
            own.paths(job.type()).stream()
                .filter(use.columns()::contains)
                .forEach(path -> covered.add(table.name() + "." + path));
          }
        });
    return covered.stream().sorted().toList();
  }

  private Set<PersonDigest> keysOf(Job job, Predicate<SubjectRef> goes) {
    if (!job.hasIds()) {
      return keysOf(job.subjects().stream().filter(goes).toList());
    }
    return Maps.filterKeys(job.termsBySubject(), goes::test).values().stream()
        .flatMap(terms -> PersonColumns.digests(deployment.keys(), terms))
        .collect(toSet());
  }

  private Set<PersonDigest> keysOf(Collection<SubjectRef> people) {
    if (!erased.areSuppressed(people)) {
      throw new Refusal(
          "Suppressions were lost, so the erased people's keys cannot be found. Send their requests"
              + " again.");
    }
    return people.stream()
        .flatMap(person -> keysOfSuppressed.get().get(person).stream())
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
      if (!SealedProfiles.isKeptAt(state.status())) {
        new SealedProfiles(deployment).deleteKey(store, state.request());
      }
      if (!KeyShredder.isDeleted(store, state)) {
        Set<SubjectRef> spared = KeyShredder.spared(deployment, ledger.book(), state);
        Set<PersonDigest> digests =
            keysOf(Sets.difference(Set.copyOf(state.request().subjects()), spared));
        long settled = keysOf(spared).isEmpty() ? counted(state) : 0;
        delete(state, digests, KeyShredder.deleted(state).columns(), settled);
      }
    }
    return ledger.book().awaitingRoll().stream()
        .filter(state -> KeyShredder.isReady(deployment, store, state))
        .toList();
  }

  @Override
  public void close() {
    store.close();
  }
}
