package dev.lethe.cli;

import dev.lethe.json.Json;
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

  void answer(Object document, Runnable text) {
    if (json) {
      out().println(Json.pretty(document));
    } else {
      text.run();
    }
  }
}
