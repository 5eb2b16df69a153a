package dev.lethe.cli;

import dev.lethe.desk.Tools;
import dev.lethe.evidence.Verifier;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.input.IdsFile;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.kafka.TopicReader;
import dev.lethe.monitor.Lag;
import dev.lethe.report.Report;
import dev.lethe.request.RequestState;
import dev.lethe.settings.SubjectType;
import dev.lethe.sink.StreamedTable;
import dev.lethe.stream.Rejections;
import dev.lethe.stream.StreamPosition;
import dev.lethe.subject.Deployment;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives the desk the same answers as the commands give. */
public final class DeskTools implements Tools {
  @Override
  public List<String> ids(
      Path file, SubjectType type, @Nullable String link, @Nullable String column) {
    return IdsFile.read(file, type, link, column, false);
  }

  @Override
  public String report(Deployment deployment, RequestState request, Verifier.Result ledger) {
    return new Report(deployment, request, ledger, Instant.now()).html();
  }

  @Override
  public List<?> tables(Deployment deployment) {
    return LookCommands.ListTables.all(deployment, why -> {});
  }

  @Override
  public List<StreamState> streams(Deployment deployment) {
    try (TopicAdmin topics = new TopicAdmin(deployment.settings());
        TopicReader reader = new TopicReader(deployment.settings())) {
      List<StreamState> streams = new ArrayList<>();
      for (String name : deployment.settings().streams().keySet()) {
        StreamedTable table = new StreamedTable(deployment, name);
        long behind = Lag.of(table, topics);
        long rejected = new Rejections(deployment, name, topics, reader).summary().rejected();
        streams.add(new StreamState(name, behind, rejected, stoppage(table, topics, reader)));
      }
      return streams;
    }
  }

  private static List<String> stoppage(StreamedTable table, TopicAdmin topics, TopicReader reader) {
    try {
      if (table.definition().table().latest().isEmpty()) {
        return List.of("Its stream has never been started.");
      }
      StreamPosition.requireMoving(table, topics, reader);
      return List.of();
    } catch (Refusal stopped) {
      return List.of(Faults.describe(stopped));
    }
  }
}
