package dev.lethe.proof;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.folder.CopyFolder;
import dev.lethe.folder.FileContents;
import dev.lethe.settings.Place;
import dev.lethe.store.Listing;
import dev.lethe.store.Store;
import dev.lethe.store.StreamCheckpoints;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.Profiles;
import dev.lethe.subject.RawRecords;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Term;
import dev.lethe.table.Cluster;
import dev.lethe.table.Connectors;
import dev.lethe.table.Discovery;
import dev.lethe.table.TableFolders;
import dev.lethe.text.Progress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One pass over the lake. Files are searched in batches, on all cores, as the walks find them. */
final class ProofPass {
  private static final int BATCH = 20_000;

  /** What a pass reads beside current data. */
  enum Reach {
    CURRENT,
    /** The old files and logs that no purge will clean. */
    FORETELLING,
    /** All old files and logs, and nothing counts as gone before it is. */
    EVERYTHING
  }

  final Sought sought;
  final FileContents contents;
  private final Deployment deployment;
  private final Cluster cluster;
  private final Reach reach;
  private final Map<HashCode, Piece.Answer> known;
  private final ProofTotals totals = new ProofTotals();
  private final List<Piece> batch = new ArrayList<>();

  /** {@code known} has the answers of earlier passes for the same people, and gets this one's. */
  ProofPass(
      Deployment deployment,
      Cluster cluster,
      Sought sought,
      Reach reach,
      Map<HashCode, Piece.Answer> known) {
    this.deployment = deployment;
    this.cluster = cluster;
    this.sought = sought;
    this.reach = reach;
    this.known = known;
    this.contents = FileContents.of(deployment.settings());
  }

  Proof.Result overAll() {
    Map<Place, Site> sites = tables();
    List<TablePieces> tables = searchLive(sites.values());
    Set<Place> apart = new HashSet<>(sites.keySet());
    // A folder in which no table has been committed has only loose files.
    apart.removeIf(folder -> totals.isAbsent(requireNonNull(sites.get(folder))));
    Map<Place, List<TableScope>> copies =
        deployment.folders().stream().collect(groupingBy(this::realFolder));
    copies.values().forEach(this::addCopy);
    apart.addAll(copies.keySet());

    FolderWalk walk = new FolderWalk(deployment.settings(), apart);
    tables.parallelStream()
        .forEach(table -> guarded(table.site().name(), () -> table.others(walk, this::add)));
    if (!apart.contains(Listing.real(deployment.settings().lake()))) {
      guarded(".", () -> addLoose(walk));
    }
    return result();
  }

  Proof.Result over(TableScope scope) {
    if (deployment.findFolder(scope.name()).isPresent()) {
      addCopy(List.of(scope));
    } else {
      searchLive(List.of(new Site(scope.name(), scope, deployment.folder(scope.contract()))));
    }
    return result();
  }

  private Map<Place, Site> tables() {
    Map<Place, Site> byFolder = new LinkedHashMap<>();
    for (TableScope scope : deployment.tables()) {
      deployment
          .findPlace(scope)
          .ifPresent(
              folder ->
                  byFolder.putIfAbsent(
                      Listing.real(folder), new Site(scope.name(), scope, folder)));
    }
    Discovery found = Connectors.discover(deployment);
    found
        .tables()
        .forEach(
            (folder, name) ->
                byFolder.putIfAbsent(Listing.real(folder), new Site(name, null, folder)));
    found.unlisted().forEach(totals::failed);
    return byFolder;
  }

  /** Answers the tables that could be opened. */
  private List<TablePieces> searchLive(Collection<Site> sites) {
    Queue<TablePieces> opened = new ConcurrentLinkedQueue<>();
    List.copyOf(sites).parallelStream()
        .forEach(site -> guarded(site.name(), () -> open(site).ifPresent(opened::add)));
    return List.copyOf(opened);
  }

  private Optional<TablePieces> open(Site site) {
    // Only the catalog can list such a table. Its storage may not be mounted here.
    boolean mustExist =
        site.scope() == null && !site.place().startsWith(deployment.settings().lake());
    Optional<TablePieces> table =
        Connectors.open(site.place())
            .currentForProof(mustExist)
            .map(snapshot -> new TablePieces(this, site, snapshot));
    if (table.isPresent()) {
      totals.add(site);
      table.get().live(cluster).forEach(this::add);
    }
    return table;
  }

  private Place realFolder(TableScope copy) {
    return Listing.real(deployment.folder(copy.contract()));
  }

