package dev.lethe.shredding;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.Refusal;
import dev.lethe.profile.SealedProfiles;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.RequestState;
import dev.lethe.request.Retries;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Rolls the wrapping key when the purge of a request with deleted keys is due. */
public final class KeyRotationJob {
  private final EraserTerm term;
  private final Retries retries = new Retries(Duration.ofSeconds(5));
  private volatile @Nullable String problem;

  public KeyRotationJob(EraserTerm term) {
    this.term = term;
  }

  /**
   * With {@code all}, it rolls for requests that are not yet due. One roll serves all that wait.
   */
  public void run(boolean all) {
    Instant now = term.now();
    Predicate<RequestState> isDue =
        state ->
            !Lifecycle.of(state).isHeldBy(term.book().holds())
                && (all || Lifecycle.of(state).isRollDue(term.settings(), now));
    if (term.book().awaitingRoll().stream().noneMatch(isDue)) {
      problem = null;
    } else if (all || retries.isDue(nextRoll(), now)) {
      retries.later(nextRoll(), now);
      problem = attempt(() -> roll(isDue)).orElse(null);
    }
  }

  /** The end of a purge, which lets a profile's key go, starts the waits afresh. */
  private String nextRoll() {
    return "roll/"
        + term.book().awaitingRoll().stream()
            .filter(state -> !SealedProfiles.isKeptAt(state.status()))
            .count();
  }

  private void roll(Predicate<RequestState> isDue) {
    if (deleteAgain().stream().anyMatch(isDue)) {
      KeyShredder.run(term.deployment());
      term.ledger().confirmActive();
      retries.forgetAll();
    }
  }

  /** For a recheck, which must also find a store that was restored from an older copy. */
  public void recheck() {
    problem = attempt(this::deleteAgain).orElse(problem);
  }

  /** Why a roll that is due has not been made, if that is so. */
  public Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  private List<RequestState> deleteAgain() {
    try (KeyDeletions deletions = new KeyDeletions(term)) {
      return deletions.catchUp();
    }
  }

  // The purge of the tables does not wait for the keys.
  private static Optional<String> attempt(Runnable work) {
    try {
      work.run();
      return Optional.empty();
    } catch (Refusal | UncheckedIOException failure) {
      Interrupted.rethrow(failure);
      String why = "Deleted person keys are not shredded yet. " + Faults.describe(failure);
      LoggerFactory.getLogger(KeyRotationJob.class).warn("{}", why);
      return Optional.of(why);
    }
  }
}
