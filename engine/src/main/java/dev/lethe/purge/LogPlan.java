package dev.lethe.purge;

import dev.lethe.request.LedgerState;
import dev.lethe.settings.Place;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.LogRepair;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;

/** Decides how much of a table's log is cleaned. The purge and its preview ask this one class. */
final class LogPlan {
  private final Deployment deployment;
  private final LedgerState book;
  private final TableScope scope;
  private final LogRepair log;
  private final PurgedPeople people;

  LogPlan(
      Deployment deployment,
      LedgerState book,
      TableScope scope,
      LogRepair log,
      PurgedPeople people) {
    this.deployment = deployment;
    this.book = book;
    this.scope = scope;
    this.log = log;
    this.people = people;
  }

  LogJudge judge(boolean had) {
    return new LogJudge(deployment, book.holds(), scope, people, had);
  }

  /**
   * A table that {@code had} the people loses all that may be personal up to the version. Any table
   * does up to the last version at which its log names them. Empty for a log that stays as it is.
   */
  Optional<LogRepair.Cleaning> cleaning(
      boolean had, long version, Instant changedAt, Set<Place> telling, Set<Place> going) {
    LogJudge judge = judge(had);
    long from = had ? version : -1;
    long upTo =
        Math.max(
            log.lastMention(from, judge).orElse(from),
            telling.isEmpty() ? -1 : log.lastVersionIn(telling).orElse(-1));
    return upTo < 0
        ? Optional.empty()
        : Optional.of(new LogRepair.Cleaning(upTo, changedAt, judge, telling, going));
  }
}
