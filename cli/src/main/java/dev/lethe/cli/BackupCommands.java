package dev.lethe.cli;

import dev.lethe.backup.Backup;
import dev.lethe.backup.Manifest;
import dev.lethe.backup.Restore;
import dev.lethe.client.RequestView;
import dev.lethe.delta.LakeTable;
import dev.lethe.embedded.DevStack;
import dev.lethe.embedded.EmbeddedBroker;
import dev.lethe.embedded.EmbeddedRegistry;
import dev.lethe.fault.Location;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.keys.PersonKeyStore;
import dev.lethe.ledger.Status;
import dev.lethe.request.LedgerState;
import dev.lethe.request.OpenLedger;
import dev.lethe.request.RequestState;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.shredding.KeyShredder;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.text.Words;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Saving and restoring what cannot be made again. */
final class BackupCommands {
  private BackupCommands() {}

  private abstract static class OnBackup extends ReportingCommand {
    @Parameters(
        paramLabel = "PLACE",
        arity = "0..1",
        description = "A folder, or one in a bucket (default: the setting 'backup').")
    private @Nullable String given;

    Place place(Settings settings) {
      if (given != null) {
        Place here = new Place(null, Path.of("").toAbsolutePath(), settings.lake().s3());
        return here.parse(given, new Location(Path.of("PLACE"), 1));
      }
      return settings
          .backup()
          .orElseThrow(
              () -> new Refusal("Name the backup's folder, or set 'backup' in the settings."));
    }
  }

  @Command(
      name = "backup",
      description = {
        "Save the keys, the ledger, the sealed ids, the suppressions and the person keys.",
        "It runs beside the apps, and replaces the backup that is there. Tables and wrapping keys"
            + " are not in it."
      })
  static final class Save extends OnBackup {
    @Override
    public Integer call() {
      Deployment deployment = deployment();
      Place place = place(deployment.settings());
      Manifest saved = Backup.save(deployment, Clock.systemUTC(), place);
      if (saved.keyStore() != null && !deployment.settings().backup().equals(Optional.of(place))) {
        tell(
            "The person keys in this backup open only until the next roll. Name this place as"
                + " 'backup' in the settings, and each roll saves there.");
      }
      printJson(Json.tree(saved).without(List.of("parts", "keys", "key_store")));
      say(
          "Saved the keys, %s of the ledger's entries, %s and %s to %s.\nThe ledger's head is %s.",
          saved.ledgerEntries(),
          Words.count(saved.suppressions(), "suppression"),
          Words.count(saved.personKeys(), "person key"),
          place.shown(),
          saved.ledgerHead());
      return Lethe.FINE;
    }
  }

  @Command(
      name = "restore",
      description = {
        "Bring back what a backup has and this deployment lacks, and erase again whoever is back.",
        "Put the tables back first, and start no app before it has said that all is ready."
      })
  static final class Load extends OnBackup {
    @Option(
        names = "--head",
        paramLabel = "HASH",
        description =
            "Refuse a ledger that does not reach this entry, from the newest evidence that you"
                + " have.")
    private @Nullable String head;

    @Option(
        names = "--accept-older",
        description = "Restore a ledger that is behind the published evidence.")
    private boolean acceptOlder;

    @Option(
        names = "--dev",
        description = "Run the broker and the registry of 'lethe dev' meanwhile.")
    private boolean dev;

    @Override
    public Integer call() {
      Deployment deployment = deployment();
      Settings settings = deployment.settings();
      Restore restore = new Restore(deployment, Clock.systemUTC(), place(settings));
      try (EmbeddedRegistry registry = dev ? DevStack.registry(settings) : null;
          EmbeddedBroker broker = dev ? DevStack.broker(settings) : null) {
        Restore.Result restored = restore.run(head, acceptOlder);
        if (restored.behind()) {
          String problem =
              "The ledger lacks published entries. Run 'lethe evidence accept', place the lost"
                  + " holds again, and run this once more.";
          return report(restored, List.of(), List.of(problem));
        }
        RecheckRun recheck = RecheckRun.of(deployment, err());
        return report(restored, recheck.requests(), problemsAfter(recheck, deployment));
      }
    }

    private static List<String> problemsAfter(RecheckRun recheck, Deployment deployment) {
      List<String> problems = new ArrayList<>(recheck.problems());
      LedgerState book = new OpenLedger(deployment.settings()).book();
      for (TableScope table : deployment.tables()) {
        if (book.lastChecked(table.name()).isPresent()
            && LakeTable.of(deployment, table.contract()).latest().isEmpty()) {
          problems.add(table.name() + " is missing. Put it back or create it, and run this again.");
        }
      }
      for (RequestState state : book.unfinished(Status.INCOMPLETE::equals)) {
        if (state.hasBegun()) {
          String id = state.id();
          problems.add("Request " + id + " is not erased again. See 'lethe status " + id + "'.");
        }
      }
      try (PersonKeyStore store = new PersonKeyStore(deployment.settings().custody())) {
        for (RequestState state : book.awaitingRoll()) {
          if (!KeyShredder.isDeleted(store, state)
              && KeyShredder.spared(deployment, book, state).isEmpty()) {
            problems.add(
                "The person keys of request %s are not deleted again. See the eraser's log."
                    .formatted(state.id()));
          }
        }
      }
      return problems;
    }

    private int report(Restore.Result restored, List<RequestView> requests, List<String> problems) {
      boolean ready = problems.isEmpty();
      printJson(
          Map.of("restored", restored, "requests", requests, "problems", problems, "ready", ready));
      say(
          "From the backup of %s, brought back %s, %s of the ledger's entries, %s and %s.",
          TextTable.time(restored.takenAt()),
          Words.count(restored.keys().size(), "key"),
          restored.ledgerEntries(),
          Words.count(restored.suppressions(), "suppression"),
          Words.count(restored.personKeys(), "person key"));
      for (RequestView request : requests) {
        say(
            "The people of request %s were back in the tables. It is now %s.",
            request.requestId(), Words.of(request.status()));
      }
      if (restored.personKeys() > 0) {
        say(
            "Person keys that were made after the backup are lost, and their values do"
                + " not open.");
      }
      problems.forEach(this::say);
      say(
          ready
              ? "Ready. If Kafka's topics were lost, run 'lethe table resume' for each"
                  + " streamed table. Then start the apps."
              : "Not ready. Keep readers and streams away.");
      return ready ? Lethe.FINE : Lethe.NO;
    }
  }
}
