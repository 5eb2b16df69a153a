package dev.lethe.adopt;

import dev.lethe.proof.Proof;
import dev.lethe.proof.Sighting;
import dev.lethe.proof.Site;
import dev.lethe.proof.WayOn;
import dev.lethe.settings.SubjectType;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** What the proof sees of a request's people in one site. */
record Sightings(Site site, List<Proof.Hit> findings, List<Proof.Hit> all) {
  long rows() {
    return findings.stream().mapToLong(Proof.Hit::rows).sum();
  }

  List<Spot> spots() {
    return spots(findings, seen -> true);
  }

  /** Where a value of one of these kinds stands alone, under a name that is no other role's. */
  List<Spot> own(SubjectType type, String kinds) {
    return spots(findings, seen -> WayOn.fills(seen) && seen.kind().matches(kinds)).stream()
        .filter(spot -> spot.isOwn(type))
        .toList();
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
