package dev.lethe.desk;

import static dev.lethe.desk.Route.Access.APPROVER;
import static dev.lethe.desk.Route.Access.REQUESTER;
import static dev.lethe.desk.Route.Access.REQUESTER_OR_APPROVER;
import static dev.lethe.desk.Route.Access.STAFF;

import dev.lethe.client.LegalHolds;
import dev.lethe.client.People;
import dev.lethe.client.Request;
import dev.lethe.client.RequestView;
import dev.lethe.export.StoredExports;
import dev.lethe.json.Json;
import dev.lethe.ledger.Status;
import dev.lethe.text.JsonService;
import dev.lethe.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The routes under {@code /v1}, which {@code openapi.json} describes. */
final class Api {
  private static final int MOST_LISTED = 500;

  private record Page(List<RequestView> requests, int total, @Nullable Integer nextOffset) {}

  private final DeskService service;
  private final Health health;

  Api(DeskService service, Health health) {
    this.service = service;
    this.health = health;
  }

  List<Route> routes() {
    return List.of(
        Pages.asset("/v1/", "openapi.json", "application/json"),
        get(
            "/v1/health",
            STAFF,
            call -> Map.of("state", health.state(), "warnings", health.warnings())),
        Route.post("/v1/requests", REQUESTER, this::submit),
        get("/v1/requests", STAFF, this::list),
        get("/v1/requests/{id}", STAFF, this::status),
        Route.get("/v1/requests/{id}/report", STAFF, service::downloadReport),
        post(
            "/v1/requests/{id}/approve",
            APPROVER,
            call ->
                service.approve(
                    call.id(), call.staff(), call.body().only("plan").optional("plan"))),
        post(
            "/v1/requests/{id}/cancel",
            REQUESTER_OR_APPROVER,
            call ->
                service.cancel(call.id(), call.staff(), call.body().only("reason").text("reason"))),
        Route.post("/v1/requests/{id}/waive", APPROVER, this::waive),
        get("/v1/holds", STAFF, call -> Map.of("holds", service.client().holds().list())),
        Route.post("/v1/holds", REQUESTER_OR_APPROVER, this::hold),
        Route.post("/v1/holds/{id}/release", APPROVER, this::release),
        get(
            "/v1/exports",
            APPROVER,
            call -> Map.of("exports", service.exports().stream().map(Api::shown).toList())),
        Route.post("/v1/exports", APPROVER, this::export),
        Route.get("/v1/exports/{id}", APPROVER, service::downloadExport),
        Route.get("/v1/evidence", STAFF, service::downloadEvidence),
        get("/v1/evidence/verify", STAFF, call -> service.verify(call.http().queryParam("head"))),
        post(
            "/v1/evidence/find",
            STAFF,
            call -> service.find(call.body().people(service.settings()))),
        get(
            "/v1/retention",
            STAFF,
            call -> Map.of("tables", service.retention(), "no_window", service.withoutWindow())),
        get(
            "/v1/tables",
            STAFF,
            call -> Map.of("tables", service.tools().tables(service.deployment()))));
  }

  private static Route get(String path, Route.Access access, Function<Call, Object> answer) {
    return Route.get(path, access, call -> call.json(200, answer.apply(call)));
  }

  private static Route post(String path, Route.Access access, Function<Call, Object> answer) {
    return Route.post(path, access, call -> call.json(200, answer.apply(call)));
  }

  private void submit(Call call) {
    Request request = call.body().request(service.settings());
    service.submit(request, call.staff());
    call.http().header("Location", "/v1/requests/" + JsonService.encoded(request.id()));
    call.json(202, Map.of("request_id", request.id()));
  }

  private Object status(Call call) {
    return service.requests().view(call.id()).isEmpty() && service.wasSent(call.id())
        ? Map.of("request_id", call.id(), "status", "pending", "tables", List.of())
        : service.view(call.id());
  }

  private Page list(Call call) {
    String caseRef = call.query("case");
    Optional<Status> status = Words.parse(Status.class, call.query("status"));
    if (status.isEmpty() && !call.query("status").isEmpty()) {
      throw new Problem(
          400, "status must be one of: " + String.join(", ", Words.all(Status.class)) + ".");
    }
    boolean all = call.query("all").equals("true") || status.isPresent() || !caseRef.isEmpty();
    int offset = Call.number("offset", call.query("offset"), 0, 0, 999_999_999);
    int limit = Call.number("limit", call.query("limit"), 100, 1, MOST_LISTED);
    Predicate<Requests.Row> wanted =
        row ->
            (all || row.open() || row.unread())
                && status.orElse(row.status()) == row.status()
                && row.hasCase(caseRef);
    Requests.Found found = service.requests().list(wanted, offset, limit);
    int next = offset + found.requests().size();
    return new Page(found.requests(), found.total(), next < found.total() ? next : null);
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
