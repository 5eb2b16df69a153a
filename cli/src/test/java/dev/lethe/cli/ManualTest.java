package dev.lethe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Reason;
import dev.lethe.record.Rejection;
import dev.lethe.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** Holds the reference pages to the code. */
class ManualTest {
  private static String page(String name) throws IOException {
    return Files.readString(Setups.root().resolve("docs/" + name + ".md"));
  }

  private static List<String> quoted(Stream<String> words) {
    return words.map(word -> "`" + word + "`").toList();
  }

  @Test
  void everyRuleCodeAndReasonIsListed() throws IOException {
    assertThat(page("contracts"))
        .contains(
            quoted(Arrays.stream(dev.lethe.check.Rule.values()).map(dev.lethe.check.Rule::id)));
    assertThat(page("topics")).contains(quoted(Words.all(Rejection.Code.class).stream()));
    assertThat(page("erasure") + page("purge")).contains(quoted(Words.all(Reason.class).stream()));
  }

  @Test
  void everyCommandAndFlagIsListed() throws IOException {
    check(new CommandLine(Lethe.class), page("commands"));
  }

  @Test
  void everyExampleOfACommandIsOneThatLetheTakes() throws IOException {
    List<Path> pages = new ArrayList<>(List.of(Setups.root().resolve("README.md")));
    try (Stream<Path> docs = Files.list(Setups.root().resolve("docs"))) {
      docs.filter(Files::isRegularFile).forEach(pages::add);
    }
    List<String> examples = new ArrayList<>();
    for (Path page : pages) {
      Pattern.compile("(?m)^(?:(?:\\./|bin/)?lethe|docker compose run --rm cli) ([^#>\\n]+)")
          .matcher(Files.readString(page))
          .results()
          .forEach(line -> examples.add(line.group(1)));
    }
    assertThat(examples)
        .hasSizeGreaterThan(40)
        .allSatisfy(
            line -> {
              String[] words =
                  Pattern.compile("\"[^\"]*\"|\\S+")
                      .matcher(line)
                      .results()
                      .map(MatchResult::group)
                      .toArray(String[]::new);
              assertThat(
                      new CommandLine(Lethe.class)
                          .setCaseInsensitiveEnumValuesAllowed(true)
                          .parseArgs(words)
                          .hasSubcommand())
                  .isTrue();
            });
  }

  private static void check(CommandLine command, String page) {
    assertThat(page).contains(command.getCommandSpec().qualifiedName());
    command
        .getCommandSpec()
        .options()
        .forEach(option -> assertThat(page).contains(option.longestName()));
    assertThat(command.getUsageMessage()).contains("--help");
    command.getSubcommands().values().forEach(subcommand -> check(subcommand, page));
  }
}
