package dev.lethe.cli;

import dev.lethe.json.Json;
import java.io.PrintWriter;
import java.io.Writer;
import picocli.CommandLine.Option;

/** A command whose answer can also be had as JSON. */
abstract class ReportingCommand extends Subcommand {
  @Option(
      names = "--json",
      order = 90,
      description = "Print one JSON document, and nothing else on standard output.")
  private boolean json;

  boolean wantsJson() {
    return json;
  }

  /** The answer, if JSON is wanted. */
  void printJson(Object document) {
    if (json) {
      standardOut().println(Json.pretty(document));
    }
  }

  PrintWriter standardOut() {
    return super.out();
  }

  /** Text goes nowhere if JSON is wanted, so that nothing can spoil the document. */
  @Override
  PrintWriter out() {
    return json ? new PrintWriter(Writer.nullWriter()) : super.out();
  }
}
