package dev.lethe.lake;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.text.Json;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lets the work on this thread commit at one version and no other. Spark opens a snapshot of its
 * own and retries past other commits; under this guard it lands directly on the version that was
 * examined, or not at all. That is what stops a paused eraser from committing after its successor.
 */
public final class CommitGuard {
  /** With {@code exact}, only this version; otherwise any from it on that no fence comes before. */
  private record Allowed(
      long version, boolean exact, Map<String, Long> progress, Map<String, String> info) {}

  private static final ThreadLocal<@Nullable Allowed> ALLOWED = new ThreadLocal<>();

  private CommitGuard() {}

  /**
   * Throws {@link CommitConflict}, perhaps as a cause, if the work tries any other version. The
   * commit also gets each application's progress, of which Spark alone could store only one.
   */
  public static void onlyAt(long version, Map<String, Long> progress, Runnable work) {
    under(new Allowed(version, true, progress, Map.of()), work);
  }

  /**
   * Lets the work commit past appends, but not past a fence. OPTIMIZE answers a fence by committing
   * the same files again, though a purge may by then have removed them as orphans.
   */
  public static void notAcrossAFence(long firstVersion, Runnable work) {
    under(new Allowed(firstVersion, false, Map.of(), Map.of()), work);
  }

  /** For Kernel, which can name neither its operation nor its user's metadata. */
  public static void labelled(long version, String operation, String label, Runnable work) {
    under(
        new Allowed(version, true, Map.of(), Map.of("operation", operation, "userMetadata", label)),
        work);
  }

  private static void under(Allowed allowed, Runnable work) {
    ALLOWED.set(allowed);
    try {
      work.run();
    } finally {
      ALLOWED.remove();
    }
  }

  /** Refuses a commit at another version, and answers the text to write for this one. */
  static String admit(Place file, String text) {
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
    allowed
        .info()
        .forEach((key, value) -> ((ObjectNode) first.required("commitInfo")).put(key, value));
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
