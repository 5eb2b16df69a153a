package dev.lethe.desk;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.lethe.client.People;
import dev.lethe.client.Request;
import dev.lethe.client.RequestView;
import dev.lethe.digest.Hmac;
import dev.lethe.export.StoredExports;
import dev.lethe.fault.Refusal;
import dev.lethe.id.SubjectIds;
import dev.lethe.ledger.Status;
import dev.lethe.request.OpenLedger;
import dev.lethe.settings.Settings;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.TableScope;
import dev.lethe.text.Words;
import dev.lethe.wire.Confirmation;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A new erasure or export: the form, then the plan, then the confirmation. Between those, the ids
 * are only in memory.
 */
final class NewRequestPage {
  private static final int MOST_DRAFT_CHARACTERS = 16 << 20;

  private record Draft(
      String owner, boolean export, People people, String caseRef, @Nullable Instant asked) {}

  private final Cache<String, Draft> drafts =
      CacheBuilder.newBuilder()
          .expireAfterWrite(Duration.ofHours(1))
          .concurrencyLevel(1)
          .maximumWeight(MOST_DRAFT_CHARACTERS)
          .<String, Draft>weigher(
              (id, draft) ->
                  1000 + draft.people().ids().stream().mapToInt(one -> one.length() + 50).sum())
          .build();
  private final Pages pages;
  private final DeskService service;
  private final PeopleForm people;

  NewRequestPage(Pages pages, DeskService service) {
    this.pages = pages;
    this.service = service;
    this.people = new PeopleForm(service, true);
  }

  List<Route> routes() {
    return List.of(
        Route.get("/new", Route.Access.REQUESTER_OR_APPROVER, call -> show(call, new Model())),
        Route.post("/new", Route.Access.REQUESTER_OR_APPROVER, Pages.form(this::draft, this::show)),
        Route.get(
            "/new/{id}", Route.Access.REQUESTER_OR_APPROVER, call -> review(call, new Model())),
        Route.post(
            "/new/{id}/erase", Route.Access.REQUESTER, Pages.form(this::erase, this::review)),
        Route.post(
            "/new/{id}/export", Route.Access.APPROVER, Pages.form(this::export, this::review)),
        Route.get("/exports", Route.Access.APPROVER, this::exports),
        Route.get("/exports/{id}", Route.Access.APPROVER, service::downloadExport));
  }

  private void show(Call call, Model model) {
    model.with("export", call.field("kind").equals("export") || !call.staff().is(Role.REQUESTER));
    pages.show(call, "new", "/new", "New request", people.offer(call, model));
  }

  private void draft(Call call) throws IOException {
    boolean export = call.field("kind").equals("export");
    if (!call.staff().is(export ? Role.APPROVER : Role.REQUESTER)) {
      throw new Problem(
          403,
          export ? "An export needs the role approver." : "An erasure needs the role requester.");
    }
    Draft draft =
        new Draft(
            call.staff().name(),
            export,
            people.read(call),
            OpenLedger.requireCase(call.field("case")),
            asked(call.field("asked")));
    if (SubjectIds.occurIn(draft.caseRef(), draft.people().ids())) {
      throw new Refusal(
          "The case reference contains one of the ids, and the record must name no one. Use your"
              + " ticket's number.");
    }
    String id = Hmac.randomHex().substring(0, 16);
    if (!export) {
      service.submit(Request.plan(draft.people()).withId(planId(id)), call.staff());
    }
    drafts.put(id, draft);
    call.redirect("/new/" + id);
  }

  private static String planId(String draft) {
    return "p" + draft;
  }

  // It follows from the draft, so that a second click sends no second request.
  private static String requestId(String draft) {
    return "r" + draft;
  }

