package dev.lethe.delta;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.fault.Faults;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.table.CommitConflict;
import io.delta.kernel.defaults.internal.json.JsonUtils;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;

/**
 * Lets the work on this thread commit at one version and no other. Spark opens a snapshot of its
 * own and retries past other commits; under this guard it lands directly on the version that was
 * examined, or not at all. That is what stops a paused eraser from committing after its successor.
 */
public final class CommitGuard {
  /**
   * Publishes a commit at the version that the work asks for, or refuses to. False if it is taken.
   */
  private interface Rule {
    boolean publish(LakeTable table, long asked, String text);
  }

  /** Ends the work after its commit has landed, at a later version than the work had asked for. */
  private static final class Moved extends RuntimeException {}

  private static final ThreadLocal<Rule> RULE = ThreadLocal.withInitial(() -> CommitGuard::create);

  private CommitGuard() {}

  /**
   * Throws {@link CommitConflict}, perhaps as a cause, if the work tries any other version. The
   * commit also gets each application's progress, of which Spark alone could store only one.
   */
  public static void onlyAt(long version, Map<String, Long> progress, Runnable work) {
    Rule exactly =
        (table, asked, text) -> {
          if (asked != version) {
            throw new CommitConflict();
          }
          StringBuilder all = new StringBuilder(text);
          Append.progressActions(progress)
              .forEach(action -> all.append(JsonUtils.rowToJson(action)).append('\n'));
          return create(table, asked, all.toString());
        };
    under(exactly, work);
  }

  /**
   * Lets the work commit past appends, but not past a fence. OPTIMIZE answers a fence by committing
   * the same files again, though a purge may by then have removed them as orphans.
   */
  public static void notAcrossAFence(long firstVersion, Runnable work) {
    Rule beforeAnyFence =
        (table, asked, text) -> {
          for (long passed = firstVersion; passed < asked; passed++) {
            List<JsonNode> actions = table.actions(passed).orElseThrow(CommitConflict::new);
            if (actions.stream().anyMatch(action -> action.hasNonNull("metaData"))) {
              throw new CommitConflict();
            }
          }
          return create(table, asked, text);
        };
    under(beforeAnyFence, work);
  }

  /**
   * Lets the work commit past appends, and nothing else. It is told of no such conflict, so it does
   * not start again.
   *
   * @param harmless asked of each append that the work may have read
   */
  public static void pastAppends(long lowest, LongPredicate harmless, Runnable work) {
    Rule pastAppends =
        (table, asked, text) -> {
          LongPredicate mayPass =
              version ->
                  table.actions(version).filter(LogWriter::isAppend).isPresent()
                      && harmless.test(version);
          if (asked < lowest || !LongStream.range(lowest, asked).allMatch(mayPass)) {
            throw new CommitConflict();
          }
          if (new LogWriter(table).publishPastAppends(asked, table.parse(text)) != asked) {
            throw new Moved();
          }
          return true;
        };
    try {
      under(pastAppends, work);
    } catch (Exception failure) {
      if (Faults.find(failure, Moved.class).isEmpty()) {
        throw failure;
      }
    }
  }

  private static void under(Rule rule, Runnable work) {
    RULE.set(rule);
    try {
      work.run();
    } finally {
      RULE.remove();
    }
  }

  /** Creates a file of the log as the guard allows. False if its name is taken. */
  static boolean publish(Place file, String text) {
    return LogFolder.isCommit(file)
        ? RULE.get().publish(new LakeTable(file.parent().parent()), LogFolder.version(file), text)
        : Store.of(file).create(file, text);
  }

  private static boolean create(LakeTable table, long version, String text) {
    return new LogWriter(table).create(version, text);
  }
}
