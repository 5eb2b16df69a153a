package dev.lethe.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.broker.Clients;
import dev.lethe.fault.StopSignal;
import dev.lethe.ledger.Status;
import dev.lethe.request.SealedIds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Requests that leave their topic unread, and requests whose ids are lost. */
class LostRequestsIT extends Scenario {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyRequestsThatExpireUnreadAreReportedUntilTheyAreSeenTo(boolean groupIsForgotten) {
    lake.configure(RIDER, RIDERS);
    writeOwnRiders("riders", "A Ann");
    String first = lake.request("", "A");
    sendInATransaction("{'request_id':'second','subject_type':'rider','subject_ids':['A']}");
    lake.eraser();
    lake.await(first, Status.PLANNED);
    lake.await("second", Status.PLANNED);
    restartAfterExpiry(groupIsForgotten, () -> {});
    assertThat(lake.lethe("status", "--json").exits(0).json().get("requests")).isEmpty();

    restartAfterExpiry(groupIsForgotten, () -> List.of("B", "C").forEach(lake::apply));
    JsonNode requests = lake.lethe("status", "--json").exits(1).json().get("requests");
    assertThat(requests).hasSize(1);
    assertThat(requests.at("/0/reason").asText()).isEqualTo("expired_unread");
    assertThat(lake.lethe("doctor").exits(1).out()).contains("Offsets 4 to 5 of partition 0");

    lake.lethe("cancel", requests.at("/0/request_id").asText(), "--reason", "sent again").exits(0);
    assertThat(lake.lethe("status", "--json").exits(0).json().get("requests")).isEmpty();
    lake.lethe("doctor").exits(0);
    lake.lethe("evidence", "verify").exits(0);
  }

  // Its marker takes an offset that no record has.
  private void sendInATransaction(String request) {
    try (KafkaProducer<byte[], byte[]> producer =
        new Clients(lake.deployment().settings().kafka())
            .producer(Map.of(ProducerConfig.TRANSACTIONAL_ID_CONFIG, lake.prefix + "sender"))) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(
          new ProducerRecord<>(
              lake.prefix + "erasure-requests", request.replace('\'', '"').getBytes(UTF_8)));
      producer.commitTransaction();
    }
  }

  private void restartAfterExpiry(boolean groupIsForgotten, Runnable meanwhile) {
    lake.stopApps();
    meanwhile.run();
    lake.expire("erasure-requests");
    if (groupIsForgotten) {
      Clients clients = new Clients(lake.deployment().settings().kafka());
      try (Admin admin = clients.admin()) {
        clients.await(
            admin.deleteConsumerGroups(List.of(lake.prefix + "lethe-eraser-requests")).all());
      }
    }
    lake.eraser().awaitStarted(new StopSignal());
    lake.await(lake.request("", "A"), Status.PLANNED);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void wordsThatCannotBeCheckedAgainstTheIdsStayOutOfTheLedger(boolean gone) throws IOException {
    lake.configure(RIDER + "erasure: {approval: required}", RIDERS);
    writeOwnRiders("riders", SECRET + " Ann");
    lake.eraser();
    String request = lake.apply(SECRET);
    SealedIds sealed = new SealedIds(lake.deployment());
    var accepted = lake.await(request, Status.AWAITING_APPROVAL).request();
    lake.stopApps();
    if (gone) {
      sealed.remove(accepted);
    } else {
      try (Stream<Path> files = Files.walk(lake.folder.resolve("lake/_lethe/sealed"))) {
        Files.writeString(files.filter(file -> file.endsWith("ids")).findAny().orElseThrow(), "x");
      }
    }

    lake.lethe("approve", request, "--as", SECRET).exits(2);
    assertThat(lake.lethe("cancel", request, "--reason", "For " + SECRET).exits(2).err())
        .contains("give the reason as 'no reason given'")
        .doesNotContain(SECRET);
    lake.lethe("cancel", request, "--reason", "no reason given", "--as", SECRET).exits(0);
    lake.await(request, Status.CANCELLED);
    assertThat(lake.lethe("evidence", "export").exits(0).out()).doesNotContain(SECRET);
  }
}
