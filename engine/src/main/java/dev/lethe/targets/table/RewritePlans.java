package dev.lethe.targets.table;

import static java.util.Objects.requireNonNull;

import dev.lethe.contract.Field;
import dev.lethe.digest.Hmac;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.search.Findings;
import dev.lethe.search.Match;
import dev.lethe.search.TableLayout;
import dev.lethe.settings.Place;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Verdict;
import dev.lethe.table.Rewrite;
import dev.lethe.targets.FreeNumbers;
import dev.lethe.targets.Job;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns what a search of one table found into the rewrite that erases it. */
final class RewritePlans {
  private final FreeNumbers numbers;
  private final ActiveHolds holds;

  /** The bits of each stand-in. One for an erased number has a reference that is no person's. */
  private final Map<SubjectRef, String> standIns = new HashMap<>();

  private final Map<Integer, SubjectRef> byErasedNumber = new HashMap<>();

  RewritePlans(FreeNumbers numbers, ActiveHolds holds) {
    this.numbers = numbers;
    this.holds = holds;
  }

  Rewrite of(Place folder, Findings found, List<Job> jobs, boolean standInsForChecks) {
    TableLayout layout = found.layout();
    SubjectMatcher wanted = Job.together(jobs);
    Set<Field> neverNull = layout.neverNull(standInsForChecks);
    Map<List<@Nullable Object>, Rewrite.Rows> rows = new LinkedHashMap<>();
    for (Match match : found.matches()) {
      Verdict verdict = holds.allowed(layout, match.key(), wanted);
      if (verdict != null && match.doubted().needs(verdict)) {
        rows.put(
            match.key(),
            new Rewrite.Rows(match.key(), withFreeNumbers(verdict, match, layout, neverNull)));
      }
    }
    Map<SubjectRef, Job> first = new HashMap<>();
    jobs.forEach(job -> job.subjects().forEach(subject -> first.putIfAbsent(subject, job)));
    return new Rewrite(
        Hmac.randomHex(),
        folder,
        found.snapshot().version() + 1,
        layout.scope().contract(),
        layout.keyPaths(),
        List.copyOf(rows.values()),
        neverNull,
        subject ->
            standIns.containsKey(subject)
                ? standIns.get(subject)
                : requireNonNull(first.get(subject)).standIn(subject));
  }

  /** A rewriter would draw the stand-in of an id or link blindly, so it is given one. */
  private Verdict withFreeNumbers(
      Verdict verdict, Match match, TableLayout layout, Set<Field> neverNull) {
    Set<Field> erase = new HashSet<>(verdict.erase());
    Map<Field, SubjectRef> given = new HashMap<>(verdict.unlink());
    List<KeyColumn> columns = verdict.delete() ? List.of() : layout.usableColumns();
    for (int i = 0; i < columns.size(); i++) {
      KeyColumn key = columns.get(i);
      if (match.key().get(i) instanceof Integer number
          && neverNull.contains(key.field())
          && erase.remove(key.field())) {
        given.put(key.field(), byErasedNumber.computeIfAbsent(number, same -> draw(key)));
      }
    }
    return new Verdict(
        verdict.subjects(),
        erase,
        given,
        verdict.delete(),
        verdict.stillFound(),
        verdict.newText());
  }

  private SubjectRef draw(KeyColumn key) {
    String bits = numbers.take(key.type(), HexFormat.of().formatHex(Hmac.randomSecret()));
    SubjectRef nobody = new SubjectRef(HexFormat.fromHexDigitsToLong(bits, 0, 16));
    standIns.put(nobody, bits);
    return nobody;
  }
}
