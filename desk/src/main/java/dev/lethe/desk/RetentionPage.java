package dev.lethe.desk;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.ledger.Retention;
import dev.lethe.text.Words;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tables against their retention windows, and how the streams and webhooks are doing. */
final class RetentionPage {
  private final Pages pages;
  private final DeskService service;
  private final Health health;
  private final List<Webhook> webhooks;

  RetentionPage(Pages pages, DeskService service, Health health, List<Webhook> webhooks) {
    this.pages = pages;
    this.service = service;
    this.health = health;
    this.webhooks = webhooks;
  }

  List<Route> routes() {
    return List.of(Route.get("/retention", Route.Access.STAFF, this::show));
  }

  private void show(Call call) {
    Model model =
        new Model()
            .with("no_window", String.join(", ", service.withoutWindow()))
            .each("webhooks", webhooks.stream().flatMap(hook -> hook.problem().stream()).toList())
            .each("tables", service.retention(), RetentionPage::table);
    try {
      if (health.state() == Health.State.NO_KAFKA) {
        throw new Refusal("Kafka does not answer.");
      }
      model.each("streams", service.tools().streams(service.deployment()), RetentionPage::stream);
    } catch (Refusal failure) {
      model.with("streams_unknown", Faults.describe(failure));
    }
    pages.show(call, "retention", "/retention", "Retention and streams", model);
  }

  private static Model table(Retention table) {
    return new Model()
        .with("name", table.table())
        .with("badge", badge(table.status()))
        .with("window", window(requireNonNullElse(table.window(), "")))
        .with("oldest", Wording.day(table.oldest()))
        .with("expired", Wording.number(table.rowsExpired()))
        .each("notes", table.notes());
  }

  private static Model stream(Tools.StreamState stream) {
    Model moving =
        stream.rejected() > 0
            ? Wording.badge("Some rejected", "warn")
            : Wording.badge("Keeping up", "good");
    return new Model()
        .with("name", stream.table())
        .with("behind", Wording.number(stream.behind()))
        .with("rejected", Wording.number(stream.rejected()))
        .with("badge", stream.problems().isEmpty() ? moving : Wording.badge("Stopped", "bad"))
        .each("notes", stream.problems());
  }

  private static String window(String given) {
    Matcher period = Pattern.compile("P(\\d{1,9})([DWMY])").matcher(given);
    return period.matches()
        ? Words.count(
            Long.parseLong(period.group(1)),
            List.of("day", "week", "month", "year").get("DWMY".indexOf(period.group(2))))
        : given;
  }

  private static Model badge(Retention.Result result) {
    return switch (result) {
      case BREACHED -> Wording.badge("Kept too long", "bad");
      case ERROR -> Wording.badge("Could not be checked", "bad");
      case NO_DATA -> Wording.badge("Empty", "plain");
      case PASSED -> Wording.badge("Within its window", "good");
      case PLANNED, APPLIED, HELD, PURGED -> Wording.badge("Being deleted from", "plain");
    };
  }
}