  private static @Nullable Instant asked(String day) {
    try {
      Instant start =
          day.isEmpty() ? null : LocalDate.parse(day).atStartOfDay(ZoneOffset.UTC).toInstant();
      // East of Greenwich, today begins before it does in UTC.
      if (start != null
          && (start.isAfter(Instant.now().plus(Duration.ofHours(14)))
              || start.isBefore(Instant.parse("1980-01-01T00:00:00Z")))) {
        throw new Refusal(
            "The day on which they asked lies in the future, or too far back. Check its year.");
      }
      return start != null && start.isBefore(Instant.now()) ? start : null;
    } catch (DateTimeParseException malformed) {
      throw new Refusal("Write the day on which they asked as year-month-day, such as 2026-03-31.");
    }
  }

  private Draft own(Call call) {
    Draft draft = drafts.getIfPresent(call.id());
    if (draft == null || !draft.owner().equals(call.staff().name())) {
      throw new Problem(
          404,
          "This draft has been sent, or is over an hour old. Look in the queue, or make a new"
              + " request.");
    }
    return draft;
  }

  private void review(Call call, Model model) {
    Draft draft = own(call);
    SubjectType type = service.settings().subject(draft.people().subjectType());
    Settings.Erasure rules = service.settings().erasure();
    model
        .with("id", call.id())
        .with("export", draft.export())
        .with("case", draft.caseRef())
        .with("people", Wording.people(draft.people().ids().size(), type.name()))
        .each("values", draft.people().ids().stream().limit(10).toList())
        .with("more", Math.max(0, draft.people().ids().size() - 10))
        .with("waits", rules.approval() || !rules.grace().isZero())
        .with("needs_approval", rules.approval());
    if (draft.export()) {
      model.each(
          "sources",
          service.deployment().tablesAndFolders().stream()
              .filter(table -> table.isInScopeOf(type) || !table.keyColumns(type).isEmpty())
              .map(TableScope::name)
              .toList());
    } else {
      RequestView plan = service.requests().view(planId(call.id())).orElse(null);
      if (plan != null && plan.status() != Status.ACCEPTED) {
        Wording.findings(plan, model)
            .with("answered", true)
            .with("planned", plan.status() == Status.PLANNED);
      }
    }
    pages.show(
        call, "review", "/new", draft.export() ? "Check the export" : "Check the plan", model);
  }

  private void erase(Call call) {
    String id = requestId(call.id());
    if (!service.wasSent(id)) {
      Draft draft = own(call);
      if (draft.export() || !call.field("confirm").equals(Confirmation.ERASE)) {
        throw new Refusal("Type ERASE, in capitals, to confirm. Nothing was sent.");
      }
      service.submit(
          new Request(
              id,
              draft.people(),
              draft.caseRef(),
              Confirmation.ERASE,
              planId(call.id()),
              !call.field("bulk").isEmpty(),
              Optional.ofNullable(draft.asked()).map(Instant::toString).orElse(null)),
          call.staff());
      drafts.invalidate(call.id());
    }
    call.redirect("/requests/" + id);
  }

  private void export(Call call) {
    Draft draft = own(call);
    service.export(draft.people(), draft.caseRef(), call.staff());
    drafts.invalidate(call.id());
    call.redirect("/exports");
  }

  private void exports(Call call) {
    Model model = new Model().each("exports", service.exports(), NewRequestPage::line);
    pages.show(call, "exports", "/exports", "Exports", model);
  }

  private static Model line(StoredExports.Stored stored) {
    long rows = stored.tables().values().stream().mapToLong(Integer::longValue).sum();
    String content =
        Words.count(rows, "row") + " from " + Words.count(stored.tables().size(), "table");
    return new Model()
        .with("id", stored.exportId())
        .with("case", stored.caseRef())
        .with("by", stored.by())
        .with("made", Wording.time(stored.madeAt()))
        .with("expires", Wording.time(stored.expiresAt()))
        .each("notes", stored.problems())
        .with("content", stored.tables().isEmpty() ? "Nothing was found" : content);
  }
}
