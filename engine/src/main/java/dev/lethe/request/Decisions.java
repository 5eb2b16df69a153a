package dev.lethe.request;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.ledger.Decision;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What has been decided about one request so far.
 *
 * @param senders the staff who sent it through the desk
 * @param begunAt from then on it could not be cancelled
 */
public record Decisions(
    List<Decision.Requested> senders,
    Decision.@Nullable Planned plan,
    Decision.@Nullable Approved approval,
    Decision.@Nullable Cancelled cancellation,
    @Nullable Instant begunAt) {
  static final Decisions NONE = new Decisions(List.of(), null, null, null, null);

  Decisions with(Decision next) {
    return new Decisions(
        next instanceof Decision.Requested requested
            ? Stream.concat(senders.stream(), Stream.of(requested)).distinct().toList()
            : senders,
        next instanceof Decision.Planned planned ? planned : plan,
        next instanceof Decision.Approved approved ? approved : approval,
        next instanceof Decision.Cancelled cancelled ? cancelled : cancellation,
        begunAt);
  }

  Decisions begun(Instant at) {
    return new Decisions(senders, plan, approval, cancellation, requireNonNullElse(begunAt, at));
  }

  public List<String> requesters() {
    return senders.stream().map(Decision.Requested::by).distinct().toList();
  }

  public boolean isRequester(String name) {
    return requesters().stream().anyMatch(name::equalsIgnoreCase);
  }

  /** Who has approved the plan that the request has now, if anyone has. */
  public Optional<String> approver() {
    return Optional.ofNullable(approval)
        .filter(given -> plan != null && plan.plan().equals(given.plan()))
        .map(Decision.Approved::by);
  }
}
