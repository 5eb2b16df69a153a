package dev.lethe.cli;

import static java.util.Objects.requireNonNull;

import dev.lethe.fault.Refusal;
import dev.lethe.input.IdsFile;
import dev.lethe.keys.Keys;
import dev.lethe.request.RequestParser;
import dev.lethe.request.SubjectIds;
import dev.lethe.settings.Settings;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.internal.SubjectRefs;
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

  SubjectType type(Settings settings) {
    if (typeName == null) {
      throw new Refusal("Missing: --subject. " + Words.suggest("", settings.subjects().keySet()));
    }
    return settings.subject(typeName);
  }

  /** Each person once, in an order that does not depend on how they were listed. */
  List<String> ids(Settings settings) {
    if ((ids == null) == (file == null)) {
      throw new Refusal("Give either --id or --ids-file.");
    }
    List<String> given =
        ids != null ? ids : IdsFile.read(requireNonNull(file), type(settings), column, wholeLines);
    given.stream()
        .flatMap(id -> SubjectIds.fault(id).stream())
        .findFirst()
        .ifPresent(
            fault -> {
              throw new Refusal("An id " + fault + ". Check --id.");
            });
    return given.stream().distinct().sorted().toList();
  }

  /** The people as the ledger knows them. Refuses a case reference that would name one of them. */
  List<SubjectRef> refs(Settings settings, String caseRef) {
    return allRefs(settings, caseRef).stream().map(refs -> refs.get(0)).distinct().toList();
  }

  /** The same, each followed by those under which an earlier entry may know that person. */
  List<List<SubjectRef>> allRefs(Settings settings, String caseRef) {
    List<String> given = ids(settings);
    if (SubjectIds.occurIn(caseRef, given)) {
      throw new Refusal(
          "--case contains one of the ids, and the ledger must name no one. Use other text.");
    }
    Keys keys = new Keys(settings.keys());
    return given.stream()
        .map(id -> SubjectRefs.all(keys, type(settings).name(), id))
        .distinct()
        .toList();
  }

  static String requireCase(String caseRef) {
    if (caseRef.isBlank() || !RequestParser.isPrintable(caseRef)) {
      throw new Refusal("--case must be text of up to 200 characters, on one line.");
    }
    return caseRef;
  }
}
