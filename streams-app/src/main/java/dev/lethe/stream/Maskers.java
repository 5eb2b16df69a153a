package dev.lethe.stream;

import dev.lethe.fault.Supervisor;
import dev.lethe.sink.Connections;
import dev.lethe.sink.Jobs;
import dev.lethe.sink.StreamedTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The maskers of one process. A few tables each get a Streams application; many share one. */
final class Maskers {
  /** The jobs on which each table's masking depends. */
  private final Map<String, List<Supervisor>> byTable = new HashMap<>();

  /** The tables that have been masked here, or have stood by for another instance. */
  private final Set<String> started = ConcurrentHashMap.newKeySet();

  Maskers(List<StreamedTable> tables, Connections connections, Jobs jobs) {
    // A consumer has one position in a topic, so tables that read the same topic cannot share one.
    List<String> topics = tables.stream().map(StreamedTable::rawTopic).toList();
    List<StreamedTable> sharing = new ArrayList<>();
    for (StreamedTable table : tables) {
      if (Jobs.areShared(table.settings())
          && Collections.frequency(topics, table.rawTopic()) == 1) {
        sharing.add(table);
      } else {
        Masker masker =
            new Masker(table, connections, jobs.stop(), () -> started.add(table.name()));
        byTable.put(table.name(), List.of(jobs.add(job(table), masker::run)));
      }
    }
    if (!sharing.isEmpty()) {
      SharedMasker masker = new SharedMasker(sharing, connections, jobs.stop(), started::add);
      jobs.add(
          "shared presence", () -> SharedPresence.keep(sharing.get(0).settings(), jobs.stop()));
      Supervisor application = jobs.add("shared masking", masker::run);
      for (SharedTable shared : masker.tables()) {
        Supervisor checks = jobs.add(job(shared.table()), "checks", shared::step);
        byTable.put(shared.table().name(), List.of(checks, application));
      }
    }
  }

  private static String job(StreamedTable table) {
    return "masking of " + table.name();
  }

  boolean hasAnyStarted() {
    return !started.isEmpty();
  }

  boolean haveAllStartedOrFailed() {
    return byTable.entrySet().stream()
        .filter(table -> !started.contains(table.getKey()))
        .allMatch(table -> table.getValue().stream().anyMatch(job -> job.problem().isPresent()));
  }
}
