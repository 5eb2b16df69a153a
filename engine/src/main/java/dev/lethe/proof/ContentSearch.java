package dev.lethe.proof;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.lethe.folder.FileContents;
import dev.lethe.store.Store;
import dev.lethe.subject.Fact;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.text.Words;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Searches one file that no table's reader reads, and its name. */
class ContentSearch implements FileContents.Sink {
  static final String FILE_NAME = "file name";
  private static final String TEXT = "text";

  /** A smaller file with a problem is read again, since that costs little. */
  private static final long SMALL = 1 << 20;

  final Sought sought;
  final @Nullable TableScope scope;
  private final RecordSearch records;
  private final Map<Sighting, Long> counts = new HashMap<>();
  private @Nullable String problem;
  private boolean isPassedOver;

  /** {@code scope} is null where no contract governs. */
  ContentSearch(Sought sought, @Nullable TableScope scope) {
    this.sought = sought;
    this.scope = scope;
    this.records = new RecordSearch(sought, scope, null);
  }

  final Piece.Answer in(FileContents contents, Store.Item file, String way) {
    name(way);
    boolean isRecords = false;
    try {
      isRecords = file.bytes() > 0 && contents.read(file, this);
    } catch (UncheckedIOException failure) {
      if (Store.of(file.place()).has(file.place())) {
        throw failure;
      }
    }
    if (problem != null && !Store.of(file.place()).has(file.place())) {
      problem = null;
    }
    return answer(isRecords, isLasting() && (problem == null || file.bytes() > SMALL));
  }

  /** For a file whose contents say nothing to a search. */
  final Piece.Answer inName(String way, boolean mayHoldSomeone) {
    name(way);
    isPassedOver = mayHoldSomeone;
    return answer(false, true);
  }

  final Piece.Answer answer(boolean isRecords, boolean isLasting) {
    return new Piece.Answer(
        counts.entrySet().stream()
            .map(count -> new SplitSearch.Count(count.getKey(), count.getValue()))
            .toList(),
        problem,
        isRecords,
        isPassedOver,
        isLasting);
  }

  /** A rewrite keeps a file's time, and may keep its size. */
  boolean isLasting() {
    return scope == null || counts.isEmpty();
  }

  private void name(String way) {
    String stem = way.replaceFirst("\\.\\w{1,8}(\\.(gz|zst|bz2|zip))?$", "");
    count(under(FILE_NAME, sightings(Map.of(TEXT, List.of(way, stem)), Set.of())));
  }

  @Override
  public void record(Object record) {
    count(sightings(record, Set.of()));
  }

  @Override
  public void text(Object stretch) {
    count(under(TEXT, sightings(Map.of(TEXT, stretch), Set.of())));
  }

  final Set<Sighting> sightings(Object record, Set<SubjectRef> owners) {
    return !owners.isEmpty() || sought.mayBeIn("", record)
        ? records.in(record, null, owners)
        : Set.of();
  }

  /** The same under one name, for what has no columns. An id stays on purpose under a contract. */
  final Set<Sighting> under(String column, Set<Sighting> sightings) {
    return sightings.stream()
        .filter(seen -> scope == null || !isId(seen))
        .map(
            seen ->
                new Sighting(
                    column, "", seen.subject(), seen.kind(), seen.meaning(), seen.value(), false))
        .collect(toSet());
  }

  static boolean isId(Sighting seen) {
    return seen.kind().equals(Words.of(Fact.Kind.ID));
  }

  final void count(Set<Sighting> inOneRecord) {
    inOneRecord.forEach(seen -> counts.merge(seen, 1L, Long::sum));
  }

  /** The value with other names for its members, at any depth. No member replaces another. */
  static Object renamed(Object value, UnaryOperator<String> names) {
    if (value instanceof List<?> list) {
      return list.stream().map(item -> item == null ? null : renamed(item, names)).toList();
    }
    if (!(value instanceof Map<?, ?> map)) {
      return value;
    }
    Map<String, @Nullable Object> members = new LinkedHashMap<>();
    map.forEach(
        (key, member) -> {
          String name = names.apply(key.toString());
          members.put(
              members.containsKey(name) ? name + "_" + members.size() : name,
              member == null ? null : renamed(member, names));
        });
    return members;
  }

  @Override
  public final void problem(String why) {
    problem = requireNonNullElse(problem, why);
  }

  @Override
  public final void passedOver() {
    isPassedOver = true;
  }

  @Override
  public boolean isKnownName(String name) {
    return false;
  }
}
