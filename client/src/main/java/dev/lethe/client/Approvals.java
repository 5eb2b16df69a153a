package dev.lethe.client;

import static dev.lethe.client.Denied.Ground.NOT_ALLOWED;
import static dev.lethe.client.Denied.Ground.NOT_FOUND;
import static dev.lethe.client.Denied.Ground.STALE_OR_LATE;

import dev.lethe.ledger.Decision;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Status;
import dev.lethe.profile.SealedProfiles;
import dev.lethe.request.Decisions;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.OpenLedger;
import dev.lethe.request.RequestState;
import dev.lethe.request.SealedIds;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Approves and cancels requests. Each act is one signed entry, decided on the whole ledger before
 * it. Lethe takes a name on trust: the caller must know who is asking.
 */
public final class Approvals {
  private final Settings settings;
  private final Supplier<Deployment> contracts;

  Approvals(Settings settings, Supplier<Deployment> contracts) {
    this.settings = settings;
    this.contracts = contracts;
  }

  /**
   * Records who is about to send a request, so that they cannot approve it. A repeat changes
   * nothing.
   */
  void announce(String requestId, String by, @Nullable String account, String content) {
    OpenLedger ledger = new OpenLedger(settings);
    ledger.append(
        () -> {
          if (ledger.book().senders(requestId).stream()
              .anyMatch(earlier -> !earlier.content().equals(content))) {
            throw new Denied(
                STALE_OR_LATE,
                "An earlier request has this id, and other people or another case. Give this one an"
                    + " id of its own.");
          }
          return ledger.book().find(requestId).isPresent()
              ? List.of()
              : List.of(
                  new Decision.Requested(requestId, OpenLedger.requireName(by), account, content));
        });
  }

  /** Approves the plan that the approver saw or, with none given, the current one. */
  public RequestView approve(String requestId, String by, @Nullable String plan) {
    OpenLedger ledger = new OpenLedger(settings);
    ledger.append(() -> approval(find(ledger, requestId), by, plan));
    return RequestView.of(ledger.request(requestId), settings);
  }

  private List<Event> approval(RequestState request, String by, @Nullable String plan) {
    String name = OpenLedger.requireName(by);
    Decisions decisions = request.decisions();
    if (decisions.isRequester(name)) {
      throw new Denied(NOT_ALLOWED, "You sent this request, so someone else must approve it.");
    }
    Decision.Planned current = decisions.plan();
    if (current != null && plan != null && !plan.equals(current.plan())) {
      throw new Denied(
          STALE_OR_LATE, "The plan has changed since you saw it. Look at the request again.");
    }
    if (request.isOpen() && decisions.approver().filter(name::equalsIgnoreCase).isPresent()) {
      return List.of();
    }
    if (current == null
        || request.status() != Status.AWAITING_APPROVAL
        || decisions.approver().isPresent()) {
      throw new Denied(
          STALE_OR_LATE,
          request.status() == Status.ACCEPTED
              ? "The eraser has not planned this request yet. Try again once it has."
              : "This request does not wait for an approval.");
    }
    if (new StaffWords(contracts.get(), request).isSubject(by)) {
      throw new Denied(
          NOT_ALLOWED,
          "Your name is the subject's own name, id or address, and the ledger must name no subject."
              + " Someone else must approve it.");
    }
    return List.of(new Decision.Approved(request.id(), name, current.plan()));
  }

  /**
   * It is possible until the request's suppressions are published, and then never. For requests
   * that expired unread, it records that they have been seen to.
   */
  public RequestView cancel(String requestId, @Nullable String by, String reason) {
    OpenLedger ledger = new OpenLedger(settings);
    Deployment deployment = contracts.get();
    ledger.append(() -> cancellation(deployment, find(ledger, requestId), by, reason));
    ledger.request(requestId).accepted().ifPresent(new SealedIds(deployment)::remove);
    ledger.request(requestId).accepted().ifPresent(new SealedProfiles(deployment)::destroy);
    return RequestView.of(ledger.request(requestId), settings);
  }

  private static List<Event> cancellation(
      Deployment deployment, RequestState request, @Nullable String by, String reason) {
    if (request.decisions().cancellation() != null) {
      return List.of();
    }
    if (!request.canBeCancelled() && !request.standsForExpired()) {
      throw new Denied(
          STALE_OR_LATE,
          request.hasBegun()
              ? "It is too late to cancel: the erasure has begun."
              : "This is a plan or was rejected, so there is nothing to cancel.");
    }
    StaffWords words = new StaffWords(deployment, request);
    words.requireFit(reason);
    String name = words.recordable(by == null ? null : OpenLedger.requireName(by));
    Event cancelled = new Decision.Cancelled(request.id(), name, reason);
    return request.standsForExpired()
        ? List.of(cancelled)
        : Stream.concat(Stream.of(cancelled), Lifecycle.of(request).cancel().stream()).toList();
  }

  private static RequestState find(OpenLedger ledger, String requestId) {
    String unknown =
        "The ledger has no such request. One that was just sent may not have been taken yet.";
    return ledger.book().find(requestId).orElseThrow(() -> new Denied(NOT_FOUND, unknown));
  }
}
