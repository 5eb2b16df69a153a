package dev.lethe.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.fault.Faults;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.junit.jupiter.api.Test;

class ClientsTest {
  @Test
  void usersPropertiesOutrankTuningButNotGuaranteesAndCannotNameAGroup() {
    Clients clients = new Clients(Map.of("batch.size", "1", "acks", "0", "group.id", "mine"));
    assertThat(clients.properties(Map.of("batch.size", 9, "linger.ms", 5), Map.of("acks", "all")))
        .isEqualTo(Map.of("batch.size", "1", "linger.ms", 5, "acks", "all"));
  }

  @Test
  void unjoinedGroupHasNoMemberAndNeedsNoBroker() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Clients clients =
          new Clients(
              Map.of(
                  "bootstrap.servers",
                  "127.0.0.1:" + silent.getLocalPort(),
                  "group.instance.id",
                  "mine"));
      ConsumerGroupMetadata group = clients.unjoined("orders");
      assertThat(
              List.of(
                  group.groupId(), group.generationId(), group.memberId(), group.groupInstanceId()))
          .isEqualTo(List.of("orders", -1, "", Optional.empty()));
    }
  }

  @Test
  void refusedPropertyIsNamedWithoutItsValue() {
    Clients clients =
        new Clients(Map.of("bootstrap.servers", "127.0.0.1:1", "linger.ms", "hunter2"));
    assertThatThrownBy(() -> clients.producer(Map.of()))
        .satisfies(
            failure ->
                assertThat(Faults.describe(failure))
                    .contains("linger.ms")
                    .doesNotContain("hunter2"));
  }
}
