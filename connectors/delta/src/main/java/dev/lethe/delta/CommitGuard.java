package dev.lethe.delta;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.fault.Faults;
import dev.lethe.json.Json;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.table.CommitConflict;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Lets the work on this thread commit at one version and no other. Spark opens a snapshot of its
 * own and retries past other commits; under this guard it lands directly on the version that was
 * examined, or not at all. That is what stops a paused eraser from committing after its successor.
 */
public final class CommitGuard {
  /** With {@code exact}, only this version; otherwise any from it on that no fence comes before. */
  private record Allowed(
      long version, boolean exact, Map<String, Long> progress, @Nullable LongPredicate harmless) {}

  /** Ends the work after its commit has landed, at a later version than the work had asked for. */
  private static final class Moved extends RuntimeException {}

  private static final ThreadLocal<@Nullable Allowed> ALLOWED = new ThreadLocal<>();

  private CommitGuard() {}

  /**
   * Throws {@link CommitConflict}, perhaps as a cause, if the work tries any other version. The
   * commit also gets each application's progress, of which Spark alone could store only one.
   */
  public static void onlyAt(long version, Map<String, Long> progress, Runnable work) {
    under(new Allowed(version, true, progress, null), work);
  }

  /**
   * Lets the work commit past appends, but not past a fence. OPTIMIZE answers a fence by committing
   * the same files again, though a purge may by then have removed them as orphans.
   */
  public static void notAcrossAFence(long firstVersion, Runnable work) {
    under(new Allowed(firstVersion, false, Map.of(), null), work);
  }

  /**
   * Lets the work commit past appends, and nothing else. It is told of no such conflict, so it does
   * not start again.
   *
   * @param harmless asked of each append that the work may have read
   */
  public static void pastAppends(long lowest, LongPredicate harmless, Runnable work) {
    try {
      under(new Allowed(lowest, false, Map.of(), harmless), work);
    } catch (Exception failure) {
      if (Faults.find(failure, Moved.class).isEmpty()) {
        throw failure;
      }
    }
  }

  private static void under(Allowed allowed, Runnable work) {
    ALLOWED.set(allowed);
    try {
      work.run();
    } finally {
      ALLOWED.remove();
    }
  }

  /** Creates a file of the log as the guard allows. False if its name is taken. */
  static boolean publish(Place file, String text) {
    Allowed allowed = ALLOWED.get();
    if (allowed == null || allowed.harmless() == null || !file.name().matches("\\d{20}\\.json")) {
      return LogWriter.create(file, admit(file, text));
    }
    LakeTable table = new LakeTable(file.parent().parent());
    long asked = Long.parseLong(file.name().substring(0, 20));
    if (asked < allowed.version()
        || !LongStream.range(allowed.version(), asked)
            .allMatch(
                version ->
                    table.actions(version).filter(LogWriter::isAppend).isPresent()
                        && requireNonNull(allowed.harmless()).test(version))) {
      throw new CommitConflict();
    }
    if (new LogWriter(table)
            .publishPastAppends(
                asked,
                text.lines().map(line -> Json.read(line, JsonNode.class, "A commit")).toList())
        != asked) {
      throw new Moved();
    }
    return true;
  }

  /** Refuses a commit at another version, and answers the text to write for this one. */
  private static String admit(Place file, String text) {
    String fileName = file.name();
    Allowed allowed = ALLOWED.get();
    if (allowed == null || !fileName.matches("\\d{20}\\.json")) {
      return text;
    }
    long version = Long.parseLong(fileName.substring(0, 20));
    if (allowed.exact() && version != allowed.version()) {
      throw new CommitConflict();
    }
    for (long passed = allowed.version(); !allowed.exact() && passed < version; passed++) {
      if (Store.of(file)
          .read(file.sibling(LakeTable.commitName(passed)))
          .orElseThrow(CommitConflict::new)
          .lines()
          .anyMatch(
              line ->
                  Json.read(line.isBlank() ? "{}" : line, JsonNode.class, "A commit")
                      .hasNonNull("metaData"))) {
        throw new CommitConflict();
      }
    }
    int firstEnd = text.indexOf('\n');
    JsonNode first = Json.read(text.substring(0, firstEnd), JsonNode.class, "A commit");
    return Json.write(first)
        + text.substring(firstEnd)
        + allowed.progress().entrySet().stream()
            .map(
                one ->
                    Json.write(
                            Map.of(
                                "txn",
                                Map.of(
                                    "appId",
                                    one.getKey(),
                                    "version",
                                    one.getValue(),
                                    "lastUpdated",
                                    System.currentTimeMillis())))
                        + "\n")
            .collect(joining());
  }
}
