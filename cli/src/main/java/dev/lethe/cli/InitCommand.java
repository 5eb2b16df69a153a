package dev.lethe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.fault.Location;
import dev.lethe.keys.Keys;
import dev.lethe.ledger.Ledger;
import dev.lethe.settings.Settings;
import dev.lethe.text.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import picocli.CommandLine.Command;

@Command(
    name = "init",
    description = "Write the settings and keys that are missing. Nothing is overwritten.")
final class InitCommand extends ReportingCommand {
  @Override
  public Integer call() throws IOException {
    List<Path> created = new ArrayList<>();
    if (!Files.exists(settingsFile())
        && DurableFiles.create(
            settingsFile(), IOUtils.resourceToString("/dev/lethe/cli/lethe.yaml", UTF_8))) {
      created.add(settingsFile().toAbsolutePath());
    }
    Settings settings = settings();
    Keys keys = Keys.of(settings);
    boolean inUse = Ledger.mayExist(settings);
    created.addAll(keys.createMissing());
    DurableFiles.create(settings.keys().resolve(".gitignore"), "*\n");
    if (Files.notExists(settings.contracts())) {
      created.add(Files.createDirectories(settings.contracts()));
    }
    if (inUse && created.stream().anyMatch(file -> file.startsWith(settings.keys()))) {
      tell(
          "New keys do not open what old ones wrote. If this lake has been used and its keys"
              + " were lost, restore them over the new ones.");
    }
    printJson(Map.of("created", created.stream().map(Path::toString).toList()));
    created.forEach(file -> say("Created " + new Location(file, 1).shownFile()));
    say(
        created.isEmpty()
            ? "Nothing was missing."
            : "Back up the keys. Then add your contracts, fill in 'streams' and"
                + " 'subjects', and run 'lethe check'.");
    return Lethe.FINE;
  }
}
