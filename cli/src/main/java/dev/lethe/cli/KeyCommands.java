package dev.lethe.cli;

import static java.util.stream.Collectors.joining;

import dev.lethe.keys.Keys;
import dev.lethe.keys.VerifyingKey;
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
    description = "List and rotate keys, and export the public one.",
    subcommands = {
      KeyCommands.Show.class,
      KeyCommands.Rotate.class,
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
          Arrays.stream(Keys.Purpose.values()).map(new Keys(settings().keys())::summary).toList();
      answer(
          Map.of("keys", keys),
          () -> {
            TextTable listing = new TextTable("PURPOSE", "CURRENT", "OLDER", "ROTATES");
            keys.forEach(
                key ->
                    listing.row(
                        key.purpose(),
                        key.ids().isEmpty() ? "missing" : key.ids().get(key.ids().size() - 1),
                        Math.max(0, key.ids().size() - 1),
                        key.rotates() ? "yes" : "no"));
            listing.print(out());
          });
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
      Keys keys = new Keys(settings().keys());
      keys.rotate(purpose);
      answer(
          keys.summary(purpose),
          () ->
              out()
                  .println(
                      "Rotated the "
                          + Words.of(purpose)
                          + " key. Back it up, copy it to every host, and restart the apps, the"
                          + " eraser first."
                          + (purpose == Keys.Purpose.SIGNING
                              ? " Auditors need a new 'lethe keys export-public'."
                              : "")));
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
          new Keys(settings().keys())
              .signer().publicKeys().stream().map(VerifyingKey::pem).collect(joining());
      if (file == null) {
        out().print(pem);
      } else {
        write(file, pem);
      }
      return Lethe.FINE;
    }
  }
}
