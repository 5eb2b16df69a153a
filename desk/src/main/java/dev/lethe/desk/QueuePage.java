package dev.lethe.desk;

import dev.lethe.ledger.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;

/**
 * The list of requests. A search is posted, since someone may type an address into it, and a URL
 * must hold none.
 */
final class QueuePage {
  private static final int PER_PAGE = 25;
  private static final Duration SOON = Duration.ofDays(7);

  private record Filter(String key, String label, String empty, Predicate<Requests.Row> test) {}

  private final Pages pages;
  private final DeskService service;

  QueuePage(Pages pages, DeskService service) {
    this.pages = pages;
    this.service = service;
  }

  List<Route> routes() {
    return List.of(
        Route.get("/", Route.Access.STAFF, call -> show(call, call.query("page"))),
        Route.post("/search", Route.Access.STAFF, call -> show(call, call.field("page"))));
  }

  private static List<Filter> filters(Staff staff) {
    Instant now = Instant.now();
    Instant soon = now.plus(SOON);
    return List.of(
        new Filter("open", "Open", "No request is open.", row -> row.open() || row.unread()),
        new Filter(
            "mine",
            "Waiting for me",
            "Nothing waits for your approval.",
            row ->
                row.status() == Status.AWAITING_APPROVAL
                    && !row.approved()
                    && staff.is(Role.APPROVER)
                    && !staff.sent(row.requesters())),
        new Filter(
            "stuck",
            "Stuck",
            "No request is held or unfinished.",
            row -> row.status() == Status.INCOMPLETE || row.status() == Status.HELD),
        new Filter(
            "due",
            "Due in 7 days",
            "Nothing is due in the next seven days.",
            row -> row.isDueBy(soon) && !row.isDueBy(now)),
        new Filter("late", "Late", "No request is late.", row -> row.isDueBy(now)),
        new Filter("all", "All", "There are no requests yet.", row -> !row.plan()));
  }

  private void show(Call call, String pageNumber) {
    List<Filter> filters = filters(call.staff());
    String search = call.field("search");
    Filter chosen =
        !search.isEmpty()
            ? new Filter(
                "",
                "",
                "No request has such a case reference. To find a person, use Audit.",
                row -> row.hasCase(search) || row.id().equals(search))
            : filters.stream()
                .filter(filter -> filter.key().equals(call.query("show")))
                .findFirst()
                .orElse(filters.get(0));
    int page = Call.number("page", pageNumber, 1, 1, 1_000_000);
    Requests.Found found = service.requests().list(chosen.test(), (page - 1) * PER_PAGE, PER_PAGE);
    List<Long> counts = service.requests().counts(filters.stream().map(Filter::test).toList());
    int last = Math.max(1, (found.total() + PER_PAGE - 1) / PER_PAGE);
    Model model =
        new Model()
            .with("search", search)
            .with("show", chosen.key())
            .with("empty", chosen.empty())
            .each(
                "filters",
                filters,
                filter -> {
                  long count = counts.get(filters.indexOf(filter));
                  return new Model()
                      .with("key", filter.key())
                      .with("label", filter.label())
                      .with("count", Wording.number(count))
                      .with("current", filter.key().equals(chosen.key()))
                      .with("urgent", count > 0 && filter.key().matches("mine|stuck|late"));
                })
            .each("requests", found.requests(), Wording::line)
            .with("paged", last > 1)
            .with("page", page)
            .with("pages", Wording.number(last))
            .with("previous", Math.min(page - 1, last))
            .with("next", page < last ? page + 1 : 0);
    pages.show(call, "queue", "/", "Queue", model);
  }
}
