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
import java.util.Locale;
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

  private static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(Setups.root().resolve("docs"))) {
      return Stream.concat(
              Stream.of("README.md", "CHANGELOG.md", "CONTRIBUTING.md").map(Setups.root()::resolve),
              docs.filter(Files::isRegularFile))
          .toList();
    }
  }

  /** The first group of each match outside the page's code blocks. */
  private static List<String> find(String pattern, Path page) throws IOException {
    String prose = Files.readString(page).replaceAll("(?ms)^```.*?^```", "");
    return Pattern.compile(pattern).matcher(prose).results().map(match -> match.group(1)).toList();
  }

  /** The anchors that GitHub makes of the page's headings. */
  private static List<String> anchors(Path page) throws IOException {
    return find("(?m)^#+ (.+)", page).stream()
        .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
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
    List<String> examples = new ArrayList<>();
    for (Path page : pages()) {
      Pattern.compile("(?m)^(?:(?:\\$ |\\./|bin/)?lethe|docker compose run --rm cli) ([^#>\\n]+)")
          .matcher(Files.readString(page))
          .results()
          .forEach(line -> examples.add(line.group(1)));
    }
    // Building the model of every command takes far longer than parsing a line.
    CommandLine lethe = new CommandLine(Lethe.class).setCaseInsensitiveEnumValuesAllowed(true);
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
              assertThat(lethe.parseArgs(words).hasSubcommand()).isTrue();
            });
  }

  @Test
  void everyRelativeLinkAndAnchorResolves() throws IOException {
    int links = 0;
    List<String> broken = new ArrayList<>();
    for (Path page : pages()) {
      for (String link : find("(?:]\\(|src=\")(?!\\w+:)([^)\"]+)", page)) {
        links++;
        String[] parts = link.split("#", 2);
        Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
        if (!Files.exists(target) || (parts.length == 2 && !anchors(target).contains(parts[1]))) {
          broken.add(page.getFileName() + ": " + link);
        }
      }
    }
    assertThat(links).isGreaterThan(100);
    assertThat(broken).isEmpty();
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
