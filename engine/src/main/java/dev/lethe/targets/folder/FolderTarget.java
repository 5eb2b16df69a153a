package dev.lethe.targets.folder;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import dev.lethe.commit.FileCommits;
import dev.lethe.contract.ErasureStrategy;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.folder.CopyFolder;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.hold.HeldPeople;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.request.LedgerState;
import dev.lethe.request.RequestParser;
import dev.lethe.search.CoverageCheck;
import dev.lethe.search.ErasedWords;
import dev.lethe.search.Findings;
import dev.lethe.search.Match;
import dev.lethe.search.Obstacle;
import dev.lethe.store.FileNames;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.Identifiers;
import dev.lethe.subject.RawRecords;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.targets.Blocked;
import dev.lethe.targets.Job;
import dev.lethe.targets.PeopleReturned;
import dev.lethe.targets.Search;
import dev.lethe.targets.Tally;
import dev.lethe.targets.Target;
import dev.lethe.targets.TargetKind;
import dev.lethe.text.Progress;
import dev.lethe.text.Words;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** One folder of files, opened for one query. */
final class FolderTarget implements Target {
  private final Deployment deployment;
  private final TableScope scope;
  private final TargetKind.Query query;
  private final LedgerState book;
  private final FileCommits commits;
  private final Set<List<Object>> clean;
  private final RawRecords raw;
  private final Map<Store.Item, FileFindings> byFile = new ConcurrentHashMap<>();
  private final Supplier<Search> first = Suppliers.memoize(this::firstSearch);

  FolderTarget(
      Deployment deployment,
      TableScope scope,
      TargetKind.Query query,
      LedgerState book,
      FileCommits commits,
      Set<List<Object>> clean) {
    this.deployment = deployment;
    this.scope = scope;
    this.query = query;
    this.book = book;
    this.commits = commits;
    this.clean = clean;
    this.raw = new RawRecords(scope, new IdentifierForms(deployment));
  }

  @Override
  public String name() {
    return scope.name();
  }

  @Override
  public TableScope scope() {
    return scope;
  }

  @Override
  public Search search() {
    return first.get();
  }

  private Search firstSearch() {
    try {
      return query.types().stream().anyMatch(scope::isInScopeOf) && folder().exists()
          ? search(folder().files())
          : new Search.Missing(
              "There is no such folder. Create it, or mend 'copies' in the settings.");
    } catch (RuntimeException failure) {
      return new Search.Unreadable(Obstacle.unreadable(failure));
    }
  }

  private CopyFolder folder() {
    return CopyFolder.of(deployment, scope);
  }

  private FolderFindings search(List<Store.Item> files) {
    CopyFolder folder = folder();
    Progress progress =
        new Progress(
            "Searching " + name(),
            files.size(),
            "file",
            LoggerFactory.getLogger(FolderTarget.class)::info);
    files.parallelStream()
        .filter(file -> !byFile.containsKey(file))
        .forEach(
            file -> {
              FileFindings found =
                  new FileFindings(file, raw, query.people(), query.byAge(), key -> null);
              folder.read(file, found.reading);
              byFile.put(file, found);
              progress.step();
            });
    return new FolderFindings(
        deployment, raw, files.stream().map(byFile::get).toList(), this::shownName);
  }

  private String shownName(Store.Item file) {
    String name = folder().nameOf(file);
    ErasedWords words = new ErasedWords(deployment, query.people(), scope.keyColumns());
    boolean isSomeones =
        name.contains("@")
            || words.occurIn(name)
            || words.occurIn(name.replaceAll("[._+-]", " "))
            || !new Identifiers(scope.subjectTypes(), new IdentifierForms(deployment))
                .cut(name, Instant.MIN, query.people(), any -> {})
                .equals(name)
            || !RequestParser.isPrintable(name);
    String shown = FileNames.shown(name, words::isSomeones);
    String known =
        " of "
            + Words.count(file.bytes(), "byte")
            + " from "
            + file.written().truncatedTo(ChronoUnit.SECONDS);
    if (isSomeones) {
      return "The file" + known + ", whose name may be someone's";
    }
    return shown.equals(name) ? name : "The file " + shown + known;
  }

