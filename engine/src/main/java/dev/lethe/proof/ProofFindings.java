package dev.lethe.proof;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Ordering;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.ProofRecord;
import dev.lethe.ledger.Reason;
import dev.lethe.profile.Screen;
import dev.lethe.request.LedgerState;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Term;
import dev.lethe.targets.Job;
import dev.lethe.text.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What a proof means for one request: its record, the gaps that keep it open, and the notes on
 * them.
 */
public final class ProofFindings {
  private static final int MOST_NOTES = 50;

  /** An entry must fit into a Kafka record. The rest are counted, and listed as these go. */
  private static final int MOST_LISTED = 200;

  /** A column's first hit decides its way on, so current data comes first. */
  private static final Ordering<Proof.Hit> IN_ORDER =
      Ordering.from(Comparator.comparing((Proof.Hit hit) -> hit.site().kind()));

  /** What all the requests of one pass share. */
  private record Pass(Proof.Result result, Screen screen, ProofRecord.Stage stage, boolean isOn) {}

  private final List<ProofRecord.Finding> findings = new ArrayList<>();
  private final List<ProofRecord.Unreached> unreached = new ArrayList<>();
  private final Set<ProofRecord.Waiver> waived = new LinkedHashSet<>();
  private final List<String> notes = new ArrayList<>();
  private final Job job;
  private final Pass pass;
  private final List<ProofRecord.Waiver> waivers;
  private boolean isHeld;

  private ProofFindings(Job job, Pass pass, List<ProofRecord.Waiver> waivers) {
    this.job = job;
    this.pass = pass;
    this.waivers = waivers;
  }

  /** For each of the jobs that shared a search. */
  public static Map<Job, ProofFindings> of(
      Deployment deployment,
      LedgerState book,
      Collection<Job> jobs,
      Proof.Result result,
      ActiveHolds holds,
      ProofRecord.Stage stage) {
    Map<SubjectRef, List<Proof.Hit>> hits =
        result.hits().stream()
            .filter(hit -> !holds.covers(hit.sighting().subject()))
            .collect(groupingBy(hit -> hit.sighting().subject()));
    Pass pass =
        new Pass(
            result,
            screenOf(deployment, jobs),
            stage,
            deployment.settings().erasure().deepSearch());
    Map<Job, ProofFindings> all = new LinkedHashMap<>();
    for (Job job : jobs) {
      ProofFindings found = new ProofFindings(job, pass, book.waivers().of(job.state()));
      found.take(
          job.subjects().stream()
              .flatMap(subject -> hits.getOrDefault(subject, List.of()).stream())
              .toList(),
          holds);
      all.put(job, found);
    }
    return all;
  }

  /** The requests of one pass share the names of places, so each name is screened against all. */
  public static Screen screenOf(Deployment deployment, Collection<Job> jobs) {
    return new Screen(
        jobs.stream().map(Job::type).collect(toSet()),
        new IdentifierForms(deployment),
        Job.together(jobs));
  }

  /** Those of some people's hits that are findings: no namesake's, no household's, and no key. */
  public static List<Proof.Hit> standing(List<Proof.Hit> hits) {
    Set<List<Object>> shared =
        hits.stream()
            .filter(hit -> hit.sighting().meaning() == Sighting.Meaning.HOUSEHOLD)
            .map(ProofFindings::valueOf)
            .collect(toSet());
    return hits.stream()
        .filter(
            hit ->
                hit.sighting().meaning() == Sighting.Meaning.FINDING
                    || (hit.sighting().meaning() == Sighting.Meaning.UNLESS_SHARED
                        && !shared.contains(valueOf(hit))))
        .toList();
  }

  /** The same, less those that one of these waivers covers. */
  public static List<Proof.Hit> standing(
      List<Proof.Hit> hits, Screen screen, List<ProofRecord.Waiver> waivers) {
    return standing(hits).stream()
        .filter(hit -> waiverOf(hit, screen::of, waivers).isEmpty())
        .toList();
  }

  /** Whether a hit is a job's finding in one of these columns, and has not been waived. */
  public static boolean standsInUndeclared(
      Job job, Proof.Hit hit, List<String> columns, Deployment deployment, LedgerState book) {
    Sighting seen = hit.sighting();
    return seen.meaning() == Sighting.Meaning.FINDING
        && job.subjects().contains(seen.subject())
        && columns.stream().anyMatch(column -> seen.column().startsWith(column))
        && waiverOf(hit, screenOf(deployment, List.of(job))::of, book.waivers().of(job.state()))
            .isEmpty();
  }

