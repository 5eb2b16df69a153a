package dev.lethe.purge;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.folder.CopyFolder;
import dev.lethe.link.IdColumns;
import dev.lethe.profile.SealedProfiles;
import dev.lethe.request.LedgerState;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.RequestState;
import dev.lethe.settings.Place;
import dev.lethe.settings.SubjectType;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Clones;
import dev.lethe.table.Compute;
import dev.lethe.table.Connectors;
import dev.lethe.table.LogRepair;
import dev.lethe.table.OldData;
import dev.lethe.table.PurgeMarks;
import dev.lethe.table.PurgePlan;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Table;
import dev.lethe.table.TableWriter;
import dev.lethe.targets.Blocked;
import dev.lethe.targets.Job;
import dev.lethe.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the plans that a purge would make, for one table after another, and carries none out. */
final class TablePreview {
  private final Deployment deployment;
  private final LedgerState book;
  private final Instant now;
  private final Clones clones;
  private final Supplier<Optional<SubjectMatcher>> erased = Suppliers.memoize(this::erased);

  TablePreview(Deployment deployment, LedgerState book, Instant now) {
    this.deployment = deployment;
    this.book = book;
    this.now = now;
    this.clones = Connectors.clones(deployment);
  }

  /**
   * Either version is negative if no such purge is owed.
   *
   * @param expired the version of a deletion by retention, or of a remasking
   * @param verified that of the newest erasure
   */
  PurgePreview.Table of(String name, long expired, long verified) {
    try {
      Optional<TableScope> folder = deployment.findFolder(name);
      return folder.isPresent()
          ? folder(name, CopyFolder.of(deployment, folder.get()))
          : table(deployment.table(name), expired, verified);
    } catch (RuntimeException failure) {
      return PurgePreview.Table.stopped(
          name, Math.max(expired, verified), Faults.describe(failure));
    }
  }

  /**
   * A preview has no broker and so no suppressions. Empty if a profile is missing or closed to it.
   */
  private Optional<SubjectMatcher> erased() {
    List<Job> jobs = new ArrayList<>();
    try {
      SealedProfiles sealed = new SealedProfiles(deployment);
      IdentifierForms terms = new IdentifierForms(deployment);
      for (RequestState state : Lifecycle.Work.PURGE.owedIn(book)) {
        SealedProfiles.Contents profile = sealed.open(state.request()).orElse(null);
        if (profile == null) {
          return Optional.empty();
        }
        SubjectType type = deployment.settings().subject(state.request().subjectType());
        jobs.add(
            Job.ofIds(
                deployment, terms, state, profile.ids(), profile, new IdColumns(deployment, type)));
      }
    } catch (Refusal closed) {
      return Optional.empty();
    }
    return Optional.of(Job.together(jobs));
  }

  private PurgePreview.Table table(TableScope scope, long expired, long verified) {
    Table table = Connectors.open(deployment, scope);
    TableWriter writer = table.writer(Compute.NONE);
    OldData oldData = writer.oldData(scope);
    boolean searches = verified >= 0 && erased.get().isPresent();
    SubjectMatcher known = searches ? erased.get().orElseThrow() : SubjectMatcher.NOBODY;
    PurgedPeople people =
        new PurgedPeople(deployment, book, scope, searches ? verified : -1, known);
    OldFileSearch search =
        new OldFileSearch(deployment, scope, oldData, people, table.require(), verified);
    // Without the people, it shows the most that could go.
    long byVersion = searches ? expired : Math.max(expired, verified);
    Function<OldRows.@Nullable Choice, OldData.Inventory> list =
        choice -> oldData.list(new OldRows(deployment, scope, oldData, book, known, null, choice));
    OldData.Inventory listed = list.apply(searches ? search : null);
    Snapshot last = table.require();
    Blocked.requireNoOtherReaders(last);
    PurgePlan plan =
        listed.plan(oldData.versions(searches ? last.version() : byVersion, last), last);
    Set<Store.Item> going = new HashSet<>(plan.going());
    long whole = searches ? Math.max(verified, listed.firstVersionWithout(plan)) : byVersion;
    if (searches && byVersion >= 0) {
      going.addAll(list.apply(null).plan(oldData.versions(byVersion, last), last).going());
      whole = Math.max(whole, byVersion);
    }
    if (going.addAll(
        oldData.hidingFiles(last).stream()
            .filter(file -> byVersion >= 0 || search.goes(last, file))
            .toList())) {
      // After the fence and the rewrite of those files.
      whole = last.version() + 2;
    }
    Set<Place> places = going.stream().map(Store.Item::place).collect(toSet());
    boolean had =
        byVersion >= 0
            || !going.isEmpty()
            || people.wereInTable()
            || PurgeMarks.keptFrom(last) >= verified;
    LogRepair log = writer.log(scope);
    return new PurgePreview.Table(
        scope.name(),
        going.isEmpty() ? 0 : whole,
        going.size(),
        going.stream().mapToLong(Store.Item::bytes).sum(),
        listed.otherFiles(),
        problem(plan, places, verified >= 0 && !searches),
        Stream.concat(plan.blocking().stream(), plan.searched().stream())
            .limit(100)
            .map(file -> listed.folder().wayTo(file.place()))
            .toList(),
        new LogPlan(deployment, book, scope, log, people)
            .cleaning(had, whole, now, Set.of(), places)
            .flatMap(log::inspect)
            .map(this::fate)
            .orElse(PurgePreview.Log.UNCHANGED));
  }

  private @Nullable String problem(PurgePlan plan, Set<Place> going, boolean isUpperBound) {
    Optional<String> cloned = clones.against(List.copyOf(going)).map(Clones.Obstacle::note);
    if (cloned.isPresent()) {
      return cloned.get();
    }
    if (!plan.blocking().isEmpty()) {
      return "Lethe cannot tell what "
          + Words.count(plan.blocking().size(), "file")
          + " in its folder may hold.";
    }
    return isUpperBound && !going.isEmpty()
        ? "At most these files go: this preview has no profile to search by."
        : null;
  }

  private PurgePreview.Log fate(LogRepair.Remains remains) {
    if (!deployment.settings().purge().repairLog()) {
      return PurgePreview.Log.AWAITED;
    }
    return remains.needsCut() ? PurgePreview.Log.CUT_LATER : PurgePreview.Log.CLEANED;
  }

  private static PurgePreview.Table folder(String name, CopyFolder folder) {
    List<Store.Item> old = folder.replacedFiles();
    return new PurgePreview.Table(
        name,
        0,
        old.size(),
        old.stream().mapToLong(Store.Item::bytes).sum(),
        0,
        folder.purgeObstacle().orElse(null),
        List.of(),
        PurgePreview.Log.UNCHANGED);
  }
}
