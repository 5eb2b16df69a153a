package dev.lethe.cli;

import dev.lethe.adopt.Adoption;
import dev.lethe.client.Adoptions;
import dev.lethe.client.RequestView;
import dev.lethe.text.Words;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "adopt",
    description = {
      "Show the changes to contracts and settings that would erase a request's findings.",
      "Confirmed, it writes them, and waits for the request's next outcome."
    })
final class AdoptCommand extends ReportingCommand {
  @Parameters(paramLabel = "REQUEST", description = "A request that its findings keep open.")
  private String request;

  @Option(
      names = "--confirm",
      paramLabel = "ADOPT",
      description = "Write the changes. What they then erase cannot be brought back.")
  private @Nullable String confirm;

  @Option(names = "--as", paramLabel = "NAME", description = "Your name, for the ledger.")
  private @Nullable String by;

  @Override
  public Integer call() {
    boolean confirmed = isConfirmed(confirm, "ADOPT");
    Adoptions adoptions = new Adoptions(settings());
    Adoption adoption = adoptions.preview(request);
    boolean adopts = confirmed && !adoption.files().isEmpty();
    print(adoption);
    Map<String, Object> document = new LinkedHashMap<>();
    document.put("request_id", request);
    document.put("adopted", adopts);
    document.put(
        "files", adoption.files().stream().map(change -> change.file().toString()).toList());
    document.put("diff", adoption.diff());
    document.put("declared", adoption.declared());
    document.put("left", adoption.left());
    document.put("rows", adoption.rows());
    document.put("reopens", adoption.reopens());
    if (!adopts) {
      printJson(document);
      say(
          !adoption.files().isEmpty()
              ? "Nothing was changed. To write these changes and erase the rows, add: --confirm"
                  + " ADOPT"
              : adoption.left().isEmpty()
                  ? "The request has no findings to adopt."
                  : "There is nothing that Lethe can declare.");
      return confirmed && !adoption.left().isEmpty() ? Lethe.NO : Lethe.FINE;
    }
    adoptions.adopt(request, adoption, by);
    tell("Wrote " + Words.count(adoption.files().size(), "file") + ".");
    RecheckRun.of(deployment(), err());
    RequestView view = client().status(request);
    document.put("request", view);
    printJson(document);
    RequestText.print(view, out());
    return view.status().isNo() ? Lethe.NO : Lethe.FINE;
  }

  private void print(Adoption adoption) {
    for (Adoption.Declared site : adoption.declared()) {
      say(site.place() + ": " + String.join(" ", site.how()));
    }
    if (!adoption.files().isEmpty()) {
      say("\n" + adoption.diff());
      TextTable rows = new TextTable("TABLE", "TO CHANGE");
      adoption.rows().forEach(rows::row);
      rows.print(out());
      say("");
    }
    if (!adoption.reopens().isEmpty()) {
      say(
          "The people of these requests are in those places too, and will be erased from them: %s.",
          String.join(", ", adoption.reopens()));
    }
    if (!adoption.files().isEmpty() && settings().erasure().approval()) {
      say("The wider plan will wait for a new approval.");
    }
    for (Adoption.Left site : adoption.left()) {
      say("Left in %s (%s): %s", site.place(), String.join(", ", site.columns()), site.advice());
    }
  }
}
