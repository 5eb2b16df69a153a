package dev.lethe.files;

import dev.lethe.digest.Hmac;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.folder.CopyFolder;
import dev.lethe.folder.RecordEditor;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.store.Bucket;
import dev.lethe.store.Store;
import dev.lethe.store.StreamCheckpoints;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** A folder of files on a disk or in a bucket. */
final class StoredFolder implements CopyFolder {
  private static final int DEEPEST = 32;
  private static final Pattern NO_DATA =
      Pattern.compile(
          "_SUCCESS|_(started|committed)_\\d+|\\..*\\.crc|\\.DS_Store|\\.gitkeep|\\.gitignore|\\.lethe-probe|\\.\\.lethe-.*\\.tmp");

  private final Place place;
  private final Store store;
  private final Scratch scratch;
  private final FilePass pass;
  private final StreamCheckpoints checkpoints;

  StoredFolder(Place place, Settings settings) {
    this.place = place;
    this.store = Store.of(place);
    this.scratch = Scratch.of(settings);
    this.pass = new FilePass(scratch);
    this.checkpoints = new StreamCheckpoints(place);
  }

  @Override
  public boolean exists() {
    return !place.isLocal() || Files.isDirectory(place.path());
  }

  @Override
  public List<Store.Item> files() {
    for (Place above = place.parent(); !above.equals(above.parent()); above = above.parent()) {
      if (above.isLocal()
          ? Files.isDirectory(above.resolve("_delta_log").path())
          : !store.list(above.resolve("_delta_log")).isEmpty()) {
        throw isATable();
      }
    }
    return all().stream()
        .filter(
            file ->
                file.bytes() > 0
                    && !NO_DATA.matcher(file.place().name()).matches()
                    && !Swap.FILE.matcher(file.place().name()).matches()
                    && !checkpoints.isHarmless(file, text -> false))
        .toList();
  }

  private List<Store.Item> all() {
    List<Store.Item> files = new ArrayList<>();
    collect(place, 0, files);
    files.sort(Comparator.comparing(file -> file.place().path()));
    return files;
  }

  private void collect(Place folder, int depth, List<Store.Item> files) {
    if (depth > DEEPEST) {
      throw new Refusal("The folder is nested past the limit of 32 levels. Flatten it.");
    }
    for (Store.Item item : store.list(folder)) {
      if (item.place().name().equals("_delta_log")) {
        throw isATable();
      } else if (item.kind() == Store.Kind.FOLDER) {
        collect(item.place(), depth + 1, files);
      } else {
        files.add(item);
      }
    }
  }

  private static Refusal isATable() {
    return new Refusal(
        "The folder is, holds or lies in a Delta table. Name a table with 'table', and keep files"
            + " in a folder of their own.");
  }

  @Override
  public Instant writtenAt(Store.Item file) {
    return store instanceof Bucket bucket
        ? bucket.firstWritten(file.place()).orElse(file.written())
        : file.written();
  }

  @Override
  public String nameOf(Store.Item file) {
    return place.wayTo(file.place());
  }

  @Override
  public void read(Store.Item file, RecordEditor reading) {
    try {
      if (checkpoints.contain(file.place())) {
        throw new Refusal(
            "It is a stream's state, which may hold people. " + StreamCheckpoints.ADVICE);
      }
      FilePass.requireWithinLimit(file.bytes());
      if (file.kind() == Store.Kind.LINK) {
        reading.problem(
            "It is a symbolic link, and a rewrite would leave its target as it is. Name the"
                + " target's folder as a copy, and remove the link.");
      } else if (store instanceof Bucket bucket) {
        try (Scratch.File local = scratch.file()) {
          bucket
              .download(file.place(), local.path())
              .ifPresent(tag -> pass.run(local.path(), null, reading));
        }
      } else {
        pass.run(file.place().path(), null, reading);
      }
    } catch (IOException | UncheckedIOException | Refusal failure) {
      if (file.kind() == Store.Kind.LINK || store.has(file.place())) {
        reading.problem(Faults.describe(failure));
      }
    }
  }

