package dev.lethe.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.keys.Keys;
import dev.lethe.keys.PersonKeyStore;
import dev.lethe.keys.VerifyingKey;
import dev.lethe.ledger.Status;
import dev.lethe.request.OpenLedger;
import dev.lethe.request.RequestState;
import dev.lethe.settings.Settings;
import dev.lethe.shredding.KeyShredder;
import dev.lethe.subject.Deployment;
import dev.lethe.text.Words;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "keys",
    description = "List, rotate, wrap and shred keys, and export the public one.",
    subcommands = {
      KeyCommands.Show.class,
      KeyCommands.Rotate.class,
      KeyCommands.Wrap.class,
      KeyCommands.Shred.class,
      KeyCommands.ExportPublic.class
    })
final class KeyCommands {
  @Command(
      name = "list",
      description = "Show each key's fingerprint, and no secret. Exits 1 if one is missing.")
  static final class Show extends ReportingCommand {
    @Override
    public Integer call() {
      List<Keys.Summary> keys =
          Arrays.stream(Keys.Purpose.values()).map(Keys.of(settings())::summary).toList();
      printJson(Map.of("keys", keys));
      TextTable listing = new TextTable("PURPOSE", "CURRENT", "OLDER", "ROTATES");
      for (Keys.Summary key : keys) {
        String current = Iterables.getLast(key.ids(), "missing");
        int older = Math.max(0, key.ids().size() - 1);
        listing.row(key.purpose(), current, older, key.rotates() ? "yes" : "no");
      }
      listing.print(out());
      return keys.stream().anyMatch(key -> key.ids().isEmpty()) ? Lethe.NO : Lethe.FINE;
    }
  }

  @Command(
      name = "rotate",
      description = "Use a new key from now on. What the old ones signed or encrypted still opens.")
  static final class Rotate extends ReportingCommand {
    @Parameters(
        paramLabel = "PURPOSE",
        description = "signing, encryption or sealing. The others cannot rotate.")
    private Keys.Purpose purpose;

    @Override
    public Integer call() {
      Keys keys = Keys.of(settings());
      keys.rotate(purpose);
      printJson(keys.summary(purpose));
      say(
          "Rotated the %s key. Back it up, copy it to every host, and restart the apps, the eraser"
              + " first.%s",
          Words.of(purpose),
          purpose == Keys.Purpose.SIGNING
              ? " Auditors need a new 'lethe keys export-public'."
              : "");
      return Lethe.FINE;
    }
  }

  @Command(
      name = "export-public",
      description = "Print the public signing keys, old ones too, in PEM.")
  static final class ExportPublic extends Subcommand {
    @Option(names = "--out", paramLabel = "FILE", description = "Write to this file instead.")
    private @Nullable Path file;

    @Override
    public Integer call() {
      String pem =
          Keys.of(settings()).signer().publicKeys().stream()
              .map(VerifyingKey::pem)
              .collect(joining());
      if (file == null) {
        out().print(pem);
      } else {
        write(file, pem);
      }
      return Lethe.FINE;
    }
  }

  @Command(
      name = "wrap",
      description = {
        "Move this host's keys under the KMS that kms.uri names.",
        "The keys stay the same, so every token, ciphertext and signature stays valid."
      })
  static final class Wrap extends ReportingCommand {
    @Override
    public Integer call() {
      Settings settings = settings();
      if (settings.custody().kms().uris().isEmpty()) {
        throw new Refusal("The settings name no KMS. Set kms.uri.");
      }
      Keys keys = Keys.of(settings);
      List<Keys.Purpose> present = Arrays.stream(Keys.Purpose.values()).filter(keys::has).toList();
      if (present.isEmpty()) {
        throw new Refusal(
            "There are no keys in "
                + settings.keys()
                + ". In a new set-up, 'lethe init' makes them under the KMS.");
      }
      present.forEach(keys::wrap);
      printJson(Map.of("wrapped", present));
      say(
          "Wrapped "
              + Words.count(present.size(), "key")
              + ". Earlier copies of the folder still have them in clear: back up"
              + " again, and destroy those."
              + (settings.usesPersonKeys()
                  ? " 'lethe keys shred' moves the wrapping key under the KMS too."
                  : ""));
      return Lethe.FINE;
    }
  }

  @Command(
      name = "shred",
      description = {
        "Roll the wrapping key now, so that no old copy of the store opens a deleted person key.",
        "It runs beside the apps. Without --confirm it only says what waits."
      })
  static final class Shred extends ReportingCommand {
    private static final String NO_BACKUP =
        "A roll makes every earlier copy of the store useless, and the settings name no 'backup' to"
            + " save a new one to.";

    @Option(
        names = "--confirm",
        paramLabel = "SHRED",
        description = "Destroy the old wrapping key.")
    private @Nullable String confirm;

    @Override
    public Integer call() {
      boolean confirmed = isConfirmed(confirm, "SHRED");
      Deployment deployment = deployment();
      Settings settings = deployment.settings();
      List<String> waiting = waiting(settings);
      if (!settings.usesPersonKeys() && waiting.isEmpty()) {
        throw new Refusal("No subject type has person keys. Set 'person_keys: true' on one.");
      }
      if (settings.backup().isEmpty()) {
        tell(NO_BACKUP);
      }
      if (!confirmed) {
        printJson(Map.of("waiting", waiting));
        say(
            "The deleted keys of %s wait for a roll, which shreds them once the purge has ended. To"
                + " roll, add --confirm SHRED",
            Words.count(waiting.size(), "request"));
        return Lethe.FINE;
      }
      KeyShredder.Result result = KeyShredder.run(deployment);
      List<String> left = waiting(settings).stream().filter(waiting::contains).toList();
      printJson(Json.tree(result).putPOJO("waiting", left));
      say(
          "Wrapped %s under wrapping key %s, and destroyed the older ones. That has shredded the"
              + " keys of %s.",
          Words.count(result.keys(), "person key"),
          result.generation(),
          Words.count(result.requests().size(), "request"));
      left.forEach(id -> say(whyLeft(deployment, id)));
      return left.isEmpty() ? Lethe.FINE : Lethe.NO;
    }

    private static String whyLeft(Deployment deployment, String id) {
      RequestState request = new OpenLedger(deployment.settings()).request(id);
      try (PersonKeyStore store = new PersonKeyStore(deployment.settings().custody())) {
        return KeyShredder.isDeleted(store, request) && request.status() == Status.APPLIED
            ? "Request "
                + id
                + " keeps its sealed profile until its purge has ended, and is shredded then."
                + " See 'lethe purge'."
            : "The keys of request "
                + id
                + " are back, from an older copy of the store. Run 'lethe"
                + " recheck', and then this again.";
      }
    }

    private static List<String> waiting(Settings settings) {
      return new OpenLedger(settings).book().awaitingRoll().stream().map(RequestState::id).toList();
    }
  }
}
