package dev.lethe.cli;

import dev.lethe.client.People;
import dev.lethe.client.SubjectExport;
import dev.lethe.fault.Refusal;
import dev.lethe.text.DurableFiles;
import dev.lethe.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "export",
    description = {
      "Write a person's own data, from every table and copy, to a zip that they can read.",
      "The ledger records it. It exits 1 if some place could not be searched."
    })
final class ExportCommand extends ReportingCommand {
  @Mixin private SubjectOptions subjects;
  @Mixin private LinkOption by;

  @Option(
      names = "--case",
      paramLabel = "REF",
      required = true,
      order = 10,
      description = "The ticket. It must name no one.")
  private String caseRef;

  @Option(
      names = "--out",
      paramLabel = "FILE",
      required = true,
      order = 11,
      description = "The zip to write, which must not exist. Only you can read it.")
  private Path file;

  @Override
  public Integer call() throws IOException {
    People people = by.people(subjects, settings());
    try {
      Files.createFile(file, DurableFiles.permissions("rw-------"));
    } catch (IOException failure) {
      throw new Refusal(file + " exists already, or cannot be made. Name another file.");
    }
    SubjectExport export;
    try {
      export = client().export(people, caseRef, null);
      Files.write(file, export.zip());
    } catch (IOException | RuntimeException failure) {
      Files.delete(file);
      throw failure;
    }
    printJson(export);
    say(
        "Wrote %s from %s to %s. Lethe cannot erase that file, so delete it once it is sent.",
        Words.count(export.rows(), "row"), Words.count(export.tables().size(), "table"), file);
    export.problems().forEach(this::say);
    return export.problems().isEmpty() ? Lethe.FINE : Lethe.NO;
  }
}
