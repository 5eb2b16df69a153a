package dev.lethe.stack;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.broker.Clients;
import dev.lethe.kafka.TopicAdmin;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;

class DoctorIT extends Scenario {
  @Test
  void soundDeploymentPassesAndEachFaultIsNamed() throws IOException {
    lake.configure(STREAMED, RIDERS, contract("other", ID, NAME));
    lake.lethe("table", "create").exits(0);
    lake.lethe("doctor").exits(0);

    lake.configure(
        STREAMED,
        RIDERS + "materialization: {strategy: overwrite}",
        contract("other", ID, NAME, "name: added, type: long"),
        contract("absent", ID));
    Files.delete(lake.folder.resolve("keys/sealing.key"));
    Clients clients = new Clients(lake.deployment().settings().kafka());
    try (Admin admin = clients.admin();
        TopicAdmin topics = new TopicAdmin(lake.deployment().settings())) {
      clients.await(
          admin
              .createTopics(
                  List.of(
                      new NewTopic(lake.prefix + "raw", 1, (short) 1)
                          .configs(Map.of("retention.ms", "-1"))))
              .all());
      TestDeployment.eventually(() -> topics.exists(lake.prefix + "raw"), () -> "no topic");
    }
    assertThat(lake.lethe("doctor", "--json").exits(1).json().get("checks"))
        .filteredOn(check -> !check.get("ok").asBoolean())
        .extracting(check -> check.get("subject").asText())
        .containsExactly("sealing", "absent", "other", "riders", lake.prefix + "raw");
  }
}
