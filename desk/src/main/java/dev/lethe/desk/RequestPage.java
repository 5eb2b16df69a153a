package dev.lethe.desk;

import dev.lethe.client.RequestView;
import dev.lethe.ledger.Decision;
import dev.lethe.ledger.Status;
import dev.lethe.request.Decisions;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.RequestState;
import dev.lethe.text.JsonService;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One request: where it stands, how it got there, and what can be done about it. */
final class RequestPage {
  private final Pages pages;
  private final DeskService service;

  RequestPage(Pages pages, DeskService service) {
    this.pages = pages;
    this.service = service;
  }

  List<Route> routes() {
    return List.of(
        Route.get("/requests/{id}", Route.Access.STAFF, call -> show(call, new Model())),
        Route.get("/requests/{id}/report", Route.Access.STAFF, service::downloadReport),
        Route.post(
            "/requests/{id}/approve",
            Route.Access.APPROVER,
            act(call -> service.approve(call.id(), call.staff(), call.field("plan")))),
        Route.post(
            "/requests/{id}/cancel",
            Route.Access.REQUESTER_OR_APPROVER,
            act(call -> service.cancel(call.id(), call.staff(), call.field("reason")))),
        Route.post(
            "/requests/{id}/waive",
            Route.Access.APPROVER,
            act(
                call ->
                    service.waive(
                        call.id(), call.staff(), call.field("place"), call.field("reason")))));
  }

  private Route.Action act(Route.Action action) {
    return Pages.form(
        call -> {
          action.answer(call);
          call.redirect(path(call));
        },
        this::show);
  }

  private static String path(Call call) {
    return "/requests/" + JsonService.encoded(call.id());
  }

  private void show(Call call, Model model) {
    Staff staff = call.staff();
    RequestView view =
        service.requests().find(call.id(), state -> history(state, model)).orElse(null);
    if (view != null) {
      Wording.findings(view, model)
          .with("request", Wording.line(view))
          .with("due_day", Wording.day(view.dueAt()));
      actions(view, staff, model);
    } else if (!service.wasSent(call.id())) {
      throw Problem.notFound("request");
    }
    String title =
        view == null || view.caseRef() == null ? "Request " + call.id() : "Case " + view.caseRef();
    pages.show(call, "request", "/", title, model.with("path", path(call)));
  }

  private static void actions(RequestView view, Staff staff, Model model) {
    boolean unapproved = view.status() == Status.AWAITING_APPROVAL && view.approvedBy() == null;
    boolean approve = unapproved && staff.is(Role.APPROVER) && !staff.sent(view.requesters());
    boolean cancel = view.cancellable() && staff.mayCancel(view.requesters());
    List<String> places =
        staff.is(Role.APPROVER) ? Lifecycle.waivable(view.status(), view.notCovered()) : List.of();
    // The forms are replaced only when this changes. So they keep the plan that was first shown,
    // and a newer one is refused.
    model
        .with("actions", List.of(approve, cancel, unapproved, places).toString())
        .with("approve", approve)
        .with("plan", view.plan())
        .with("cancel", cancel)
        .with("own", unapproved && staff.sent(view.requesters()))
        .each("places", places);
  }

  /** Adds how the request got where it is, and answers where that is. */
  private RequestView history(RequestState state, Model model) {
    Decisions decisions = state.decisions();
    Decision.Cancelled cancellation = decisions.cancellation();
    List<String> acts = new ArrayList<>();
    acts.add(
        decisions.requesters().isEmpty()
            ? "Sent by a program or from a terminal."
            : "Sent by " + String.join(" and ", decisions.requesters()) + ".");
    decisions.approver().ifPresent(name -> acts.add("Approved by " + name + "."));
    state.allWaivers().forEach(waiver -> acts.add(waiver.describe()));
    for (RequestState.Adoption adoption : state.adoptions()) {
      acts.add(
          "Adopted"
              + by(adoption.event().by())
              + ": "
              + String.join(", ", adoption.event().places())
              + ".");
    }
    if (cancellation != null) {
      acts.add("Cancelled" + by(cancellation.by()) + ": " + cancellation.reason());
    }
    model
        .each("acts", acts)
        .each(
            "steps",
            state.timeline(),
            step ->
                Wording.badge(step.status(), state.outcome().caveats())
                    .with("at", Wording.time(step.at())));
    return RequestView.of(state, service.settings());
  }

  private static String by(@Nullable String name) {
    return name == null ? "" : " by " + name;
  }
}
