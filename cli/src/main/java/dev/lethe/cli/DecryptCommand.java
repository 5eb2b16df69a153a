package dev.lethe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lethe.keys.Encryption;
import dev.lethe.keys.Keys;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
    Encryption encryption = new Keys(settings().keys()).encryption();
    List<String> given =
        ciphertexts != null
            ? ciphertexts
            : new BufferedReader(new InputStreamReader(System.in, UTF_8))
                .lines()
                .filter(line -> !line.isBlank())
                .toList();
    List<@Nullable String> values = new ArrayList<>();
    for (String ciphertext : given) {
      Optional<String> clear = encryption.decrypt(ciphertext.strip());
      values.add(clear.orElse(null));
      if (clear.isEmpty()) {
        err()
            .println(
                "Value "
                    + values.size()
                    + " does not open: it is no ciphertext of Lethe's, was changed, or was made"
                    + " under another key.");
      }
    }
    answer(
        Map.of("values", values),
        () -> values.forEach(value -> out().println(requireNonNullElse(value, ""))));
    return values.contains(null) ? Lethe.NO : Lethe.FINE;
  }
}
