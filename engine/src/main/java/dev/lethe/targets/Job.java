package dev.lethe.targets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import dev.lethe.digest.Hmac;
import dev.lethe.id.IdText;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Status;
import dev.lethe.link.IdColumns;
import dev.lethe.link.KnownPeople;
import dev.lethe.profile.SealedProfiles;
import dev.lethe.request.RequestState;
import dev.lethe.request.SealedIds;
import dev.lethe.search.CoverageCheck;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.Fact;
import dev.lethe.subject.HashOnly;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.Identifiers;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.Profiles;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.SubjectRefs;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Term;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request that is being worked on, and what its people are known by. */
public final class Job implements SubjectMatcher {
  /** A chosen stand-in is sealed as a link of this name, which no link can have. */
  private static final String STAND_IN = "";

  private final RequestState state;
  private final SubjectType type;

  private final Set<SubjectRef> subjects;
  private final KnownPeople known;
  private final Map<String, String> failedLinks = new HashMap<>();

  private final List<Fact> ids = new ArrayList<>();
  private final Hmac standIns;
  private final Map<SubjectRef, String> chosenStandIns = new HashMap<>();
  private final Set<String> rewrittenNow = ConcurrentHashMap.newKeySet();
  private final @Nullable SubjectMatcher digests;
  private CoverageCheck.@Nullable Knowledge knownByDigests;
  private SealedIds.@Nullable Contents sealed;
  private SealedProfiles.@Nullable Contents saved;
  private final Map<String, String> unprofiled = new ConcurrentHashMap<>();
  private @Nullable Status waiting;
  private Set<String> ambiguousIn = Set.of();
  private Set<SubjectRef> unmatched = Set.of();

  private Job(
      RequestState state,
      SubjectType type,
      IdentifierForms terms,
      String seed,
      @Nullable SubjectMatcher digests) {
    this.state = state;
    this.type = type;
    this.known = new KnownPeople(type, terms);
    this.subjects = Set.copyOf(state.request().subjects());
    this.standIns = new Hmac(seed.getBytes(UTF_8));
    this.digests = digests;
  }

  public static Job ofIds(
      Deployment deployment,
      IdentifierForms terms,
      RequestState state,
      SealedIds.Contents sealed,
      SealedProfiles.@Nullable Contents profile,
      IdColumns columns) {
    Job job =
        new Job(
            state,
            deployment.settings().subject(state.request().subjectType()),
            terms,
            sealed.seed(),
            null);
    job.sealed = sealed;
    job.saved = profile;
    job.known.addFacts(profile == null ? Set.of() : profile.facts());
    for (String id : sealed.ids()) {
      SubjectRefs.all(deployment.keys(), job.type.name(), id).stream()
          .filter(job.subjects::contains)
          .forEach(
              subject -> {
                job.known.addId(subject, columns.forms(id));
                job.ids.add(Fact.id(job.type.name(), subject, id));
              });
    }
    job.ambiguousIn = columns.ambiguousIn(sealed.ids());
    job.learn(sealed.links().stream().filter(link -> !link.name().equals(STAND_IN)).toList());
    sealed.links().stream()
        .filter(link -> link.name().equals(STAND_IN))
        .forEach(link -> job.chosenStandIns.put(link.subject(), link.value()));
    return job;
  }

  /** For a request whose ids are gone: its people are known by their suppressions alone. */
  public static Job ofDigests(
      Deployment deployment, IdentifierForms terms, RequestState state, ErasedPeople erased) {
    Job job =
        new Job(
            state,
            deployment.settings().subject(state.request().subjectType()),
            terms,
            Hmac.randomHex(),
            erased.suppressed());
    job.knownByDigests = erased.knownByDigests(job.type, job.subjects);
    return job;
  }

  /** The people of several jobs, at the cost of one look-up. */
  public static SubjectMatcher together(Collection<Job> jobs) {
    Set<SubjectRef> byDigest =
        jobs.stream()
            .filter(job -> !job.hasIds())
            .flatMap(job -> job.subjects.stream())
            .collect(toSet());
    Optional<SubjectMatcher> digests =
        jobs.stream().flatMap(job -> Stream.ofNullable(job.digests)).findFirst();
    SubjectMatcher byTerms = KnownPeople.together(jobs.stream().map(job -> job.known).toList());
    return digests.map(index -> byTerms.and(index.only(byDigest::contains))).orElse(byTerms);
  }

