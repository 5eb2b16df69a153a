package dev.lethe.proof;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Adds the pieces of a pass up, from several threads. A file that has nobody leaves only numbers.
 */
final class ProofTotals {

  private final Map<List<Object>, Proof.Hit> hits = new LinkedHashMap<>();
  private final Map<String, String> unsearched = new HashMap<>();
  private final Map<String, TreeMap<String, String>> unreadFiles = new HashMap<>();
  private final Multiset<String> unreadCounts = HashMultiset.create();
  private final Map<String, Long> passedOver = new HashMap<>();
  private final Set<String> places = new HashSet<>();
  private final Set<String> withoutContract = new TreeSet<>();
  private long files;
  private long bytes;

  synchronized void add(Site table) {
    places.add(table.name());
    if (table.scope() == null) {
      withoutContract.add(table.name());
    }
  }

  synchronized void add(Piece piece, Piece.Answer answer) {
    Site site = piece.site();
    for (SplitSearch.Count count : answer.counts()) {
      boolean isInRecords =
          answer.isRecords() && !count.sighting().column().equals(ContentSearch.FILE_NAME);
      add(
          site.kind() == Site.Kind.TEXT && isInRecords
              ? new Site(site.name(), site.scope(), site.place(), Site.Kind.RECORDS)
              : site,
          count);
    }
    if (answer.problem() != null) {
      failed(piece, answer.problem());
    } else if (answer.isPassedOver()) {
      passedOver.merge(site.name(), 1L, Long::sum);
    } else {
      places.add(site.name());
      files++;
      bytes += piece.bytes();
    }
  }

  /** Only a finding needs its own file. */
  private void add(Site site, SplitSearch.Count count) {
    Sighting.Meaning meaning = count.sighting().meaning();
    boolean mayStand =
        meaning == Sighting.Meaning.FINDING || meaning == Sighting.Meaning.UNLESS_SHARED;
    if (meaning != Sighting.Meaning.NAME_ALONE || !site.kind().isHistory()) {
      hits.merge(
          List.of(site.name(), site.kind(), mayStand ? site.place() : "", count.sighting()),
          new Proof.Hit(site, count.sighting(), count.rows()),
          (one, more) -> new Proof.Hit(one.site(), one.sighting(), one.rows() + more.rows()));
    }
  }

  /** Whether a table was neither opened nor found unreadable. */
  synchronized boolean isAbsent(Site table) {
    return !places.contains(table.name()) && !unsearched.containsKey(table.name());
  }

  synchronized void failed(String place, String why) {
    unsearched.putIfAbsent(place, why);
  }

  synchronized void failed(Piece piece, String why) {
    String place = piece.site().name();
    if (piece.way().isEmpty()) {
      failed(place, why);
      return;
    }
    TreeMap<String, String> first = unreadFiles.computeIfAbsent(place, same -> new TreeMap<>());
    unreadCounts.add(place);
    first.put(piece.way(), why);
    if (first.size() > PlaceNames.NAMED_FILES) {
      first.pollLastEntry();
    }
  }

  synchronized Proof.Result result() {
    withoutContract.removeAll(unsearched.keySet());
    unreadFiles.forEach(
        (place, first) -> failed(place, describe(first, unreadCounts.count(place))));
    return new Proof.Result(
        List.copyOf(hits.values()),
        unsearched,
        List.copyOf(withoutContract),
        new Proof.Coverage(places.size(), files, bytes, passedOver));
  }

  private static String describe(Map<String, String> first, int all) {
    return first.entrySet().stream()
            .map(file -> PlaceNames.ofFile(file.getKey()) + ": " + file.getValue() + " ")
            .collect(joining())
        + (all > first.size() ? "There are " + (all - first.size()) + " more. " : "")
        + (all == 1 ? "Mend or remove the file." : "Mend or remove the files.");
  }
}
