package dev.lethe.cli;

import dev.lethe.kafka.TopicAdmin;
import dev.lethe.kafka.TopicReader;
import dev.lethe.stream.Rejections;
import dev.lethe.subject.Deployment;
import dev.lethe.text.Words;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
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
      printJson(summary);
      print(summary);
      return summary.rejected() == 0 ? Lethe.FINE : Lethe.NO;
    }
  }

  private void print(Rejections.Summary summary) {
    say(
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
    Set<String> meanings = new LinkedHashSet<>();
    for (Rejections.Reason reason : summary.reasons()) {
      for (Rejections.Partition at : reason.partitions()) {
        String newest = StringUtils.join(at.offsets(), " ");
        listing.row(
            reason.code(), reason.field(), at.count(), at.partition(), at.firstOffset(), newest);
      }
      String what = reason.field() == null ? "the record " : "the field ";
      meanings.add(Words.of(reason.code()) + ": " + what + reason.code().meaning() + ".");
    }
    say("");
    listing.print(out());
    say("");
    meanings.forEach(this::say);
    say("Mend the cause, then run 'lethe redrive " + table + "'.");
  }
}
