package dev.lethe.adopt;

import dev.lethe.fault.Refusal;
import dev.lethe.hold.HeldTables;
import dev.lethe.ledger.Status;
import dev.lethe.profile.SealedProfiles;
import dev.lethe.proof.Proof;
import dev.lethe.proof.ProofFindings;
import dev.lethe.proof.Sighting;
import dev.lethe.proof.Site;
import dev.lethe.proof.WayOn;
import dev.lethe.request.LedgerState;
import dev.lethe.request.RequestState;
import dev.lethe.scan.Scanned;
import dev.lethe.scan.Scanner;
import dev.lethe.settings.Place;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Cluster;
import dev.lethe.table.Connectors;
import dev.lethe.table.Snapshot;
import dev.lethe.targets.Job;
import dev.lethe.text.Words;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Makes a request's proof again, and finds a way on from each finding. It changes nothing. */
public final class Adopter {
  private static final String OTHERWISE =
      "You can also remove the values yourself, or waive the finding.";

  private static final int MOST_ROUNDS = 4;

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
    Preview preview = new Preview(Trial.of(deployment, request));
    // A table of history, once it is declared, tells of old addresses that other places have.
    boolean knowsMore = true;
    for (int round = 0; knowsMore && round < MOST_ROUNDS; round++) {
      knowsMore = preview.search();
    }
    return preview.result();
  }

  /** The declarations so far. Each site's are tried on top of those of the sites before it. */
  private final class Preview {
    private final Trial first;
    private final Map<Place, Adoption.Declared> declared = new LinkedHashMap<>();
    private final List<Adoption.Left> left = new ArrayList<>();
    private Declarations files = new Declarations(deployment.settings());
    private List<Proof.Hit> households = List.of();
    private Trial trial;

    Preview(Trial first) {
      this.first = first;
      this.trial = first;
    }

    /** Answers whether what it has declared tells more of the people. */
    boolean search() {
      Proof proof = new Proof(trial.deployment(), Cluster.NONE);
      List<Job> job = List.of(trial.job());
      List<Proof.Hit> hits = new ArrayList<>(proof.search(job).hits());
      // The purge cleans a declared table's history, and waits for that of any other.
      if (trial.job().state().status() == Status.APPLIED) {
        proof.searchAll(job).hits().stream()
            .filter(hit -> hit.site().kind().isHistory() && hit.site().scope() == null)
            .forEach(hits::add);
      }
      households =
          hits.stream()
              .filter(hit -> hit.sighting().meaning() == Sighting.Meaning.HOUSEHOLD)
              .toList();
      Map<Site, List<Proof.Hit>> bySite =
          new TreeMap<>(Comparator.comparing(Site::name).thenComparing(Site::kind));
      for (Proof.Hit hit : hits) {
        bySite
            .computeIfAbsent(whole(trial.deployment(), hit.site()), any -> new ArrayList<>())
            .add(hit);
      }
      left.clear();
      Trial before = trial;
      bySite.forEach(this::add);
      if (trial.equals(before)) {
        return false;
      }
      trial = trial.withProfile();
      return trial.valuesKnown() > before.valuesKnown();
    }

    private Sightings sightings(Site site, List<Proof.Hit> hits) {
      List<Proof.Hit> free =
          hits.stream().filter(hit -> !book.holds().covers(hit.sighting().subject())).toList();
      // Any site can show that an address is a household's.
      List<Proof.Hit> findings =
          ProofFindings.standing(
              Stream.concat(free.stream(), households.stream()).toList(),
              trial.screen(),
              book.waivers().of(first.job().state()));
      return new Sightings(site, findings, free);
    }

    void add(Site site, List<Proof.Hit> hits) {
      Sightings seen = sightings(site, hits);
      if (seen.rows() == 0) {
        return;
      }
      String name = trial.screen().of(site.name());
      Optional<String> barred = barred(trial, site);
      if (barred.isPresent()) {
        left.add(new Adoption.Left(name, columns(seen), barred.get()));
        return;
      }
      SiteAdoption tried = new SiteAdoption(files, trial, seen, after -> sightings(site, after));
      tried.run(site.kind() == Site.Kind.TABLE ? inTable(site) : CopyProposals::ofFolder);
      files = tried.files();
      trial = tried.trial();
      if (!tried.how().isEmpty()) {
        List<String> how = tried.how().stream().map(trial.screen()::of).toList();
        declared.merge(
            site.place(), new Adoption.Declared(name, columns(seen), how), Adoption.Declared::and);
      }
      if (tried.seen().rows() > 0) {
        String why = tried.obstacle();
        left.add(
            new Adoption.Left(
                name, columns(tried.seen()), trial.screen().of(why) + " " + OTHERWISE));
      }
    }

    private List<String> columns(Sightings seen) {
      return seen.spots().stream()
          .map(spot -> trial.screen().of(spot.column()))
          .distinct()
          .toList();
    }

    Adoption result() {
      Rehearsal rehearsal = new Rehearsal(first, trial);
      Map<String, Long> rows = new TreeMap<>();
      rehearsal
          .losses(Set.of())
          .forEach((table, lost) -> rows.put(trial.screen().of(table), lost.changed()));
      return new Adoption(
          files.changes(),
          List.copyOf(declared.values()),
          left,
          rows,
          reopened(first.job(), rehearsal),
          trial.deployment().digest());
    }
  }

  private void requireOpen(RequestState request) {
    if (!deployment.settings().erasure().deepSearch()) {
      throw new Refusal("erasure.deep_search is off, so there are no findings. Turn it on.");
    }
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

  /** Files of records are declared together, as their folder. */
  private static Site whole(Deployment deployment, Site site) {
    if (site.kind() != Site.Kind.RECORDS) {
      return site;
    }
    TableScope copy = site.scope();
    Place folder =
        copy == null
            ? deployment.settings().lake().resolve(site.name())
            : deployment.folder(copy.contract());
    boolean isInFolder = site.place().startsWith(folder) && !site.place().equals(folder);
    return new Site(site.name(), copy, folder, isInFolder ? Site.Kind.RECORDS : Site.Kind.TEXT);
  }

  /** Why nothing may be declared for a site, if that is so. */
  private Optional<String> barred(Trial trial, Site site) {
    TableScope scope = site.scope();
    if (scope != null && new HeldTables(trial.deployment(), book.holds()).covers(scope.name())) {
      return Optional.of("It is under a legal hold. Adopt it once the hold is released.");
    }
    if (site.kind() != Site.Kind.TABLE && site.kind() != Site.Kind.RECORDS) {
      return Optional.of(WayOn.ofFile(site));
    }
    String path = trial.spell(site.place());
    if (scope == null && !trial.screen().of(path).equals(path)) {
      return Optional.of(
          "Its name has the person in it, and a declaration would keep that. Remove it, or rename"
              + " it and adopt again.");
    }
    return Optional.empty();
  }

  private BiFunction<Trial, Sightings, List<Proposal>> inTable(Site site) {
    Snapshot table = Connectors.open(site.place()).require();
    Scanned scan = new Scanner(clock).table(table);
    return (trial, seen) -> {
      ColumnProposals columns = new ColumnProposals(trial, seen, table, scan);
      return Stream.of(
              columns.byKeys(),
              CopyProposals.ofJsonColumns(trial, seen, table),
              columns.asMentions(),
              columns.asWholes())
          .flatMap(List::stream)
          .toList();
    };
  }

  private List<String> reopened(Job job, Rehearsal rehearsal) {
    SubjectMatcher others =
        book.lifts()
            .applyTo(erased)
            .only(person -> !book.holds().covers(person) && !job.subjects().contains(person));
    return rehearsal.returning(others).stream()
        .flatMap(person -> book.lastErasure(person).stream())
        .map(RequestState::id)
        .distinct()
        .sorted()
        .toList();
  }
}
