package dev.lethe.targets.folder;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import dev.lethe.commit.FileCommits;
import dev.lethe.contract.ErasureStrategy;
import dev.lethe.digest.Hmac;
import dev.lethe.expiry.FolderRetentionScan;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.Refusal;
import dev.lethe.folder.CopyFolder;
import dev.lethe.hold.ActiveHolds;
import dev.lethe.hold.HeldPeople;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Retention;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.RequestParser;
import dev.lethe.request.RetentionState;
import dev.lethe.search.CoverageCheck;
import dev.lethe.search.ErasedWords;
import dev.lethe.search.Match;
import dev.lethe.search.Matches;
import dev.lethe.search.Obstacle;
import dev.lethe.settings.Place;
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
import dev.lethe.targets.ErasedPeople;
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
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** One folder of files, opened for one query. */
final class FolderTarget implements Target {
  private final Deployment deployment;
  private final TableScope scope;
  private final TargetKind.Query query;
  private final EraserTerm term;
  private final FileCommits commits;
  private final Set<List<Object>> clean;
  private final RawRecords raw;
  private final Map<Store.Item, FileFindings> byFile = new ConcurrentHashMap<>();
  private final Supplier<Search> first = Suppliers.memoize(this::firstSearch);

  FolderTarget(
      EraserTerm term,
      TableScope scope,
      TargetKind.Query query,
      FileCommits commits,
      Set<List<Object>> clean) {
    this.term = term;
    this.deployment = term.deployment();
    this.scope = scope;
    this.query = query;
    this.commits = commits;
    this.clean = clean;
    this.raw = new RawRecords(scope, new IdentifierForms(deployment));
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
          if (!file.matches().all().isEmpty()) {
            List<Job> owed = List.copyOf(Tally.shares(file.matches(), jobs, holds).keySet());
            eraseFrom(file, owed, holds)
                .ifPresent(why -> owed.forEach(job -> refused.accept(job, why)));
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

  /** Answers why the file stays as it is, if it must. */
  private Optional<Obstacle> eraseFrom(FileFindings found, List<Job> jobs, ActiveHolds holds) {
    Store.Item file = found.file;
    // Erasing the key would hide the values that stay under other names, and the obstacle too.
    if (jobs.isEmpty() || found.reading.mismatch().isPresent()) {
      return found
          .reading
          .mismatch()
          .map(why -> new Obstacle(Reason.CONTRACT_MISMATCH, shownName(file) + ": " + why));
    }
    SubjectMatcher people = Job.together(jobs);
    FileFindings pass =
        new FileFindings(file, raw, people, query.byAge(), key -> holds.allowed(raw, key, people));
    byFile.remove(file);
    try {
      commits.rewrite(
          scope,
          file,
          pass.reading,
          Hmac.randomHex(),
          () -> List.copyOf(Tally.shares(pass.matches(), jobs, holds).values()),
          () -> 0);
      return Optional.empty();
    } catch (Refusal | UncheckedIOException failure) {
      Interrupted.rethrow(failure);
      return Optional.of(
          new Obstacle(Reason.REWRITE_FAILED, shownName(file) + ": " + Faults.describe(failure)));
    }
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
        file -> List.of(file, term.book().erasures().count(), term.book().holds().changes());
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

  private Map<SubjectRef, Long> unerased(Matches matches) {
    return scope.contract().erasure() == ErasureStrategy.NOT_APPLICABLE
        ? Map.of()
        : matches.unerased(query.people());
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
      public Optional<String> remains(long kept, Instant appliedAt, Set<Place> telling) {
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
    List<Event.HoldPlaced> holds = HeldPeople.onSubjects(term.book().holds().active());
    if (holds.isEmpty()) {
      return;
    }
    SubjectMatcher held = new HeldPeople(deployment.keys(), holds);
    List<Match> ofHeld =
        search(folder().replacedFiles()).matches().all().stream()
            .filter(match -> raw.names(match.key(), held))
            .toList();
    if (!unerased(new Matches(raw, ofHeld)).isEmpty()) {
      throw new Blocked(Reason.LEGAL_HOLD, ActiveHolds.KEEPS_HELD_ROWS);
    }
  }

  @Override
  public Retention deleteExpired(Event.RetentionAsked asked) {
    FolderRetentionScan before = measure(asked.cutoff());
    for (Store.Item file : before.filesWithExpired()) {
      LongAdder deleted = new LongAdder();
      String id = RetentionState.rewriteId(asked.runId());
      commits.rewrite(scope, file, before.deleting(file, deleted), id, List::of, deleted::sum);
    }
    return measure(asked.cutoff()).evidence(asked.runId(), asked.window());
  }

  private FolderRetentionScan measure(Instant cutoff) {
    return new FolderRetentionScan(deployment, scope, cutoff, term.book().holds().active());
  }

  @Override
  public Retention purgeExpired(Retention run, Instant deletedAt) {
    if (new ErasedPeople(term).oldFilesKeepHeldSubject(name())) {
      return run.as(run.status(), false, run.version(), List.of(ActiveHolds.KEEPS_HELD_ROWS));
    }
    if (!run.filesPurged()) {
      folder().oldFiles().carryOver();
      commits.removeOldFiles(scope);
    }
    Optional<String> waits = folder().oldVersions(deletedAt);
    return run.as(
        waits.isEmpty() ? Retention.Result.PURGED : run.status(),
        true,
        run.version(),
        waits.stream().toList());
  }

  @Override
  public List<Outcome.Gap> notCovered() {
    return search() instanceof Search.Found found && !found.undeclared().isEmpty()
        ? List.of(new Outcome.Gap("undeclared_columns", name()))
        : List.of();
  }
}
