package dev.lethe.desk;

import dev.lethe.contract.Masking;
import dev.lethe.fault.Faults;
import dev.lethe.scan.Scanned;
import dev.lethe.scan.Scanner;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.text.Words;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where personal data is declared to be, and where a scan found it undeclared. */
final class MapPage {
  private record Scan(Instant at, List<Scanned> tables) {}

  private final Pages pages;
  private final DeskService service;
  private @Nullable CompletableFuture<Scan> scan;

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

  /** The last scan, which is started if there is none. */
  private synchronized CompletableFuture<Scan> scan() {
    if (scan == null) {
      Deployment deployment = service.deployment();
      scan =
          CompletableFuture.supplyAsync(
              () ->
                  new Scan(
                      Instant.now(),
                      Scanner.tables(
                          deployment.settings().lake(), deployment, true, progress -> {})));
    }
    return scan;
  }

  private void show(Call call) {
    Deployment deployment = service.deployment();
    Model model = new Model().each("tables", deployment.tablesAndFolders(), MapPage::table);
    CompletableFuture<Scan> last = scan();
    try {
      Optional.ofNullable(last.getNow(null))
          .ifPresentOrElse(
              done ->
                  model
                      .with("scanned", Wording.time(done.at()))
                      .each(
                          "undeclared",
                          done.tables().stream().flatMap(MapPage::undeclared).toList(),
                          found -> found)
                      .each(
                          "notes",
                          done.tables().stream().filter(table -> table.problem() != null).toList(),
                          table ->
                              Wording.text(table.name() + " was not scanned. " + table.problem())),
              () -> model.with("scanning", true));
    } catch (CompletionException failure) {
      model.with("error", "The scan failed. " + Faults.describe(failure));
    }
    pages.show(call, "map", "/map", "Data map", model);
  }

  private static Stream<Model> undeclared(Scanned table) {
    return table.columns().stream()
        .filter(column -> !table.isDeclared(column))
        .flatMap(
            column ->
                Stream.ofNullable(table.personal().get(column))
                    .map(
                        guess ->
                            new Model()
                                .with(
                                    "table",
                                    table.name() + (table.scope() == null ? " (no contract)" : ""))
                                .with("column", column.path())
                                .with("kind", Words.of(guess.kind()).replace('_', ' '))
                                .with("sure", Math.round(guess.confidence() * 100) + "%")));
  }

  private static Model table(TableScope table) {
    List<String> ways =
        table.keyColumns().stream()
            .map(
                key ->
                    key.type().name()
                        + " by "
                        + Optional.ofNullable(key.link())
                            .map(link -> link.name() + " (from " + link.from().text() + ")")
                            .orElse("id")
                        + " in "
                        + key.field().path())
            .toList();
    return new Model()
        .with("name", table.name())
        .with("copy", table.copyOf().orElse(null))
        .with("unreached", table.isOutOfReach() && table.subjectTypes().isEmpty())
        .with("ways", String.join("; ", ways))
        .each(
            "columns",
            table
                .contract()
                .allFields()
                .filter(
                    field ->
                        field.personal()
                            || field.masking().isPresent()
                            || table.textColumns().contains(field))
                .toList(),
            field ->
                new Model()
                    .with("column", field.path())
                    .with("stored", field.masking().map(MapPage::stored).orElse("As it came")));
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
