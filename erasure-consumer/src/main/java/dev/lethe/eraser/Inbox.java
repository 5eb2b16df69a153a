package dev.lethe.eraser;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lethe.erasure.Workshop;
import dev.lethe.fault.Faults;
import dev.lethe.fault.StopSignal;
import dev.lethe.keys.Hmac;
import dev.lethe.keys.Keys;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.record.RecordDecoder;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.request.Incoming;
import dev.lethe.request.RequestParser;
import dev.lethe.request.RequestState;
import dev.lethe.request.SealedIds;
import dev.lethe.settings.Settings;
import dev.lethe.subject.SubjectRef;
import dev.lethe.topics.Clients;
import dev.lethe.topics.TopicAdmin;
import dev.lethe.topics.Topics;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves requests from the topic into the ledger. An offset is committed only after that. */
final class Inbox implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Inbox.class);

  private static final int MOST_AT_ONCE = 2000;

  private final Workshop shop;
  private final Settings settings;
  private final TopicAdmin topics;
  private final RecordDecoder decoder;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Deque<ConsumerRecord<byte[], byte[]>> waiting = new ArrayDeque<>();
  private String topicId = "";
  private Instant nextLook = Instant.MIN;
  private boolean registryIsDown;

  Inbox(Workshop shop, TopicAdmin topics, SchemaRegistry registry) {
    this.shop = shop;
    this.settings = shop.estate().settings();
    this.topics = topics;
    this.decoder = new RecordDecoder(registry);
    // Reading a request twice is harmless, so where the offsets are gone it starts over.
    this.consumer =
        new Clients(settings)
            .consumer(
                Map.of(
                    ConsumerConfig.GROUP_ID_CONFIG,
                    Topics.of(settings).client("eraser-requests"),
                    ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                    "earliest"));
  }

  void take(Duration patience) {
    followTopic();
    for (Duration wait = patience; waiting.size() < MOST_AT_ONCE; wait = Duration.ofMillis(20)) {
      ConsumerRecords<byte[], byte[]> records = consumer.poll(wait);
      records.forEach(waiting::add);
      if (records.isEmpty()) {
        break;
      }
    }
    Map<String, Event> events = new LinkedHashMap<>();
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    try {
      for (ConsumerRecord<byte[], byte[]> next = waiting.peek();
          next != null;
          next = waiting.peek()) {
        admit(next, events);
        offsets.put(
            new TopicPartition(next.topic(), next.partition()),
            new OffsetAndMetadata(next.offset() + 1));
        waiting.remove();
        registryIsDown = false;
      }
    } catch (SchemaRegistry.Unavailable down) {
      if (!registryIsDown) {
        LOG.warn("A request waits: {}", Faults.describe(down));
      }
      registryIsDown = true;
      new StopSignal().pause(patience);
    }
    if (!offsets.isEmpty()) {
      shop.reached(Workshop.Step.SEALED);
      shop.journal().record(List.copyOf(events.values()));
      shop.reached(Workshop.Step.ACCEPTED);
      consumer.commitSync(offsets);
    }
  }

  private void followTopic() {
    if (Instant.now().isBefore(nextLook)) {
      return;
    }
    topics.ensureRequests();
    String id = topics.id(Topics.of(settings).requests());
    List<TopicPartition> partitions = topics.partitions(Topics.of(settings).requests());
    consumer.assign(partitions);
    if (!topicId.isEmpty() && !topicId.equals(id)) {
      consumer.seekToBeginning(partitions);
    }
    topicId = id;
    nextLook = Instant.now().plusSeconds(5);
  }

  private void admit(ConsumerRecord<byte[], byte[]> record, Map<String, Event> events) {
    // One word, so that it cannot hold an id such as 0 as a word.
    String madeUpId =
        "x"
            + Hmac.sha256(topicId + "/" + record.partition() + "/" + record.offset())
                .substring(0, 24);
    Incoming incoming = RequestParser.parse(settings, decoder, record.value(), madeUpId);
    if (shop.book().find(incoming.requestId()).isPresent()
        || events.containsKey(incoming.requestId())) {
      LOG.info(
          "The request at offset {} repeats an earlier request_id, so it is the same request.",
          record.offset());
    } else if (incoming instanceof Incoming.Request request) {
      events.put(request.requestId(), accept(request, events));
    } else {
      events.put(incoming.requestId(), ((Incoming.Refused) incoming).evidence());
    }
  }

  private Event accept(Incoming.Request request, Map<String, Event> arrivedWithIt) {
    Keys keys = shop.estate().keys();
    String type = request.type().name();
    List<SubjectRef> subjects =
        request.ids().stream()
            .map(id -> SubjectRef.of(keys, type, id))
            .distinct()
            .sorted(Comparator.comparing(SubjectRef::hex))
            .toList();
    String digest =
        keys.evidence()
            .hex(
                "subjects\0"
                    + type
                    + "\0"
                    + subjects.stream().map(SubjectRef::hex).collect(joining(",")));
    String planId = request.dryRun() ? null : request.planId();
    Instant requestedAt =
        requireNonNullElse(request.requestedAt(), shop.clock().instant())
            .truncatedTo(ChronoUnit.MILLIS);
    Event.Accepted accepted =
        new Event.Accepted(
            request.requestId(),
            request.caseRef(),
            type,
            subjects,
            digest,
            shop.estate().digest(),
            request.dryRun(),
            request.allowBulk(),
            request.ids().stream().anyMatch(id -> id.strip().matches("\\p{XDigit}{32,128}")),
            planId,
            requestedAt,
            request.dryRun() ? null : requestedAt.plus(settings.erasure().due()));
    Optional<Outcome> refusal =
        Optional.ofNullable(planId).flatMap(id -> differs(accepted, plan(id, arrivedWithIt)));
    if (refusal.isPresent()) {
      return new Evidence(
          request.requestId(),
          request.caseRef(),
          type,
          subjects.size(),
          digest,
          null,
          refusal.get());
    }
    new SealedIds(shop.estate()).seal(accepted, request.ids());
    return accepted;
  }

  private Optional<Event.Accepted> plan(String id, Map<String, Event> arrivedWithIt) {
    return (arrivedWithIt.get(id) instanceof Event.Accepted plan
            ? Optional.of(plan)
            : shop.book().find(id).flatMap(RequestState::accepted))
        .filter(Event.Accepted::dryRun);
  }

  private static Optional<Outcome> differs(Event.Accepted apply, Optional<Event.Accepted> plan) {
    if (plan.isEmpty()) {
      return Optional.of(
          Outcome.rejected(
              Reason.UNKNOWN_PLAN, "plan_id is not the request_id of a plan. Plan first."));
    }
    if (!plan.get().subjectsDigest().equals(apply.subjectsDigest())) {
      return Optional.of(
          Outcome.rejected(
              Reason.PLAN_DIFFERS, "The subjects are not those of the plan. Plan again."));
    }
    return plan.get().contractsDigest().equals(apply.contractsDigest())
        ? Optional.empty()
        : Optional.of(
            Outcome.rejected(
                Reason.PLAN_DIFFERS,
                "The contracts or the subjects' settings have changed since the plan. Plan"
                    + " again."));
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ofSeconds(2)));
  }
}