  // A waiver is given for a name as the evidence shows it, or for a path above that.
  private static Optional<ProofRecord.Waiver> waiverOf(
      Proof.Hit hit, UnaryOperator<String> screen, List<ProofRecord.Waiver> waivers) {
    String place = hit.site().name();
    String column = hit.sighting().column();
    boolean isFile = hit.site().kind() == Site.Kind.RECORDS || hit.site().kind() == Site.Kind.TEXT;
    return waivers.stream()
        .filter(
            waiver ->
                waiver.coversFinding(place, column)
                    || (isFile
                        && waiver.coversFinding(place + "/" + hit.site().place().name(), column))
                    || waiver.coversFinding(screen.apply(place), screen.apply(column)))
        .findFirst();
  }

  private static List<Object> valueOf(Proof.Hit hit) {
    return List.of(hit.sighting().subject(), hit.sighting().value());
  }

  private void take(List<Proof.Hit> hits, ActiveHolds holds) {
    List<Proof.Hit> standing = standing(hits);
    Map<String, List<Proof.Hit>> byColumn = new TreeMap<>();
    for (Proof.Hit hit : IN_ORDER.sortedCopy(standing)) {
      TableScope scope = hit.site().scope();
      if (scope != null && holds.covers(scope)) {
        isHeld = true;
      } else if (!isWaived(waiverOf(hit, this::screened, waivers))) {
        byColumn
            .computeIfAbsent(
                ProofRecord.nameOf(screened(hit.site().name()), screened(hit.sighting().column())),
                same -> new ArrayList<>())
            .add(hit);
      }
    }
    Map<String, List<Proof.Hit>> bySite =
        hits.stream().collect(groupingBy(hit -> hit.site().name()));
    byColumn
        .values()
        .forEach(column -> found(column, requireNonNull(bySite.get(column.get(0).site().name()))));
    new TreeMap<>(pass.result.unsearched()).forEach(this::unsearched);
    long namesakes = rows(hits, Sighting.Meaning.NAME_ALONE);
    long households =
        rows(hits, Sighting.Meaning.HOUSEHOLD)
            + rows(hits, Sighting.Meaning.UNLESS_SHARED)
            - rows(standing, Sighting.Meaning.UNLESS_SHARED);
    if (namesakes > 0) {
      notes.add(
          "The deep search saw the name in "
              + Words.count(namesakes, "more cell")
              + ", with nothing that tells the person from a namesake.");
    }
    if (households > 0) {
      notes.add(
          "The deep search saw an address or a number of theirs that is also somebody else's. It"
              + " stays in "
              + Words.count(households, "cell")
              + ".");
    }
  }

  private static long rows(List<Proof.Hit> hits, Sighting.Meaning meaning) {
    return hits.stream()
        .filter(hit -> hit.sighting().meaning() == meaning)
        .mapToLong(Proof.Hit::rows)
        .sum();
  }

  private String screened(String text) {
    return pass.screen.of(text);
  }

  private boolean isWaived(Optional<ProofRecord.Waiver> waiver) {
    waiver.ifPresent(waived::add);
    return waiver.isPresent();
  }

  private void found(List<Proof.Hit> hits, List<Proof.Hit> inSite) {
    String place = screened(hits.get(0).site().name());
    String column = screened(hits.get(0).sighting().column());
    String wayOn = WayOn.of(hits, inSite, job.type());
    Map<String, Long> rows = new TreeMap<>();
    hits.forEach(hit -> rows.merge(hit.sighting().kind(), hit.rows(), Long::sum));
    rows.forEach(
        (kind, count) -> findings.add(new ProofRecord.Finding(place, column, kind, count, wayOn)));
    notes.add(
        "The deep search found the person in "
            + ProofRecord.nameOf(place, column)
            + ": "
            + rows.entrySet().stream()
                .map(
                    kind ->
                        kind.getKey().replace('_', ' ')
                            + " in "
                            + Words.count(kind.getValue(), "row"))
                .collect(joining(", "))
            + ". "
            + screened(PlaceNames.where(Lists.transform(hits, Proof.Hit::site)))
            + wayOn
            + (job.isPlan() || pass.stage == ProofRecord.Stage.PURGE
                ? ""
                : " 'lethe adopt " + job.state().id() + "' shows the lines.")
            + " To leave it as it is, "
            + howToWaive(place, column));
  }

