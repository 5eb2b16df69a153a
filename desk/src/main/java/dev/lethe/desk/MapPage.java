package dev.lethe.desk;

import static java.util.stream.Collectors.joining;

import dev.lethe.contract.Field;
import dev.lethe.contract.Masking;
import dev.lethe.fault.Faults;
import dev.lethe.scan.Column;
import dev.lethe.scan.Guess;
import dev.lethe.scan.Scanned;
import dev.lethe.scan.Scanner;
import dev.lethe.settings.Place;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.TableScope;
import dev.lethe.text.Words;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Where personal data is declared to be, and where a scan found it undeclared. */
final class MapPage {
  private record Scan(Instant at, List<Scanned> tables) {}

  private record Undeclared(String table, String column, String kind, String sure) {}

  private final Pages pages;
  private final DeskService service;
  private @Nullable CompletableFuture<Scan> scan;
  private @Nullable Deployment scannedUnder;

  MapPage(Pages pages, DeskService service) {
    this.pages = pages;
    this.service = service;
  }

  List<Route> routes() {
    return List.of(
        Route.get("/map", Route.Access.STAFF, this::show),
        Route.post(
            "/map/scan",
            Route.Access.STAFF,
            call -> {
              rescan();
              call.redirect("/map");
            }));
  }

  // One runs at a time, since it can take minutes.
  private synchronized void rescan() {
    if (scan != null && scan.isDone()) {
      scan = null;
    }
  }

  /** The last scan, which is started if there is none under these contracts. */
  private synchronized CompletableFuture<Scan> scan(Deployment deployment) {
    if (!deployment.equals(scannedUnder)) {
      rescan();
    }
    if (scan == null) {
      scannedUnder = deployment;
      Place lake = deployment.settings().lake();
      Scanner scanner = new Scanner(Clock.systemUTC());
      scan =
          CompletableFuture.supplyAsync(
              () ->
                  new Scan(Instant.now(), scanner.tables(lake, deployment, true, progress -> {})));
    }
    return scan;
  }

  private void show(Call call) {
    Deployment deployment = service.deployment();
    List<String> pending =
        service.inForce().map(inForce -> inForce.lacks(deployment)).orElse(List.of());
    Model model =
        new Model()
            .each(
                "tables",
                deployment.tablesAndFolders(),
                table -> table(table).with("pending", pending.contains(table.name())));
    CompletableFuture<Scan> last = scan(deployment);
    try {
      Scan done = last.getNow(null);
      if (done == null) {
        model.with("scanning", true);
      } else {
        findings(done, model);
      }
    } catch (CompletionException failure) {
      model.with("error", "The scan failed. " + Faults.describe(failure));
    }
    pages.show(call, "map", "/map", "Data map", model);
  }

  private static void findings(Scan scan, Model model) {
    List<Undeclared> undeclared = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    for (Scanned table : scan.tables()) {
      String name = table.name() + (table.scope() == null ? " (no contract)" : "");
      for (Column column : table.columns()) {
        Guess guess = table.personal().get(column);
        if (guess != null && !table.isDeclared(column)) {
          String kind = Words.of(guess.kind()).replace('_', ' ');
          String sure = Math.round(guess.confidence() * 100) + "%";
          undeclared.add(new Undeclared(name, column.path(), kind, sure));
        }
      }
      if (table.problem() != null) {
        notes.add(table.name() + " was not scanned. " + table.problem());
      }
    }
    model
        .with("scanned", Wording.time(scan.at()))
        .each("undeclared", undeclared)
        .each("notes", notes);
  }

  private static Model table(TableScope table) {
    List<Field> personal =
        table
            .contract()
            .allFields()
            .filter(
                field ->
                    field.personal()
                        || field.masking().isPresent()
                        || table.textColumns().contains(field))
            .toList();
    return new Model()
        .with("name", table.name())
        .with("copy", table.copyOf().orElse(null))
        .with("unreached", table.isOutOfReach() && table.subjectTypes().isEmpty())
        .with(
            "ways",
            table.keyColumns().stream()
                .filter(KeyColumn::isLast)
                .map(MapPage::way)
                .collect(joining("; ")))
        .each("columns", personal, MapPage::column);
  }

  private static String way(KeyColumn key) {
    SubjectType.Link link = key.link();
    String by = link == null ? "id" : link.name() + " (from " + link.sources() + ")";
    return key.type().name() + " by " + by + " in " + key.path();
  }

  private static Model column(Field field) {
    String stored = field.masking().map(MapPage::stored).orElse("As it came");
    return new Model().with("column", field.path()).with("stored", stored);
  }

  private static String stored(Masking masking) {
    return switch (masking.strategy()) {
      case HASH -> "Hashed";
      case REDACT -> "Replaced by a marker";
      case NULLIFY -> "Left out";
      case PARTIAL -> "Partly hidden";
      case ENCRYPT -> "Encrypted";
    };
  }
}
