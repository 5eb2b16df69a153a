package dev.lethe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lethe.keys.Keys;
import dev.lethe.keys.Opened;
import dev.lethe.keys.PersonKeys;
import dev.lethe.settings.Settings;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "decrypt",
    description = "Open values that 'masking: encrypt' wrote, and print them in clear.")
final class DecryptCommand extends ReportingCommand {
  @Parameters(
      paramLabel = "CIPHERTEXT",
      description = "Values that start with enc: (default: the lines of standard input).")
  private @Nullable List<String> ciphertexts;

  @Override
  public Integer call() {
    Settings settings = settings();
    PersonKeys keys = new PersonKeys(settings, Keys.of(settings));
    List<String> given =
        ciphertexts != null
            ? ciphertexts
            : new BufferedReader(new InputStreamReader(System.in, UTF_8))
                .lines()
                .filter(line -> !line.isBlank())
                .toList();
    List<@Nullable String> values = new ArrayList<>();
    List<Integer> erased = new ArrayList<>();
    for (String ciphertext : given) {
      Opened opened = keys.decrypt(ciphertext.strip());
      values.add(opened.value());
      if (opened.erased()) {
        erased.add(values.size());
        tell("Value " + values.size() + " is an erased person's.");
      } else if (opened.value() == null) {
        tell("Value " + values.size() + " does not open: " + Opened.WHY_NOT + ".");
      }
    }
    printJson(Map.of("values", values, "erased", erased));
    values.forEach(value -> say(requireNonNullElse(value, "")));
    return values.contains(null) ? Lethe.NO : Lethe.FINE;
  }
}
