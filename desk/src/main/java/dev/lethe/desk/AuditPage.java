package dev.lethe.desk;

import dev.lethe.client.EvidenceLedger;
import dev.lethe.evidence.Verifier;
import java.io.IOException;
import java.util.List;

/** Verifying the ledger, looking a person up in it, and taking a copy of it. */
final class AuditPage {
  private final Pages pages;
  private final DeskService service;
  private final PeopleForm people;

  AuditPage(Pages pages, DeskService service) {
    this.pages = pages;
    this.service = service;
    this.people = new PeopleForm(service, false);
  }

  List<Route> routes() {
    return List.of(
        Route.get("/audit", Route.Access.STAFF, call -> show(call, new Model())),
        Route.post("/audit/verify", Route.Access.STAFF, Pages.form(this::verify, this::show)),
        Route.post("/audit/find", Route.Access.STAFF, Pages.form(this::find, this::show)),
        Route.get("/audit/evidence", Route.Access.STAFF, service::downloadEvidence));
  }

  private void show(Call call, Model model) {
    pages.show(call, "audit", "/audit", "Audit", people.offer(call, model));
  }

  private void verify(Call call) {
    Verifier.Result result =
        service.verify(call.field("head").isEmpty() ? null : call.field("head"));
    show(
        call,
        new Model()
            .with("verified", result.valid())
            .with("entries", Wording.number(result.entries()))
            .with("head", result.head())
            .with("broken", result.problem()));
  }

  private void find(Call call) throws IOException {
    EvidenceLedger.Found found = service.find(people.read(call));
    show(
        call,
        new Model()
            .with("typed_ids", call.field("ids"))
            .with("answer", found.inWords())
            .each("requests", found.requests(), Wording::line));
  }
}
