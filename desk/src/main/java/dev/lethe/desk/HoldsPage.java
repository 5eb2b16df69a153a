package dev.lethe.desk;

import dev.lethe.client.LegalHolds;
import dev.lethe.subject.TableScope;
import java.util.List;

/** The legal holds: place, list and release. */
final class HoldsPage {
  private final Pages pages;
  private final DeskService service;
  private final PeopleForm people;

  HoldsPage(Pages pages, DeskService service) {
    this.pages = pages;
    this.service = service;
    this.people = new PeopleForm(service, true);
  }

  List<Route> routes() {
    return List.of(
        Route.get("/holds", Route.Access.STAFF, call -> show(call, new Model())),
        Route.post(
            "/holds/people",
            Route.Access.REQUESTER_OR_APPROVER,
            act(call -> service.client().holds().place(people.read(call), call.field("case")))),
        Route.post(
            "/holds/table",
            Route.Access.REQUESTER_OR_APPROVER,
            act(call -> service.client().holds().place(call.field("table"), call.field("matter")))),
        Route.post(
            "/holds/{id}/release",
            Route.Access.APPROVER,
            act(call -> service.release(call.id(), call.field("matter")))));
  }

  private Route.Action act(Route.Action action) {
    return Pages.form(
        call -> {
          action.answer(call);
          call.redirect("/holds");
        },
        this::show);
  }

  private void show(Call call, Model model) {
    people
        .offer(call, model)
        .each(
            "tables",
            service.deployment().tablesAndFolders().stream().map(TableScope::name).toList())
        .each("holds", service.client().holds().list(), HoldsPage::line);
    pages.show(call, "holds", "/holds", "Legal holds", model);
  }

  private static Model line(LegalHolds.Hold hold) {
    String covers =
        hold.table() != null
            ? "The table " + hold.table()
            : Wording.people(hold.subjectCount(), hold.subjectType());
    return new Model()
        .with("id", hold.holdId())
        .with("case", hold.caseRef())
        .with("since", Wording.day(hold.placedAt()))
        .with("problem", hold.problem())
        .with("covers", covers);
  }
}
