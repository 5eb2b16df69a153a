package dev.lethe.eraser.internal.flow;

import dev.lethe.backup.internal.Shredding;
import dev.lethe.eraser.internal.term.ErasedPeople;
import dev.lethe.eraser.internal.term.EraserLedger;
import dev.lethe.eraser.internal.term.Retries;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.Refusal;
import dev.lethe.request.RequestState;
import dev.lethe.request.internal.Lifecycle;
import dev.lethe.subject.Estate;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Rolls the wrapping key when the purge of a request with deleted keys is due. */
public final class Rolls {
  private static final String ROLL = "roll";

  private final Estate estate;
  private final Clock clock;
  private final EraserLedger ledger;
  private final ErasedPeople erased;
  private final Retries retries = new Retries(Duration.ofSeconds(5));
  private volatile @Nullable String problem;

  public Rolls(Estate estate, Clock clock, EraserLedger ledger, ErasedPeople erased) {
    this.estate = estate;
    this.clock = clock;
    this.ledger = ledger;
    this.erased = erased;
  }

  /**
   * With {@code all}, it rolls for requests that are not yet due. One roll serves all that wait.
   */
  public void run(boolean all) {
    Instant now = clock.instant();
    List<RequestState> waiting = ledger.book().awaitingRoll();
    boolean due =
        waiting.stream()
            .anyMatch(
                state ->
                    !Lifecycle.of(state).isHeldBy(ledger.book().holds())
                        && (all
                            || !now.isBefore(
                                state
                                    .appliedAt()
                                    .orElseThrow()
                                    .plus(estate.settings().purge().after()))));
    if (!due) {
      problem = null;
    } else if (all || retries.isDue(ROLL, now)) {
      problem =
          attempt(
                  () -> {
                    deleteAgain();
                    Shredding.run(estate);
                    ledger.confirmActive();
                  })
              .orElse(null);
      if (problem == null) {
        retries.forget(ROLL);
      } else {
        retries.later(ROLL, clock.instant());
      }
    }
  }

  /** For a recheck, which must also find a store that was restored from an older copy. */
  public void recheck() {
    attempt(this::deleteAgain).ifPresent(why -> problem = why);
  }

  /** Why a roll that is due has not been made, if that is so. */
  public Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  private void deleteAgain() {
    try (KeyDeletions deletions = new KeyDeletions(estate, ledger, erased)) {
      deletions.catchUp();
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
      LoggerFactory.getLogger(Rolls.class).warn("{}", why);
      return Optional.of(why);
    }
  }
}