  @Override
  public String tagOf(Store.Item file, Hmac key) {
    return "." + key.hex("file\0" + nameOf(file)).substring(0, 16);
  }

  @Override
  public boolean rewrite(
      Store.Item file, RecordEditor reading, String rewriteId, BooleanSupplier goAhead) {
    try (Scratch.File copy = scratch.file();
        Scratch.File edited = scratch.file()) {
      if (store instanceof Bucket bucket) {
        Optional<String> tag = bucket.download(file.place(), copy.path());
        if (tag.isEmpty()) {
          return false;
        }
        edit(file, copy.path(), edited.path(), reading);
        return goAhead.getAsBoolean()
            && bucket.replaceIfUnchanged(file.place(), tag.get(), edited.path(), rewriteId);
      }
      Swap swap = new Swap(file.place().parent().path(), swapId(rewriteId));
      try {
        swap.begin(file.place().path(), copy.path());
        edit(file, copy.path(), swap.draft(), reading);
        return goAhead.getAsBoolean() && swap.commit(file.place().path(), copy.path());
      } finally {
        if (swap.settle()) {
          new LateLines(swap).carryOver();
        }
      }
    } catch (NoSuchFileException takenAway) {
      return false;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private void edit(Store.Item file, Path copy, Path edited, RecordEditor reading)
      throws IOException {
    pass.run(copy, edited, reading);
    // Spark reads its file sink's files by the sizes in its log: no further, and a footer from
    // there.
    if (Files.size(edited) > Files.size(copy) || FilePass.isParquet(copy)) {
      requireNoSinkLog(file);
    }
  }

  private void requireNoSinkLog(Store.Item file) {
    for (Place above = file.place().parent(); ; above = above.parent()) {
      if (!store.list(above.resolve(StreamCheckpoints.SINK_LOG)).isEmpty()) {
        throw new Refusal(
            "Spark's file sink has noted its size in _spark_metadata, so Spark would misread a"
                + " rewrite. Have the stream write to a Delta table, copy these files' rows there,"
                + " and name that table as the copy.");
      }
      // Hive's partition folders can lie between the log and a copy's folder.
      if (!above.parent().startsWith(place) && !above.name().contains("=")) {
        return;
      }
    }
  }

  @Override
  public boolean wasCommitted(String rewriteId, Hmac key) {
    if (store instanceof Bucket bucket) {
      return files().stream()
          .filter(file -> rewriteId.endsWith(tagOf(file, key)))
          .anyMatch(file -> bucket.label(file.place()).filter(rewriteId::equals).isPresent());
    }
    return oldFiles().swaps().stream().anyMatch(swap -> swap.id().equals(swapId(rewriteId)));
  }

  private static String swapId(String rewriteId) {
    return Hmac.sha256(rewriteId).substring(0, 24);
  }

  @Override
  public SwappedFiles oldFiles() {
    return new SwappedFiles(swaps().filter(swap -> Uncheck.get(swap::settle)).toList());
  }

  @Override
  public List<Store.Item> replacedFiles() {
    return swaps()
        .filter(swap -> !Uncheck.get(() -> swap.isCommitted() && swap.isBlank()))
        .flatMap(swap -> store.file(Place.of(swap.old())).stream())
        .toList();
  }

  @Override
  public Optional<String> purgeObstacle() {
    return new SwappedFiles(swaps().filter(swap -> Uncheck.get(swap::isCommitted)).toList())
        .obstacle();
  }

  private Stream<Swap> swaps() {
    return (place.isLocal() ? all().stream() : Stream.<Store.Item>empty())
        .flatMap(
            file ->
                Stream.of(Swap.FILE.matcher(file.place().name()))
                    .filter(Matcher::matches)
                    .map(name -> new Swap(file.place().parent().path(), name.group(1))))
        .distinct();
  }

  @Override
  public Optional<String> oldVersions(Instant until) {
    if (store.oldVersions(place).stream().noneMatch(version -> version.written().isBefore(until))) {
      return Optional.empty();
    }
    return Optional.of(
        "The bucket keeps old versions of the files. Expire noncurrent versions with a"
            + " lifecycle rule, or delete them.");
  }
}
