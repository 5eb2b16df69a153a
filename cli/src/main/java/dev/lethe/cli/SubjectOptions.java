package dev.lethe.cli;

import static java.util.Objects.requireNonNull;

import dev.lethe.client.People;
import dev.lethe.fault.Refusal;
import dev.lethe.input.IdsFile;
import dev.lethe.settings.Settings;
import dev.lethe.settings.SubjectType;
import dev.lethe.text.Words;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that name people. */
final class SubjectOptions {
  @Option(
      names = "--subject",
      paramLabel = "TYPE",
      order = 1,
      description = "A subject type from the settings, such as rider.")
  private @Nullable String typeName;

  @Option(
      names = "--id",
      paramLabel = "ID",
      arity = "1..*",
      order = 2,
      description = "One id or more. Write --id=-a for one that starts with a dash.")
  private @Nullable List<String> ids;

  @Option(
      names = "--ids-file",
      paramLabel = "FILE",
      order = 3,
      description =
          "One id on each line, or a CSV file with a header. It keeps ids out of the shell's"
              + " history.")
  private @Nullable Path file;

  @Option(
      names = "--column",
      paramLabel = "NAME",
      order = 4,
      description = "The column of --ids-file that holds the ids.")
  private @Nullable String column;

  @Option(
      names = "--whole-lines",
      order = 5,
      description = "Take each line of --ids-file as one id, commas and all.")
  private boolean wholeLines;

  boolean isGiven() {
    return typeName != null || ids != null || file != null;
  }

  People people(Settings settings) {
    return people(settings, null);
  }

  People people(Settings settings, @Nullable String link) {
    if (typeName == null) {
      throw new Refusal("Missing: --subject. " + Words.suggest("", settings.subjects().keySet()));
    }
    SubjectType type = settings.subject(typeName);
    if ((ids == null) == (file == null)) {
      throw new Refusal("Give either --id or --ids-file.");
    }
    return new People(
        type.name(),
        ids != null ? ids : IdsFile.read(requireNonNull(file), type, link, column, wholeLines),
        link);
  }
}
