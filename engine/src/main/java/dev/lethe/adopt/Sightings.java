package dev.lethe.adopt;

import dev.lethe.proof.Proof;
import dev.lethe.proof.Sighting;
import dev.lethe.proof.Site;
import dev.lethe.proof.WayOn;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Fact;
import dev.lethe.text.Words;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** What the proof sees of a request's people in one site. */
record Sightings(Site site, List<Proof.Hit> findings, List<Proof.Hit> all) {
  long rows() {
    return findings.stream().mapToLong(Proof.Hit::rows).sum();
  }

  Sightings only(Set<Spot> spots) {
    return new Sightings(
        site, findings.stream().filter(hit -> spots.contains(Spot.of(hit))).toList(), all);
  }

  long rowsAt(Spot spot) {
    return findings.stream()
        .filter(hit -> Spot.of(hit).equals(spot))
        .mapToLong(Proof.Hit::rows)
        .sum();
  }

  List<Spot> spots() {
    return spots(findings, seen -> true);
  }

  List<Spot> spots(Fact.Kind kind) {
    return spots(findings, seen -> seen.kind().equals(Words.of(kind)));
  }

  boolean has(Fact.Kind kind) {
    return !spots(kind).isEmpty();
  }

  /** Where a value stands alone, under a name that is no other role's. */
  List<Spot> own(SubjectType type) {
    return spots(findings, WayOn::fills).stream().filter(spot -> spot.isOwn(type)).toList();
  }

  List<Spot> own(SubjectType type, Fact.Kind kind) {
    return own(type).stream().filter(spots(kind)::contains).toList();
  }

  /** Where the people's ids stand, as those of the record's own person. */
  List<Spot> keys(SubjectType type) {
    return spots(all, seen -> seen.meaning() == Sighting.Meaning.KEY).stream()
        .filter(spot -> spot.isOwn(type))
        .toList();
  }

  /** Whether the people's values in a column stay on purpose. */
  boolean isWaived(String column) {
    return spots().stream().noneMatch(spot -> spot.column().equals(column))
        && spots(all, seen -> seen.meaning() == Sighting.Meaning.FINDING).stream()
            .anyMatch(spot -> spot.column().equals(column));
  }

  private static List<Spot> spots(List<Proof.Hit> hits, Predicate<Sighting> test) {
    return hits.stream()
        .filter(hit -> test.test(hit.sighting()))
        .map(Spot::of)
        .distinct()
        .sorted(Comparator.comparing(Spot::column).thenComparing(Spot::inJson))
        .toList();
  }
}
