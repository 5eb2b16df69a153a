package dev.lethe.targets.folder;

import dev.lethe.contract.Field;
import dev.lethe.folder.FileReading;
import dev.lethe.ledger.Reason;
import dev.lethe.search.Match;
import dev.lethe.search.Matches;
import dev.lethe.search.Obstacle;
import dev.lethe.store.Store;
import dev.lethe.subject.RawRecords;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.Verdict;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What one pass over one file saw of the wanted people. It never prints. */
final class FileFindings {
  private record Alike(List<@Nullable Object> key, Set<Field> holding) {}

  final Store.Item file;
  final FileReading reading;
  private final RawRecords raw;

  private final Map<Alike, Long> counts = new HashMap<>();

  /** {@code allowed} gives what is to be done to the records with a key, and null to leave them. */
  FileFindings(
      Store.Item file,
      RawRecords raw,
      SubjectMatcher people,
      boolean byAge,
      Function<List<@Nullable Object>, @Nullable Verdict> allowed) {
    this.file = file;
    this.raw = raw;
    this.reading =
        new FileReading(
            raw,
            record -> {
              List<@Nullable Object> key =
                  raw.key(record, byAge ? raw.age(record).orElse(file.written()) : null);
              if (raw.verdict(key, people) == null) {
                return FileReading.Change.NONE;
              }
              counts.merge(new Alike(key, raw.holding(record)), 1L, Long::sum);
              Verdict verdict = allowed.apply(key);
              return verdict == null || !raw.erase(record, verdict)
                  ? FileReading.Change.NONE
                  : verdict.delete() ? FileReading.Change.DELETED : FileReading.Change.CHANGED;
            });
  }

  Matches matches() {
    List<Match> all = new ArrayList<>();
    counts.forEach((alike, rows) -> all.add(new Match(alike.key(), alike.holding(), rows)));
    return new Matches(raw, all);
  }

  Optional<Obstacle> obstacle() {
    return reading
        .blindSpot()
        .map(why -> new Obstacle(Reason.UNREADABLE, why))
        .or(
            () ->
                reading
                    .mismatch()
                    .filter(any -> !counts.isEmpty())
                    .map(why -> new Obstacle(Reason.CONTRACT_MISMATCH, why)));
  }
}