  public static List<Job> inScopeOf(Target target, List<Job> jobs) {
    return jobs.stream().filter(job -> target.scope().isInScopeOf(job.type)).toList();
  }

  @Override
  public List<SubjectRef> owners(Term term, @Nullable Instant rowTime) {
    return digests == null
        ? known.owners().getOrDefault(term, List.of())
        : digests.owners(term, rowTime).stream().filter(subjects::contains).toList();
  }

  /** Takes those of the links that are its people's, and answers the ones that are new. */
  public Set<SealedIds.Link> learn(Collection<SealedIds.Link> found) {
    Set<SealedIds.Link> fresh = new HashSet<>();
    for (SealedIds.Link value : found) {
      if (subjects.contains(value.subject()) && known.addLink(value)) {
        fresh.add(value);
      }
    }
    return fresh;
  }

  @Override
  public Profiles profiles() {
    return known.profiles();
  }

  /** Takes those of the facts that are its people's. Their ids count among them. */
  public void learnFacts(Map<SubjectRef, List<Fact>> found) {
    known.addFacts(ids);
    subjects.forEach(subject -> known.addFacts(found.getOrDefault(subject, List.of())));
  }

  public void failedToProfile(TableScope table, String why) {
    unprofiled.put(table.name(), why);
  }

  /**
   * Why what a table says of the people was not read, if so: erasing it would lose that for good.
   */
  public Optional<String> unprofiledFrom(TableScope table) {
    return Optional.ofNullable(unprofiled.get(table.name()));
  }

  /** All that is known of its people, if that is more than its sealed profile has. */
  public Optional<SealedProfiles.Contents> unsealedProfile() {
    if (sealed == null || known.facts().isEmpty() || state.request().dryRun()) {
      return Optional.empty();
    }
    Set<SealedIds.Link> links = new HashSet<>(known.links());
    chosenStandIns.forEach(
        (subject, bits) -> links.add(new SealedIds.Link(subject, STAND_IN, bits)));
    SealedProfiles.Contents now =
        new SealedProfiles.Contents(sealed.with(links), Set.copyOf(known.facts()));
    Optional<SealedProfiles.Contents> news = Optional.of(now).filter(any -> !now.equals(saved));
    saved = now;
    return news;
  }

  public void failedToLearn(Map<String, String> whyByLink) {
    failedLinks.putAll(whyByLink);
  }

  /** Why this table's links were not learnt, if so: erasing it would lose them for good. */
  public Optional<String> unlearntFrom(Deployment deployment, TableScope table) {
    return type.links().stream()
        .filter(link -> deployment.isSource(table, link))
        .flatMap(link -> Stream.ofNullable(failedLinks.get(link.name())))
        .findFirst();
  }

  /** Whether the table is reached only by links, and one of the people has none of those. */
  public boolean lacksLinksFor(TableScope table) {
    List<KeyColumn> columns = table.keyColumns(type);
    if (!table.hasRowsOf(type) || columns.stream().anyMatch(KeyColumn::isId)) {
      return false;
    }
    if (!hasIds()) {
      return state.table(table.name()).isEmpty()
          || state.outcome().notCovered().contains(linkUnknown(table));
    }
    Set<String> names = columns.stream().map(KeyColumn::kind).collect(toSet());
    return !known.links().stream()
        .filter(link -> names.contains(link.name()))
        .map(SealedIds.Link::subject)
        .collect(toSet())
        .containsAll(subjects);
  }

  /** Whether an id such as 007 could only be there as a number, which may be someone else's. */
  public boolean isAmbiguousIn(TableScope table) {
    return hasIds()
        ? ambiguousIn.contains(table.name())
        : state.outcome().notCovered().contains(idForm(table));
  }

  /** The tables in which this job's people may have been missed. */
  public Stream<Outcome.Gap> gaps(Deployment deployment) {
    List<TableScope> tables =
        deployment.tablesAndFolders().stream().filter(table -> table.isInScopeOf(type)).toList();
    return Stream.concat(
        tables.stream().filter(this::lacksLinksFor).map(Job::linkUnknown),
        tables.stream().filter(this::isAmbiguousIn).map(Job::idForm));
  }

  private static Outcome.Gap linkUnknown(TableScope table) {
    return new Outcome.Gap("link_unknown", table.name());
  }

