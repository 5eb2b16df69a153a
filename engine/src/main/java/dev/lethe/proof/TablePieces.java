package dev.lethe.proof;

import dev.lethe.digest.Hmac;
import dev.lethe.fault.Interrupted;
import dev.lethe.store.Listing;
import dev.lethe.store.Store;
import dev.lethe.store.StreamCheckpoints;
import dev.lethe.subject.HashOnly;
import dev.lethe.subject.RawRecords;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Term;
import dev.lethe.table.Cluster;
import dev.lethe.table.OldData;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import dev.lethe.table.TableStorage;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The searches of one table's files: the live ones, the old ones, its log, and strangers. */
final class TablePieces {
  /** A Parquet file has no more than its mark until its writer has a whole group of rows. */
  private static final int JUST_BEGUN = 4;

  private final ProofPass pass;
  private final Site site;
  private final Snapshot snapshot;
  private final TableStorage storage;
  private final Map<String, String> storedNames;
  private final @Nullable TableScope scope;
  private final boolean hasVariant;

  TablePieces(ProofPass pass, Site site, Snapshot snapshot) {
    this.pass = pass;
    this.site = site;
    this.snapshot = snapshot;
    this.storage = snapshot.storage();
    this.storedNames = storage.namesByStoredName();
    this.scope = site.scope();
    this.hasVariant = SplitSearch.hasVariant(snapshot.schema().root().type());
  }

  Site site() {
    return site;
  }

  List<Piece> live(Cluster cluster) {
    String prefix =
        site.name()
            + " "
            + Hmac.sha256(snapshot.schemaText())
            + " "
            + (scope != null && pass.asErased())
            + " ";
    List<Split> files = snapshot.splits();
    Sought sought = pass.sought;
    // People who are known by digests or hashes alone, or are in a copy, are found with a key,
    // which stays here. So does the reader of shredded variants.
    Map<Term, List<SubjectRef>> owners = sought.people.listed().orElse(null);
    Map<String, List<SplitSearch.Count>> done =
        owners == null
                || owners.containsKey(HashOnly.MARK)
                || hasVariant
                || (scope != null && scope.copyOf().isPresent())
            ? Map.of()
            : cluster.run(
                snapshot,
                files.stream().filter(file -> !pass.remembers(prefix + file.identity())).toList(),
                () ->
                    new ProofTask(
                        scope == null ? null : scope.recipe(),
                        sought.rules,
                        sought.terms.keyless(),
                        owners,
                        sought.profiles.recipe(),
                        pass.asErased()));
    SplitSearch search = new SplitSearch(snapshot, scope, sought, pass.asErased());
    return files.stream()
        .map(
            file ->
                new Piece(
                    site,
                    "",
                    prefix + file.identity(),
                    file.bytes(),
                    () -> inLive(search, file, done.get(file.identity()))))
        .toList();
  }

  private Piece.Answer inLive(
      SplitSearch search, Split file, @Nullable List<SplitSearch.Count> byCluster) {
    if (hasVariant && storage.isShredded(file.path())) {
      return new ShreddedSearch(pass.sought, snapshot, search, storedNames).in(pass.contents, file);
    }
    return Piece.Answer.of(byCluster == null ? search.in(file) : byCluster);
  }

  void others(FolderWalk walk, Consumer<Piece> out) {
    boolean withHistory = pass.readsHistoryOf(site);
    StreamCheckpoints checkpoints = new StreamCheckpoints(Listing.real(site.place()));
    walk.walk(
        site.place(),
        new FolderWalk.Visitor() {
          @Override
          public boolean enters(Store.Item folder) {
            return withHistory || storage.partOf(folder) != TableStorage.Part.LOG;
          }

          @Override
          public void meet(Store.Item item, String way) {
            TableStorage.Part part =
                checkpoints.contain(item.place())
                    ? TableStorage.Part.NOT_ITS_OWN
                    : storage.partOf(item);
            if (part == TableStorage.Part.NOT_ITS_OWN) {
              out.accept(
                  pass.loose(site.name() + "/" + PlaceNames.ofSite(way), item, way, checkpoints));
            } else if (withHistory && part != TableStorage.Part.CURRENT) {
              out.accept(part == TableStorage.Part.LOG ? log(item, way) : old(item, way));
            }
          }

          @Override
          public void cannotList(String way) {
            pass.cannotList(site.place().resolve(way));
          }
        });
    if (withHistory) {
      storage.hidingData().forEach(file -> out.accept(old(file, file.place().name())));
    }
  }

  private Piece log(Store.Item file, String way) {
    return Piece.of(
        new Site(site.name(), scope, file.place(), Site.Kind.LOG),
        way,
        file,
        () ->
            new LogSearch(pass.soughtAt(file.written()), scope, storage, storedNames)
                .in(pass.contents, file, ""));
  }

  private Piece old(Store.Item file, String way) {
    return Piece.of(
        new Site(site.name(), scope, file.place(), Site.Kind.OLD_FILE),
        way,
        file,
        () -> inOld(file, way));
  }

  private Piece.Answer inOld(Store.Item file, String way) {
    Sought sought = pass.soughtAt(file.written());
    try {
      OldData.LooseFile whole = file.bytes() == 0 ? null : storage.open(file).orElse(null);
      if (whole != null) {
        return Piece.Answer.of(
            new SplitSearch(whole.view(), scope, sought, false).in(whole.split()));
      }
    } catch (RuntimeException notAsTheTableIsNow) {
      Interrupted.rethrow(notAsTheTableIsNow);
    }
    List<RawRecords> governing =
        sought.governing(scope).stream().map(one -> new RawRecords(one, sought.terms)).toList();
    ContentSearch search = new CopySearch(sought, governing, storedNames, false);
    Piece.Answer answer =
        file.bytes() <= JUST_BEGUN
            ? search.inName(way, false)
            : search.in(pass.contents, file, way);
    // A file that grows is a write that came after the pass began.
    return answer.problem() != null
            && Store.of(file.place())
                .file(file.place())
                .filter(now -> now.bytes() != file.bytes())
                .isPresent()
        ? new Piece.Answer(answer.counts(), null, false, false, false)
        : answer;
  }
}
