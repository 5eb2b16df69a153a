package dev.lethe.benchmark;

import dev.lethe.delta.spark.Spark;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.kafka.TopicReader;
import dev.lethe.keys.PersonKeys;
import dev.lethe.record.RecordDecoder;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.subject.Deployment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Compares the tables, as Spark reads them, with what the load sent. */
final class SoakCount {
  long lost;
  long doubled;
  long back;
  long othersChanged;
  long stillOpen;
  private final PersonKeys keys;
  private final Set<Integer> erased;

  SoakCount(Deployment deployment, SoakLoad load, @Nullable OutsideWriters outside) {
    this.erased = Set.copyOf(load.requests.values());
    this.keys = deployment.personKeys();
    readMaskedTopic(deployment);
    Map<Long, Integer> events = new HashMap<>();
    load.events.forEach(rider -> events.put((long) events.size(), rider));
    Map<Long, Integer> profiles = new HashMap<>();
    load.profiles.forEach((rider, number) -> profiles.put(number, rider));
    Map<String, Map<Long, Integer>> tables =
        new HashMap<>(Map.of("events", events, "profiles", profiles));
    if (outside != null) {
      tables.put(OutsideWriters.TABLE, new HashMap<>(outside.rows));
    }
    try (Spark spark = new Spark(deployment.settings())) {
      tables.forEach(
          (table, expected) ->
              compare(
                  spark
                      .session()
                      .read()
                      .format("delta")
                      .load(deployment.folder(deployment.table(table).contract()).toString())
                      .select("n", "rider_id", "name")
                      .collectAsList(),
                  expected,
                  !table.equals(OutsideWriters.TABLE)));
    }
  }

  /** It stands for every old copy: no erasure has changed it. */
  private void readMaskedTopic(Deployment deployment) {
    RecordDecoder decoder =
        new RecordDecoder(new RestSchemaRegistry(deployment.settings().registry()));
    try (TopicAdmin topics = new TopicAdmin(deployment.settings());
        TopicReader reader = new TopicReader(deployment.settings())) {
      reader.readAll(
          topics,
          topics.names().masked("events"),
          record -> {
            Map<String, @Nullable Object> event = decoder.decode(record.value());
            if (erased.contains(Integer.valueOf(String.valueOf(event.get("rider_id")).substring(1)))
                && event.get("name") instanceof String name
                && !keys.decrypt(name).erased()) {
              stillOpen++;
            }
          });
    }
  }

  private void compare(List<Row> rows, Map<Long, Integer> expected, boolean encrypted) {
    for (Row row : rows) {
      Integer rider = expected.remove(row.getLong(0));
      if (rider == null) {
        doubled++;
      } else if (erased.contains(rider)) {
        back += row.isNullAt(2) ? 0 : 1;
      } else if (!("r" + rider).equals(row.get(1))
          || !("name" + rider)
              .equals(encrypted ? keys.decrypt(String.valueOf(row.get(2))).value() : row.get(2))) {
        othersChanged++;
      }
    }
    lost += expected.size();
  }
}