  private static Outcome.Gap idForm(TableScope table) {
    return new Outcome.Gap("id_form", table.name());
  }

  /** Takes note of everyone whom this pass has found. An earlier one may have erased the others. */
  public void found(Set<SubjectRef> people) {
    Collection<SubjectRef> before =
        state
            .suppressed()
            .<Collection<SubjectRef>>map(
                earlier -> requireNonNullElse(earlier.unmatched(), List.of()))
            .orElse(subjects);
    unmatched = before.stream().filter(subject -> !people.contains(subject)).collect(toSet());
  }

  public List<SubjectRef> unmatched() {
    return state.request().subjects().stream().filter(unmatched::contains).toList();
  }

  public CoverageCheck.Knowledge knowledge() {
    if (knownByDigests != null) {
      return knownByDigests;
    }
    Set<String> hashed =
        known.links().stream()
            .filter(link -> IdentifierForms.isHash(link.value()))
            .map(SealedIds.Link::name)
            .collect(toSet());
    return new CoverageCheck.Knowledge(
        type, state.request().idsLookHashed(), false, false, hashed, failedLinks);
  }

  public Map<SubjectRef, List<Term>> termsBySubject() {
    Map<SubjectRef, List<Term>> bySubject =
        new TreeMap<>(Comparator.comparingLong(SubjectRef::bits));
    known
        .owners()
        .forEach(
            (term, people) ->
                people.forEach(
                    person ->
                        bySubject.computeIfAbsent(person, key -> new ArrayList<>()).add(term)));
    return bySubject;
  }

  /** Whether anything is known of its people that a search of text could find. */
  public boolean hasDistinctiveTerms() {
    return !hasIds()
        || known.facts().stream().anyMatch(Fact::isTelling)
        || known.links().stream()
            .anyMatch(
                link ->
                    type.link(link.name())
                        .filter(found -> found.match() != SubjectType.Match.EXACT)
                        .isPresent())
        || known.owners().keySet().stream()
            .filter(term -> !term.equals(HashOnly.MARK))
            .anyMatch(
                term ->
                    !IdentifierForms.isHash(term.text())
                        && (Identifiers.isDistinctive(term.text()) || IdText.isEmail(term.text())));
  }

  public String standIn(SubjectRef subject) {
    String chosen = chosenStandIns.get(subject);
    return chosen == null ? standIns.hex(subject.hex()) : chosen;
  }

  /** Replaces the stand-ins that are somebody's id, and answers what must be sealed for a retry. */
  public Set<SealedIds.Link> chooseStandIns(FreeNumbers numbers) {
    Set<SealedIds.Link> replaced = new HashSet<>();
    for (SubjectRef subject : subjects) {
      String free = numbers.take(type, standIn(subject));
      if (!free.equals(standIn(subject))) {
        chosenStandIns.put(subject, free);
        replaced.add(new SealedIds.Link(subject, STAND_IN, free));
      }
    }
    return replaced;
  }

  public void noteRewriteOf(TableScope table) {
    rewrittenNow.add(table.name());
  }

  /**
   * Whether a value of its people that looks like a stand-in must still be taken for a real one.
   * That ends when the request has rewritten the table, and begins again for rows that a hold kept.
   */
  boolean doubtsStandIns(TableScope table, boolean isHeldNow) {
    long before =
        state
            .table(table.name())
            .filter(last -> last.status() == Status.HELD && !isHeldNow)
            .map(Outcome::rowsChanged)
            .orElse(0L);
    return hasIds()
        && !rewrittenNow.contains(table.name())
        && state.rewritten(table.name()).rows() == before;
  }

  public RequestState state() {
    return state;
  }

  public SubjectType type() {
    return type;
  }

  public Set<SubjectRef> subjects() {
    return subjects;
  }

  /** Those of its people whom it named by a link that led to no id. */
  public Set<SubjectRef> guests() {
    return hasIds()
        ? Sets.difference(subjects, ids.stream().map(Fact::subject).collect(toSet()))
        : Set.of();
  }

  public boolean hasIds() {
    return digests == null;
  }

  /** Whether it is only counted: it is a plan, or an apply that must still wait. */
  public boolean isPlan() {
    return state.request().dryRun() || waiting != null;
  }

  public Optional<Status> waiting() {
    return Optional.ofNullable(waiting);
  }

  public void waitAs(Status status) {
    waiting = status;
  }
}
