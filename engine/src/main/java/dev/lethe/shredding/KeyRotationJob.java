package dev.lethe.shredding;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.Refusal;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.RequestState;
import dev.lethe.request.Retries;
import dev.lethe.subject.Deployment;
import dev.lethe.targets.ErasedPeople;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Rolls the wrapping key when the purge of a request with deleted keys is due. */
public final class KeyRotationJob {
  private static final String ROLL = "roll";

  private final Deployment deployment;
  private final Clock clock;
  private final EraserLedger ledger;
  private final ErasedPeople erased;
  private final Retries retries = new Retries(Duration.ofSeconds(5));
  private volatile @Nullable String problem;

  public KeyRotationJob(
      Deployment deployment, Clock clock, EraserLedger ledger, ErasedPeople erased) {
    this.deployment = deployment;
    this.clock = clock;
    this.ledger = ledger;
    this.erased = erased;
  }

  /**
   * With {@code all}, it rolls for requests that are not yet due. One roll serves all that wait.
   */
  public void run(boolean all) {
    Instant now = clock.instant();
    Predicate<RequestState> isDue =
        state ->
            !Lifecycle.of(state).isHeldBy(ledger.book().holds())
                && (all || Lifecycle.of(state).isRollDue(deployment.settings(), now));
    if (ledger.book().awaitingRoll().stream().noneMatch(isDue)) {
      problem = null;
    } else if (all || retries.isDue(ROLL, now)) {
      retries.later(ROLL, now);
      problem =
          attempt(
                  () -> {
                    if (deleteAgain().stream().anyMatch(isDue)) {
                      KeyShredder.run(deployment);
                      ledger.confirmActive();
                      retries.forget(ROLL);
                    }
                  })
              .orElse(null);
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
    try (KeyDeletions deletions = new KeyDeletions(deployment, ledger, erased)) {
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