  @Override
  public Erasure erasure(List<Job> jobs, ActiveHolds holds) {
    return new Erasure() {
      private FolderFindings found = (FolderFindings) search();

      @Override
      public void fence() {
        // Nothing can stop a program that drops files. Rechecks find what comes later.
      }

      @Override
      public void erase(BiConsumer<Job, Obstacle> refused) {
        for (FileFindings file : found.files()) {
          Map<Job, Tally> tallies =
              file.matches().isEmpty() ? Map.of() : Tally.of(raw, file.matches(), jobs, holds);
          List<Job> owed =
              jobs.stream()
                  .filter(job -> tallies.getOrDefault(job, Tally.NONE).changeable() > 0)
                  .toList();
          try {
            // Erasing the key would hide the values that stay under other names, and the obstacle
            // with them.
            if (file.reading.mismatch().isPresent()) {
              owed.forEach(
                  job ->
                      refused.accept(
                          job,
                          new Obstacle(
                              Reason.CONTRACT_MISMATCH,
                              shownName(file.file)
                                  + ": "
                                  + file.reading.mismatch().orElseThrow())));
            } else if (!owed.isEmpty()) {
              rewrite(file.file, owed, holds);
            }
          } catch (Refusal | UncheckedIOException failure) {
            owed.forEach(
                job ->
                    refused.accept(
                        job,
                        new Obstacle(
                            Reason.REWRITE_FAILED,
                            shownName(file.file) + ": " + Faults.describe(failure))));
          }
        }
      }

      @Override
      public void verify() {
        found = search(folder().files());
      }

      @Override
      public Search.Found finish() {
        return found;
      }
    };
  }

  private void rewrite(Store.Item file, List<Job> jobs, ActiveHolds holds) {
    SubjectMatcher people = Job.together(jobs);
    FileFindings pass =
        new FileFindings(file, raw, people, query.byAge(), key -> holds.allowed(raw, key, people));
    byFile.remove(file);
    commits.rewrite(
        scope,
        file,
        pass.reading,
        Hmac.randomHex(),
        () ->
            Tally.of(raw, pass.matches(), jobs, holds).entrySet().stream()
                .filter(tally -> tally.getValue().changeable() > 0)
                .map(
                    tally ->
                        new Event.Share(
                            tally.getKey().state().id(),
                            tally.getValue().changeable(),
                            tally.getValue().unfindable()))
                .toList(),
        () -> 0);
  }

  @Override
  public boolean fenceSink() {
    return false;
  }

  @Override
  public Optional<Rechecked> recheck(List<CoverageCheck.Knowledge> known) {
    if (!folder().exists()) {
      return Optional.empty();
    }
    Function<Store.Item, List<Object>> stamp =
        file -> List.of(file, book.erasures().count(), book.holds().changes());
    List<Store.Item> files = folder().files();
    clean.retainAll(files.stream().map(stamp).collect(toSet()));
    FolderFindings found =
        search(files.stream().filter(file -> !clean.contains(stamp.apply(file))).toList());
    found.files().stream()
        .filter(file -> file.obstacle().isEmpty() && unerased(file.matches()).isEmpty())
        .forEach(file -> clean.add(stamp.apply(file.file)));
    Map<SubjectRef, Long> returned = unerased(found.matches());
    return Optional.of(
        new Rechecked(
            new Event.Checked(
                name(),
                found.version(),
                "",
                returned.values().stream().mapToLong(Long::longValue).sum(),
                found.keyProblem(known).orElse(null)),
            returned));
  }

  private Map<SubjectRef, Long> unerased(List<Match> matches) {
    return scope.contract().erasure() == ErasureStrategy.NOT_APPLICABLE
        ? Map.of()
        : Findings.unerased(raw, matches, query.people());
  }

  @Override
  public OldData oldData() {
    return new OldData() {
      @Override
      public long removeFiles(long verified) {
        folder().oldFiles().carryOver();
        Map<SubjectRef, Long> returned = unerased(search(folder().files()).matches());
        if (!returned.isEmpty()) {
          throw new PeopleReturned(returned);
        }
        requireNoHeldRecord();
        commits.removeOldFiles(scope);
        return verified;
      }

      @Override
      public Optional<String> remains(long kept, Instant appliedAt) {
        return folder().oldVersions(appliedAt);
      }

      @Override
      public void sweep(long kept) {
        // A file that comes later is a live one, which a recheck searches.
      }
    };
  }

  /** Someone may have been put under a hold since the erasure, as a subject of another type. */
  private void requireNoHeldRecord() {
    List<Event.HoldPlaced> holds = HeldPeople.onSubjects(book.holds().active());
    SubjectMatcher held = new HeldPeople(deployment.keys(), holds);
    if (!holds.isEmpty()
        && !unerased(
                search(folder().replacedFiles()).matches().stream()
                    .filter(match -> raw.names(match.key(), held))
                    .toList())
            .isEmpty()) {
      throw new Blocked(Reason.LEGAL_HOLD, ActiveHolds.KEEPS_HELD_ROWS);
    }
  }

  @Override
  public List<Outcome.Gap> notCovered() {
    return search() instanceof Search.Found found && found.undeclared().isPresent()
        ? List.of(new Outcome.Gap("undeclared_columns", name()))
        : List.of();
  }
}