  /** A place that the request can no longer reach. Answers whether that keeps it open. */
  public boolean lost(String name, String why) {
    int before = unreached.size();
    unreached(name, why, "Lethe can no longer purge ");
    return unreached.size() > before;
  }

  private void unsearched(String name, String why) {
    unreached(name, why, "The deep search could not read ");
  }

  private void unreached(String name, String why, String opening) {
    String place = screened(name);
    if (!isWaived(
        waivers.stream()
            .filter(waiver -> waiver.coversUnreached(name) || waiver.coversUnreached(place))
            .findFirst())) {
      unreached.add(new ProofRecord.Unreached(place, screened(why)));
      notes.add(
          opening
              + place
              + ". "
              + screened(why)
              + " To go on without it, "
              + howToWaive(place, "*"));
    }
  }

  private String howToWaive(String place, String column) {
    return job.isPlan()
        ? "waive it once it has been found by an apply."
        : "run 'lethe waive %s --table %s%s --reason TEXT'."
            .formatted(
                quoted(job.state().id()),
                quoted(place),
                column.isEmpty() ? "" : " --column " + quoted(column));
  }

  /**
   * Whoever can write to the lake chooses a file's name, and an operator pastes it into a shell.
   */
  private static String quoted(String word) {
    return word.matches("[\\w./=:@-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }

  /** Whether the people were found in a table that a hold keeps as it is. */
  public boolean isHeld() {
    return isHeld;
  }

  /** Whether a finding, or a place that could not be read, keeps the request from going on. */
  public boolean blocks() {
    return !findings.isEmpty() || !unreached.isEmpty();
  }

  /** Why it blocks. */
  public Reason reason() {
    return findings.isEmpty() ? Reason.UNREADABLE : Reason.FOUND_UNDECLARED;
  }

  public ProofRecord record() {
    ProofRecord.Basis basis =
        !pass.isOn
            ? ProofRecord.Basis.OFF
            : job.hasIds() ? ProofRecord.Basis.PROFILE : ProofRecord.Basis.DIGESTS;
    return new ProofRecord(
        pass.stage,
        basis,
        pass.isOn ? sought() : List.of(),
        pass.isOn ? read() : null,
        findings.stream().limit(MOST_LISTED).toList(),
        unreached.stream().limit(MOST_LISTED).toList(),
        Math.max(0L, findings.size() - MOST_LISTED) + Math.max(0L, unreached.size() - MOST_LISTED),
        List.copyOf(waived));
  }

  private ProofRecord.Read read() {
    Proof.Coverage coverage = pass.result.coverage();
    return new ProofRecord.Read(
        coverage.places(),
        coverage.files(),
        coverage.bytes(),
        coverage.passedOver().values().stream().mapToLong(Number::longValue).sum(),
        coverage.passedOver().keySet().stream()
            .sorted()
            .limit(MOST_NOTES)
            .map(this::screened)
            .distinct()
            .toList());
  }

  private List<String> sought() {
    Set<String> kinds = new TreeSet<>(job.hasIds() ? Set.of() : Set.of("id"));
    job.profiles().recipe().facts().forEach(fact -> kinds.add(Words.of(fact.kind())));
    Set<String> known =
        job.termsBySubject().values().stream()
            .flatMap(List::stream)
            .map(Term::kind)
            .collect(toSet());
    for (SubjectType.Link link : job.type().links()) {
      if (!link.keep() && (!job.hasIds() || known.contains(link.name()))) {
        kinds.add(link.match() == SubjectType.Match.EXACT ? link.name() : Words.of(link.match()));
      }
    }
    return List.copyOf(kinds);
  }

  public List<Outcome.Gap> gaps() {
    return Stream.concat(
            record().gaps().stream(),
            pass.result.withoutContract().stream()
                .map(table -> new Outcome.Gap("only_searched", screened(table))))
        .toList();
  }

  public List<String> notes() {
    return notes.size() <= MOST_NOTES
        ? List.copyOf(notes)
        : Stream.concat(
                notes.stream().limit(MOST_NOTES),
                Stream.of(
                    "The deep search has "
                        + (notes.size() - MOST_NOTES)
                        + " more notes. 'lethe status --json' lists further findings under"
                        + " 'proofs'."))
            .toList();
  }
}
