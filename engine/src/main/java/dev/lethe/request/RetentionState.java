package dev.lethe.request;

import static com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility.ANY;
import static com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility.NONE;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonMerge;
import dev.lethe.digest.Hmac;
import dev.lethe.ledger.Entry;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Retention;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the ledger says of retention: the checks, and the deletions that were asked for. A snapshot
 * stores its fields under their names.
 */
@JsonAutoDetect(fieldVisibility = ANY, getterVisibility = NONE, isGetterVisibility = NONE)
public final class RetentionState {
  /** A deletion whose old files or log are still there, and when it was made. */
  public record Deleted(Retention evidence, Instant at) {}

  @JsonMerge private final Map<String, Event.RetentionAsked> asked = new LinkedHashMap<>();
  @JsonMerge private final Map<String, Retention> outcomes = new HashMap<>();
  @JsonMerge private final Map<String, Deleted> unpurged = new LinkedHashMap<>();
  @JsonMerge private final Map<String, Long> deleted = new HashMap<>();
  @JsonMerge private final Map<String, Long> deletedAt = new HashMap<>();
  @JsonMerge private final Map<String, Retention> lastChecks = new TreeMap<>();
  private @Nullable Instant lastCheck;

  /** A rewrite's id that tells which run it belongs to. */
  public static String rewriteId(String runId) {
    return runId + "/" + Hmac.randomHex();
  }

  void read(Entry entry) {
    Instant at = entry.header().occurredAt();
    if (entry.event() instanceof Event.RetentionAsked run) {
      asked.put(run.runId(), run);
    } else if (entry.event() instanceof Retention run && run.caseRef() != null) {
      asked.remove(run.runId());
      outcomes.put(run.runId(), run);
      if (run.rowsDeleted() > 0
          && run.version() != null
          && run.status() != Retention.Result.PURGED
          && run.status() != Retention.Result.BREACHED) {
        unpurged.merge(
            run.runId(), new Deleted(run, at), (first, next) -> new Deleted(run, first.at()));
      } else {
        unpurged.remove(run.runId());
      }
    } else if (entry.event() instanceof Retention check) {
      lastChecks.put(check.table(), check);
      lastCheck = at;
    }
    lastCheck = requireNonNullElse(lastCheck, at);
  }

  void committed(Event.RewriteBegun rewrite) {
    if (rewrite.rowsExpired() > 0) {
      String runId = rewrite.rewriteId().replaceFirst("/.*", "");
      deleted.merge(runId, rewrite.rowsExpired(), Long::sum);
      deletedAt.put(runId, rewrite.version());
    }
  }

  public List<Event.RetentionAsked> asked() {
    return List.copyOf(asked.values());
  }

  public Optional<Retention> outcome(String runId) {
    return Optional.ofNullable(outcomes.get(runId));
  }

  public List<Deleted> unpurged() {
    return List.copyOf(unpurged.values());
  }

  /** The version of a run's last commit, if it made one. */
  public Optional<Long> deletedAt(String runId) {
    return Optional.ofNullable(deletedAt.get(runId));
  }

  public long rowsDeleted(String runId) {
    return deleted.getOrDefault(runId, 0L);
  }

  /** The newest check of each table. */
  public List<Retention> lastChecks() {
    return List.copyOf(lastChecks.values());
  }

  /** Until there has been a check, when the ledger began. */
  public Optional<Instant> lastCheck() {
    return Optional.ofNullable(lastCheck);
  }
}
