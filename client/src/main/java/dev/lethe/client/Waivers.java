package dev.lethe.client;

import dev.lethe.ledger.Event;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.RequestState;
import dev.lethe.subject.Deployment;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Checks a waiver before the ledger gets it. */
final class Waivers {
  private Waivers() {}

  static Event.Waived of(
      Deployment deployment,
      RequestState request,
      String table,
      String column,
      String reason,
      @Nullable String by) {
    List<String> open = Lifecycle.waivable(request.status(), request.outcome().notCovered());
    String given = (table + "." + column).toLowerCase(Locale.ROOT);
    // A table with no contract goes by its path, and its last folder will do if no other has that
    // name.
    List<String> meant = open.stream().filter(given::equalsIgnoreCase).limit(1).toList();
    if (meant.isEmpty()) {
      meant =
          open.stream().filter(hit -> hit.toLowerCase(Locale.ROOT).endsWith("/" + given)).toList();
    }
    if (meant.size() != 1) {
      throw new Denied(
          Denied.Ground.STALE_OR_LATE,
          open.isEmpty()
              ? "The deep search does not keep this request open, so there is nothing to waive."
              : "Name one of the columns that keep this request open: "
                  + String.join(", ", open)
                  + ".");
    }
    StaffWords words = new StaffWords(deployment, request);
    words.requireFit(reason);
    String hit = meant.get(0);
    int dot = hit.length() - column.length() - 1;
    return new Event.Waived(
        request.id(), hit.substring(0, dot), hit.substring(dot + 1), reason, words.recordable(by));
  }
}
