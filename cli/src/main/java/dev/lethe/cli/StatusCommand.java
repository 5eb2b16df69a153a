package dev.lethe.cli;

import static java.util.Objects.requireNonNull;

import dev.lethe.client.RequestView;
import dev.lethe.ledger.Reason;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "status",
    description = {
      "Show one request, or list the open ones, most urgent first.",
      "The list exits 1 when a request is overdue or has expired unread. It reads the ledger, and"
          + " needs no server."
    })
final class StatusCommand extends ReportingCommand {
  @Parameters(arity = "0..1", paramLabel = "REQUEST", description = "A request_id.")
  private @Nullable String requestId;

  @Option(names = "--all", description = "Also list plans, and rejected and complete requests.")
  private boolean all;

  @Override
  public Integer call() {
    if (requestId != null) {
      RequestView view = client().status(requestId);
      printJson(view);
      RequestText.print(view, out());
      return view.status().isNo() || view.overdue() ? Lethe.NO : Lethe.FINE;
    }
    List<RequestView> views = client().requests(all);
    printJson(Map.of("requests", views));
    print(views);
    boolean lost = !all && views.stream().anyMatch(view -> view.reason() == Reason.EXPIRED_UNREAD);
    return lost || views.stream().anyMatch(RequestView::overdue) ? Lethe.NO : Lethe.FINE;
  }

  private void print(List<RequestView> views) {
    if (views.isEmpty()) {
      say(all ? "There are no requests." : "No request is open.");
      return;
    }
    TextTable listing = new TextTable("REQUEST", "STATUS", "CASE", "SUBJECTS", "DUE", "WAITS FOR");
    for (RequestView view : views) {

      Object waitsFor =
          view.reason() == null && view.purgeAt() != null
              ? "purge at " + TextTable.time(view.purgeAt())
              : view.reason();
      String status = view.standing();
      listing.row(
          view.requestId(), status, view.caseRef(), view.subjectCount(), due(view), waitsFor);
    }
    listing.print(out());
  }

  private static @Nullable String due(RequestView view) {
    if (view.dueAt() == null) {
      return null;
    }
    String late =
        view.late() ? " LATE, applied " + TextTable.time(requireNonNull(view.appliedAt())) : "";
    return TextTable.time(view.dueAt()) + (view.overdue() ? " OVERDUE" : late);
  }
}
