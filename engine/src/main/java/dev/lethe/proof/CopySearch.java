package dev.lethe.proof;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.lethe.contract.ErasureStrategy;
import dev.lethe.subject.RawRecords;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Verdict;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Searches a file whose records a contract governs, under any spelling of its names. */
final class CopySearch extends ContentSearch {
  private final List<RawRecords> governing;
  private final Map<String, String> storedNames;
  private final Map<String, String> spellings = new HashMap<>();
  private final boolean asErased;

  /**
   * @param governing the contracts, of which the first names the place
   * @param storedNames a table's columns, by the names that its files have for them
   * @param asErased whether what the contracts erase counts as gone
   */
  CopySearch(
      Sought sought,
      List<RawRecords> governing,
      Map<String, String> storedNames,
      boolean asErased) {
    super(sought, governing.isEmpty() ? null : governing.get(0).scope());
    this.governing = governing;
    this.storedNames = storedNames;
    this.asErased = asErased;
    governing.stream()
        .flatMap(raw -> raw.scope().contract().allFields())
        .flatMap(field -> field.steps().steps().stream())
        .forEach(step -> spellings.putIfAbsent(RawRecords.plain(step), step));
    spellings.remove("");
  }

  @Override
  public void record(Object stored) {
    Object value =
        storedNames.isEmpty()
            ? stored
            : renamed(stored, name -> storedNames.getOrDefault(name, name));
    // An erasure may take away the link that says whose the rest of a record is.
    IdentityHashMap<Map<?, ?>, Set<SubjectRef>> erasedFor = new IdentityHashMap<>();
    for (RawRecords raw : asErased ? governing : List.<RawRecords>of()) {
      raw.recordsIn(value)
          .forEach(record -> erasedFor.merge(record, erase(raw, record), Sets::union));
    }
    for (RawRecords raw : governing) {
      // The innermost first, and each leaves its envelope, so that its names are the contract's.
      for (Map<?, ?> record : Lists.reverse(raw.recordsIn(value))) {
        Verdict verdict = raw.verdict(raw.key(record, null), sought.people);
        search(
            record,
            Sets.union(
                erasedFor.getOrDefault(record, Set.of()),
                verdict == null ? Set.of() : verdict.subjects()));
        record.clear();
      }
    }
    search(value, Set.of());
  }

  private Set<SubjectRef> erase(RawRecords raw, Map<?, ?> record) {
    Verdict verdict = raw.verdict(raw.key(record, null), sought.people);
    if (verdict != null && raw.scope().contract().erasure() != ErasureStrategy.NOT_APPLICABLE) {
      raw.erase(record, verdict);
    }
    return verdict == null ? Set.of() : verdict.subjects();
  }

  private void search(Object record, Set<SubjectRef> owners) {
    if (!owners.isEmpty() || sought.mayBeIn("", record)) {
      Object spelt = renamed(record, name -> spellings.getOrDefault(RawRecords.plain(name), name));
      count(Sets.filter(sightings(spelt, owners), seen -> !isInAKeyColumn(seen)));
    }
  }

  /** An id stays on purpose, also where its column is flattened, or an envelope repeats it. */
  private boolean isInAKeyColumn(Sighting seen) {
    String path = RawRecords.plain(seen.column() + seen.inJson());
    return isId(seen)
        && governing.stream()
            .flatMap(raw -> raw.scope().keyColumns().stream())
            .anyMatch(key -> path.endsWith(RawRecords.plain(key.field().path())));
  }

  @Override
  public boolean isKnownName(String name) {
    return !RawRecords.plain(name).isEmpty()
        && governing.stream().anyMatch(raw -> raw.declares(name));
  }
}
