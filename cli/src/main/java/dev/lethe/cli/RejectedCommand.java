package dev.lethe.cli;

import static java.util.stream.Collectors.joining;

import dev.lethe.kafka.TopicAdmin;
import dev.lethe.kafka.TopicReader;
import dev.lethe.stream.Rejections;
import dev.lethe.subject.Deployment;
import dev.lethe.text.Words;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "rejected",
    description = {
      "Count a table's rejected records by reason and field, and say where they lie.",
      "It shows no values, and exits 1 while any has not been redriven."
    })
final class RejectedCommand extends ReportingCommand {
  @Parameters(paramLabel = "TABLE", description = "A table under 'streams' in the settings.")
  private String table;

  @Override
  public Integer call() {
    Deployment deployment = deployment();
    deployment.rawTopic(table);
    try (TopicAdmin topics = new TopicAdmin(deployment.settings());
        TopicReader reader = new TopicReader(deployment.settings())) {
      Rejections.Summary summary = new Rejections(deployment, table, topics, reader).summary();
      answer(summary, () -> print(summary));
      return summary.rejected() == 0 ? Lethe.FINE : Lethe.NO;
    }
  }

  private void print(Rejections.Summary summary) {
    out()
        .println(
            table
                + " has "
                + Words.count(summary.rejected(), "rejected record")
                + "."
                + (summary.redriven() == 0 ? "" : " Redriven since: " + summary.redriven() + ".")
                + (summary.unreadable() == 0
                    ? ""
                    : " Not written by a masker, and passed over: " + summary.unreadable() + "."));
    if (summary.reasons().isEmpty()) {
      return;
    }
    TextTable listing =
        new TextTable("REASON", "FIELD", "COUNT", "PARTITION", "FIRST OFFSET", "NEWEST OFFSETS");
    summary
        .reasons()
        .forEach(
            reason ->
                reason
                    .partitions()
                    .forEach(
                        at ->
                            listing.row(
                                reason.code(),
                                reason.field(),
                                at.count(),
                                at.partition(),
                                at.firstOffset(),
                                at.offsets().stream().map(String::valueOf).collect(joining(" ")))));
    out().println();
    listing.print(out());
    out().println();
    summary.reasons().stream()
        .map(
            reason ->
                Words.of(reason.code())
                    + ": "
                    + (reason.field() == null ? "the record " : "the field ")
                    + reason.code().meaning()
                    + ".")
        .distinct()
        .forEach(out()::println);
    out().println("Mend the cause, then run 'lethe redrive " + table + "'.");
  }
}
