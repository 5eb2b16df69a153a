package dev.lethe.eraser;

import dev.lethe.broker.Clients;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.ledger.Entry;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Ledger;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Retention;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.store.Store;
import dev.lethe.text.Words;
import dev.lethe.topic.Topics;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes the ledger's evidence, at least once. Its place is the file {@code relay/v1-<topic
 * id>}, which holds the sequence number up to which all is sent, so a topic that is made again gets
 * everything.
 */
final class EvidenceRelay {
  private static final Logger LOG = LoggerFactory.getLogger(EvidenceRelay.class);

  private final Settings settings;
  private final Clock clock;
  private final SchemaRegistry registry;
  private final Clients clients;

  EvidenceRelay(Settings settings, Clock clock, SchemaRegistry registry) {
    this.settings = settings;
    this.clock = clock;
    this.registry = registry;
    this.clients = new Clients(settings.kafka());
  }

  /** Relays for as long as {@code goOn} answers true, and once more after that. */
  void run(BooleanSupplier goOn) {
    try (TopicAdmin topics = new TopicAdmin(settings);
        KafkaProducer<byte[], byte[]> producer =
            clients.producer(Map.of(ProducerConfig.MAX_BLOCK_MS_CONFIG, 10_000))) {
      topics.ensureEvidence();
      Place cursor =
          Ledger.home(settings)
              .resolve("relay")
              .resolve("v1-" + topics.id(Topics.of(settings).evidence()));
      long sent = Long.parseLong(Store.of(cursor).read(cursor).orElse("0").strip());
      EvidenceRecords records = new EvidenceRecords(topics.names(), registry);
      List<Entry> unsent = new ArrayList<>();
      Ledger ledger =
          new Ledger(
              settings,
              clock,
              entry -> {
                if (entry.header().sequence() > sent
                    && (entry.event() instanceof Evidence || entry.event() instanceof Retention)) {
                  unsent.add(entry);
                }
              });
      ledger.startFromSnapshot(snapshot -> snapshot.point().sequence() <= sent);
      long noted = sent;
      for (boolean more = true; more; ) {
        more = goOn.getAsBoolean();
        ledger.refresh();
        if (ledger.size() < sent) {
          // An older ledger was restored, and will use those numbers again.
          Store.of(cursor).replace(cursor, ledger.size() + "\n");
          return;
        }
        if (ledger.size() > noted) {
          noted = ledger.size();
          unsent.stream()
              .map(entry -> producer.send(records.of(entry)))
              .toList()
              .forEach(clients::await);
          Store.of(cursor).replace(cursor, noted + "\n");
          unsent.forEach(EvidenceRelay::log);
          unsent.clear();
        }
      }
    }
  }

  private static void log(Entry entry) {
    if (entry.event() instanceof Retention run && run.status().isNo()) {
      LOG.warn(
          "Retention of {}: {}. {}",
          run.table(),
          Words.of(run.status()),
          String.join(" ", run.notes()));
    } else if (entry.event() instanceof Evidence evidence && evidence.outcome().table() == null) {
      Outcome outcome = evidence.outcome();
      LOG.info(
          "Request {} is {}. {}",
          evidence.requestId(),
          Words.of(outcome.status()),
          String.join(" ", outcome.notes()));
    }
  }
}
