package dev.lethe.adopt;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import dev.lethe.fault.Refusal;
import dev.lethe.hold.HeldTables;
import dev.lethe.profile.Screen;
import dev.lethe.profile.SealedProfiles;
import dev.lethe.proof.Proof;
import dev.lethe.proof.ProofFindings;
import dev.lethe.proof.Sighting;
import dev.lethe.proof.Site;
import dev.lethe.request.LedgerState;
import dev.lethe.request.RequestState;
import dev.lethe.scan.Scanned;
import dev.lethe.scan.Scanner;
import dev.lethe.search.TableSearch;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Cluster;
import dev.lethe.table.Connectors;
import dev.lethe.table.Snapshot;
import dev.lethe.text.Words;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Makes a request's proof again, and finds a way on from each finding. It changes nothing. */
public final class Adopter {
  private static final String REMOVE =
      "Remove the person's values there yourself, or waive the finding.";

  private final Deployment deployment;
  private final LedgerState book;
  private final SubjectMatcher erased;
  private final Clock clock;

  /** {@code erased} is everyone who is suppressed. */
  public Adopter(Deployment deployment, LedgerState book, SubjectMatcher erased, Clock clock) {
    this.clock = clock;
    this.deployment = deployment;
    this.book = book;
    this.erased = erased;
  }

  public Adoption preview(RequestState request) {
    requireOpen(request);
    Trial first = Trial.of(deployment, request);
    Screen screen = first.screen();
    List<Proof.Hit> hits =
        new Proof(deployment, Cluster.NONE)
            .search(List.of(first.job())).hits().stream()
                .filter(hit -> !book.holds().covers(hit.sighting().subject()))
                .toList();
    Map<Site, List<Proof.Hit>> bySite =
        hits.stream()
            .collect(
                groupingBy(
                    Proof.Hit::site,
                    () -> new TreeMap<>(Comparator.comparing(Site::name)),
                    toList()));
    List<Proof.Hit> households =
        hits.stream()
            .filter(hit -> hit.sighting().meaning() == Sighting.Meaning.HOUSEHOLD)
            .toList();
    UnaryOperator<List<Proof.Hit>> findingsAmong =
        some ->
            ProofFindings.standing(
                Stream.concat(some.stream(), households.stream())
                    .filter(hit -> !book.holds().covers(hit.sighting().subject()))
                    .toList(),
                screen,
                book.waivers().of(request));
    Declarations files = new Declarations(deployment.settings());
    Trial trial = first;
    List<Adoption.Declared> declared = new ArrayList<>();
    List<Adoption.Left> left = new ArrayList<>();
    for (Map.Entry<Site, List<Proof.Hit>> site : bySite.entrySet()) {
      Sightings seen =
          new Sightings(site.getKey(), findingsAmong.apply(site.getValue()), site.getValue());
      String name = screen.of(site.getKey().name());
      SiteAdoption tried = new SiteAdoption(files, trial, seen, findingsAmong);
      Optional<String> barred = barred(first, site.getKey());
      if (seen.rows() > 0 && barred.isEmpty()) {
        tried.run(inTable(site.getKey()));
      }
      files = tried.files();
      trial = tried.trial();
      if (!tried.how().isEmpty()) {
        declared.add(
            new Adoption.Declared(
                name, columns(seen, screen), Lists.transform(tried.how(), screen::of)));
      }
      if (tried.seen().rows() > 0) {
        String advice =
            barred.orElseGet(
                () -> tried.obstacle().orElse("No declaration would reach it.") + " " + REMOVE);
        left.add(new Adoption.Left(name, columns(tried.seen(), screen), screen.of(advice)));
      }
    }
    Map<String, Long> rows = new TreeMap<>();
    trial
        .changesSince(first, Set.of())
        .forEach((table, changes) -> rows.put(screen.of(table), changes.changed()));
    return new Adoption(
        files.changes(), declared, left, rows, reopened(first, trial), trial.deployment().digest());
  }

  private static void requireOpen(RequestState request) {
    if (request.accepted().isPresent() && request.request().dryRun()) {
      throw new Refusal(
          "A plan keeps no ids, so no declaration can be tried for it. Apply the erasure, and adopt"
              + " the findings of that request.");
    }
    if (!SealedProfiles.isKeptAt(request.status())) {
      throw new Refusal(
          "The request is " + Words.of(request.status()) + ", so it has no findings to adopt.");
    }
  }

  /** Why nothing may be declared for a site, if that is so. */
  private Optional<String> barred(Trial trial, Site site) {
    TableScope scope = site.scope();
    if (scope != null && new HeldTables(deployment, book.holds()).covers(scope.name())) {
      return Optional.of("It is under a legal hold. Adopt it once the hold is released.");
    }
    String path = trial.spell(site.place());
    if (scope == null && !trial.screen().of(path).equals(path)) {
      return Optional.of(
          "Its name has the person in it, and a declaration would keep that. Remove it, or rename"
              + " it and adopt again.");
    }
    return Optional.empty();
  }

  private Function<SiteAdoption, List<Proposal>> inTable(Site site) {
    Snapshot table = Connectors.open(site.place()).require();
    Scanned scan = new Scanner(clock).table(table);
    return now -> {
      ColumnProposals columns = new ColumnProposals(now.trial(), now.seen(), table, scan);
      return Stream.of(
              columns.byKeys(),
              CopyProposals.ofJsonColumns(now.trial(), now.seen(), table),
              columns.asMentions(),
              columns.asWholes())
          .flatMap(List::stream)
          .toList();
    };
  }

  private static List<String> columns(Sightings seen, Screen screen) {
    return seen.spots().stream().map(spot -> screen.of(spot.column())).distinct().toList();
  }

  /** Asks what a recheck will, of the tables that an erasure would reach further into. */
  private List<String> reopened(Trial before, Trial after) {
    SubjectMatcher others =
        book.lifts()
            .applyTo(erased)
            .only(
                person ->
                    !book.holds().covers(person) && !before.job().subjects().contains(person));
    Set<String> requests = new TreeSet<>();
    for (TableScope scope : after.widerThan(before)) {
      if (after.deployment().findTable(scope.name()).isPresent()) {
        Connectors.open(after.deployment(), scope).current().stream()
            .flatMap(
                table ->
                    new TableSearch(after.deployment(), scope, others, true)
                        .at(table).returned(others).keySet().stream())
            .flatMap(person -> book.lastErasure(person).stream())
            .forEach(request -> requests.add(request.id()));
      }
    }
    return List.copyOf(requests);
  }
}