  private void addCopy(List<TableScope> sharing) {
    TableScope scope = sharing.get(0);
    List<RawRecords> governing =
        sharing.stream().map(one -> new RawRecords(one, sought.terms)).toList();
    CopyFolder folder = CopyFolder.of(deployment, scope);
    BiConsumer<Store.Item, Site.Kind> addFile =
        (file, kind) -> {
          String way = folder.nameOf(file);
          Site site = new Site(scope.name(), scope, file.place(), kind);
          add(
              Piece.of(
                      site,
                      way,
                      file,
                      () ->
                          new CopySearch(sought, governing, Map.of(), asErased())
                              .in(contents, file, way))
                  .as(asErased() ? "erased" : "stored"));
        };
    guarded(
        scope.name(),
        () -> {
          folder.files().forEach(file -> addFile.accept(file, Site.Kind.TEXT));
          if (reach == Reach.EVERYTHING) {
            folder.replacedFiles().forEach(file -> addFile.accept(file, Site.Kind.OLD_FILE));
          }
        });
  }

  private void addLoose(FolderWalk walk) {
    Place lake = deployment.settings().lake();
    StreamCheckpoints checkpoints = new StreamCheckpoints(Listing.real(lake));
    walk.walk(
        lake,
        new FolderWalk.Visitor() {
          @Override
          public void meet(Store.Item item, String way) {
            add(loose(PlaceNames.ofSite(way), item, way, checkpoints));
          }

          @Override
          public void cannotList(String way) {
            ProofPass.this.cannotList(lake.resolve(way));
          }
        });
  }

  Piece loose(String name, Store.Item file, String way, StreamCheckpoints checkpoints) {
    return Piece.of(
        new Site(name, null, file.place(), Site.Kind.TEXT),
        way,
        file,
        () -> {
          ContentSearch search = new ContentSearch(sought, null);
          if (checkpoints.isHarmless(file, text -> sought.mayBeIn("", text))) {
            return Piece.Answer.NOTHING;
          }
          // Only its stream can decode a state, and nobody may remove one.
          return checkpoints.isState(file.place())
              ? search.inName("", file.bytes() > 0)
              : search.in(contents, file, way);
        });
  }

  void cannotList(Place folder) {
    totals.failed(
        TableFolders.nameOf(deployment.settings().lake(), folder) + "/",
        "The folder cannot be listed. Check its permissions, and that it is at most 64 levels"
            + " deep.");
  }

  boolean asErased() {
    return reach != Reach.EVERYTHING;
  }

  boolean readsHistoryOf(Site table) {
    return reach == Reach.EVERYTHING || (reach == Reach.FORETELLING && table.scope() == null);
  }

  /** Someone who has come back is spared where no time is known, but not in a file from before. */
  Sought soughtAt(Instant written) {
    return sought.people.listed().isPresent()
        ? sought
        : new Sought(sought.rules, sought.terms, new AsOf(sought.people, written));
  }

  private record AsOf(SubjectMatcher people, Instant written) implements SubjectMatcher {
    @Override
    public List<SubjectRef> owners(Term term, @Nullable Instant rowTime) {
      return people.owners(term, requireNonNullElse(rowTime, written));
    }

    @Override
    public boolean mayOwn(byte[] text, int start, int length) {
      return people.mayOwn(text, start, length);
    }

    @Override
    public Profiles profiles() {
      return people.profiles();
    }
  }

  boolean remembers(String identity) {
    return known.containsKey(keyOf(identity));
  }

  private static HashCode keyOf(String identity) {
    return Hashing.sha256().hashString(identity, UTF_8);
  }

  private void add(Piece piece) {
    List<Piece> full;
    synchronized (batch) {
      batch.add(piece);
      if (batch.size() < BATCH) {
        return;
      }
      full = List.copyOf(batch);
      batch.clear();
    }
    search(full);
  }

  private Proof.Result result() {
    search(batch);
    return totals.result();
  }

  private void search(List<Piece> pieces) {
    Progress progress =
        new Progress(
            "Deep search", pieces.size(), "file", LoggerFactory.getLogger(Proof.class)::info);
    pieces.parallelStream()
        .forEach(
            piece -> {
              search(piece);
              progress.step();
            });
  }

  private void search(Piece piece) {
    try {
      HashCode key = keyOf(piece.identity());
      Piece.Answer answer = requireNonNullElseGet(known.get(key), piece.search());
      if (answer.isLasting()) {
        known.put(key, answer);
      }
      totals.add(piece, answer);
    } catch (RuntimeException failure) {
      Interrupted.rethrow(failure);
      totals.failed(piece, Faults.describe(failure));
    }
  }

  private void guarded(String place, Runnable step) {
    try {
      step.run();
    } catch (RuntimeException failure) {
      Interrupted.rethrow(failure);
      totals.failed(place, Faults.describe(failure));
    }
  }
}
