package dev.lethe.proof;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.subject.TableScope;
import dev.lethe.table.TableStorage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Searches one file of a table's log: its statistics, partition values, predicates and comments.
 */
final class LogSearch extends ContentSearch {
  private static final String STATISTICS = "statistics";
  private static final String LOG = "log";

  private final TableStorage storage;
  private final Map<String, String> storedNames;
  private boolean hasSomeone;

  LogSearch(
      Sought sought,
      @Nullable TableScope scope,
      TableStorage storage,
      Map<String, String> storedNames) {
    super(sought, scope);
    this.storage = storage;
    this.storedNames = storedNames;
  }

  /** A log is cleaned in place, and its bounds begin to count once their file has gone. */
  @Override
  boolean isLasting() {
    return !hasSomeone;
  }

  @Override
  public void record(Object record) {
    if (!sought.mayBeIn("", record)) {
      return;
    }
    storage.explain(
        record,
        new TableStorage.LogValues() {
          @Override
          public void bounds(Place file, Map<?, ?> least, Map<?, ?> greatest) {
            Set<Sighting> seen = inBounds(least, greatest);
            hasSomeone |= !seen.isEmpty();
            // A file that is still there is searched itself, and tells whose a value is.
            if (!seen.isEmpty() && !Store.of(file).has(file)) {
              count(seen);
            }
          }

          @Override
          public void text(String text) {
            LogSearch.this.text(text);
          }
        });
  }

  @Override
  public void text(Object stretch) {
    Set<Sighting> seen = findings(under(LOG, sightings(Map.of(LOG, stretch), Set.of())));
    hasSomeone |= !seen.isEmpty();
    count(seen);
  }

  /** Two columns' bounds are surely of one row only where each column has a single value. */
  private Set<Sighting> inBounds(Map<?, ?> least, Map<?, ?> greatest) {
    List<Object> records =
        new ArrayList<>(List.of(Maps.difference(least, greatest).entriesInCommon()));
    List<String> texts = new ArrayList<>();
    for (Map<?, ?> bounds : List.of(least, greatest)) {
      bounds.forEach(
          (column, value) -> {
            records.add(Collections.singletonMap(column, value));
            if (value instanceof String text) {
              texts.add(text);
            }
          });
    }
    Set<Sighting> seen = new HashSet<>();
    for (Object record : records) {
      seen.addAll(
          findings(
              sightings(renamed(record, name -> storedNames.getOrDefault(name, name)), Set.of())));
    }
    // A name and a street side by side still give the person away.
    return seen.isEmpty()
        ? findings(under(STATISTICS, sightings(Map.of(STATISTICS, texts), Set.of())))
        : seen;
  }

  /** A log does not say whose row an address was on, so it may be a household's. */
  private Set<Sighting> findings(Set<Sighting> sightings) {
    return sightings.stream()
        .filter(
            seen ->
                seen.meaning() == Sighting.Meaning.FINDING
                    || seen.meaning() == Sighting.Meaning.UNLESS_SHARED)
        .filter(seen -> scope == null || !isId(seen))
        .map(
            seen ->
                seen.kind().matches("email|phone")
                    ? new Sighting(
                        seen.column(),
                        seen.inJson(),
                        seen.subject(),
                        seen.kind(),
                        Sighting.Meaning.UNLESS_SHARED,
                        seen.value(),
                        seen.fills())
                    : seen)
        .collect(toSet());
  }
}
