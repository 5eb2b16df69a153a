package dev.lethe.desk;

import static dev.lethe.desk.Route.Access.ANYONE;
import static dev.lethe.desk.Route.Access.APPROVER;
import static dev.lethe.desk.Route.Access.REQUESTER;
import static dev.lethe.desk.Route.Access.REQUESTER_OR_APPROVER;
import static dev.lethe.desk.Route.Access.STAFF;

import dev.lethe.client.LegalHolds;
import dev.lethe.client.People;
import dev.lethe.client.Request;
import dev.lethe.export.StoredExports;
import dev.lethe.json.Json;
import dev.lethe.ledger.Status;
import dev.lethe.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The routes under {@code /v1}, which {@code openapi.json} describes. */
final class Api {
  private static final int MOST_LISTED = 500;

  private final DeskService service;
  private final Health health;

  Api(DeskService service, Health health) {
    this.service = service;
    this.health = health;
  }

  List<Route> routes() {
    return List.of(
        Route.get(
            "/v1/openapi.json",
            ANYONE,
            call ->
                call.http().contentType("application/json").result(Pages.resource("openapi.json"))),
        Route.get(
            "/v1/health",
            STAFF,
            call ->
                call.json(
                    200,
                    Map.of(
                        "state", health.state(), "warnings", health.warning().stream().toList()))),
        Route.post("/v1/requests", REQUESTER, this::submit),
        Route.get("/v1/requests", STAFF, this::list),
        Route.get("/v1/requests/{id}", STAFF, this::status),
        Route.get("/v1/requests/{id}/report", STAFF, service::downloadReport),
        Route.post(
            "/v1/requests/{id}/approve",
            APPROVER,
            call ->
                call.json(
                    200,
                    service.approve(
                        call.id(), call.staff(), call.body().only("plan").optional("plan")))),
        Route.post(
            "/v1/requests/{id}/cancel",
            REQUESTER_OR_APPROVER,
            call ->
                call.json(
                    200,
                    service.cancel(
                        call.id(), call.staff(), call.body().only("reason").text("reason")))),
        Route.post("/v1/requests/{id}/waive", APPROVER, this::waive),
        Route.get(
            "/v1/holds",
            STAFF,
            call -> call.json(200, Map.of("holds", service.client().holds().list()))),
        Route.post("/v1/holds", REQUESTER_OR_APPROVER, this::hold),
        Route.post("/v1/holds/{id}/release", APPROVER, this::release),
        Route.get(
            "/v1/exports",
            APPROVER,
            call ->
                call.json(
                    200, Map.of("exports", service.exports().stream().map(Api::shown).toList()))),
        Route.post("/v1/exports", APPROVER, this::export),
        Route.get("/v1/exports/{id}", APPROVER, service::downloadExport),
        Route.get("/v1/evidence", STAFF, service::downloadEvidence),
        Route.get(
            "/v1/evidence/verify",
            STAFF,
            call -> call.json(200, service.verify(call.http().queryParam("head")))),
        Route.post(
            "/v1/evidence/find",
            STAFF,
            call -> call.json(200, service.find(call.body().people(service.settings())))),
        Route.get(
            "/v1/retention",
            STAFF,
            call ->
                call.json(
                    200,
                    Map.of("tables", service.retention(), "no_window", service.withoutWindow()))),
        Route.get(
            "/v1/tables",
            STAFF,
            call ->
                call.json(200, Map.of("tables", service.tools().tables(service.deployment())))));
  }

  private void submit(Call call) {
    Request request = call.body().request(service.settings());
    service.submit(request, call.staff());
    call.http().header("Location", "/v1/requests/" + Call.step(request.id()));
    call.json(202, Map.of("request_id", request.id()));
  }

  private void status(Call call) {
    call.json(
        200,
        service.requests().view(call.id()).isEmpty() && service.wasSent(call.id())
            ? Map.of("request_id", call.id(), "status", "pending", "tables", List.of())
            : service.view(call.id()));
  }

  private void list(Call call) {
    String caseRef = call.query("case");
    Optional<Status> status =
        Optional.of(call.query("status"))
            .filter(given -> !given.isEmpty())
            .map(
                given ->
                    Words.parse(Status.class, given)
                        .orElseThrow(
                            () ->
                                new Problem(
                                    400,
                                    "status must be one of: "
                                        + String.join(", ", Words.all(Status.class))
                                        + ".")));
    boolean all = call.query("all").equals("true") || status.isPresent() || !caseRef.isEmpty();
    int offset = Call.number("offset", call.query("offset"), 0, 0, 999_999_999);
    Requests.Found found =
        service
            .requests()
            .list(
                row ->
                    (all || row.open() || row.unread())
                        && status.orElse(row.status()) == row.status()
                        && row.hasCase(caseRef),
                offset,
                Call.number("limit", call.query("limit"), 100, 1, MOST_LISTED));
    int next = offset + found.requests().size();
    call.json(
        200,
        new Model()
            .with("requests", found.requests())
            .with("total", found.total())
            .with("next_offset", next < found.total() ? next : null)
            .values());
  }

  private void waive(Call call) {
    Body body = call.body().only("reason", "table", "column");
    String place =
        body.optional("table") == null && body.optional("column") == null
            ? null
            : body.text("table") + "." + body.text("column");
    call.json(200, service.waive(call.id(), call.staff(), place, body.text("reason")));
  }

  private void hold(Call call) {
    Body body = call.body();
    LegalHolds holds = service.client().holds();
    call.json(
        201,
        body.optional("table") != null
            ? holds.place(body.only("table", "case_ref").text("table"), body.text("case_ref"))
            : holds.place(people(body), body.text("case_ref")));
  }

  private void release(Call call) {
    service.release(call.id(), call.body().only("case_ref").text("case_ref"));
    call.json(200, Map.of("hold_id", call.id(), "released", true));
  }

  private void export(Call call) {
    Body body = call.body();
    StoredExports.Stored stored = service.export(people(body), body.text("case_ref"), call.staff());
    call.http().header("Location", "/v1/exports/" + stored.exportId());
    call.json(201, shown(stored));
  }

  private People people(Body body) {
    return body.only("subject_type", "subject_ids", "subject_link", "case_ref")
        .people(service.settings());
  }

  private static Object shown(StoredExports.Stored stored) {
    return Json.tree(stored).remove(List.of("format", "subjects"));
  }
}
