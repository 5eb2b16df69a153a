package dev.lethe.purge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.lethe.ledger.Event;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Status;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.RequestState;
import dev.lethe.topic.TopicOffsets;
import dev.lethe.topic.Topics;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Watches the topics forget what they held before an erasure. It never deletes a record. */
public final class TopicWatch {
  /** Time for every masker to have read the suppression, so that later records are clean. */
  private static final Duration SETTLING = Duration.ofSeconds(2);

  private static final Duration LOOK_EVERY = Duration.ofSeconds(3);

  private record TopicNow(TopicOffsets.Offsets starts, TopicOffsets.Cleanup cleanup) {}

  private final EraserTerm term;
  private final TopicOffsets topics;
  private Instant nextLook = Instant.MIN;

  public TopicWatch(EraserTerm term, TopicOffsets topics) {
    this.term = term;
    this.topics = topics;
  }

  /** Records where the topics end, for the requests that have just been applied. */
  public void markTopics() {
    Instant settled = term.now().minus(SETTLING);
    term.book().unfinished(Status::isErased).stream()
        .filter(
            state -> state.ends().isEmpty() && !state.appliedAt().orElseThrow().isAfter(settled))
        .collect(groupingBy(this::topicsOf))
        .forEach(
            (names, states) ->
                term.ledger()
                    .record(
                        List.of(
                            new Event.TopicEnds(
                                states.stream().map(RequestState::id).toList(),
                                names.stream().flatMap(name -> end(name).stream()).toList()))));
  }

  public void run() {
    Instant now = term.now();
    if (now.isBefore(nextLook)) {
      return;
    }
    nextLook = now.plus(LOOK_EVERY);
    Map<String, Optional<TopicNow>> seen = new HashMap<>();
    List<Evidence> evidence = new ArrayList<>();
    for (RequestState state : Lifecycle.Work.WATCH_TOPICS.owedIn(term.book())) {
      state
          .ends()
          .ifPresent(
              ends -> {
                List<String> notes =
                    ends.topics().stream()
                        .flatMap(
                            end ->
                                seen
                                    .computeIfAbsent(end.topic(), this::look)
                                    .filter(topic -> stillServes(topic, end))
                                    .map(topic -> until(end.topic(), topic, ends.at()))
                                    .stream())
                        .toList();
                evidence.addAll(Lifecycle.of(state).topicsChecked(notes));
              });
    }
    if (!evidence.isEmpty()) {
      term.ledger().record(evidence);
    }
  }

  private Set<String> topicsOf(RequestState state) {
    Set<String> names = new TreeSet<>(Set.of(Topics.of(term.settings()).requests()));
    for (Outcome table : state.tables()) {
      String name = requireNonNull(table.table());
      // The masked topic may outlive the table's line under 'streams'.
      names.add(Topics.of(term.settings()).masked(name));
      Optional.ofNullable(term.settings().streams().get(name))
          .ifPresent(source -> names.add(source.topic()));
    }
    names.removeIf(name -> !name.matches("[A-Za-z0-9._-]{1,249}"));
    return names;
  }

  private Optional<Event.TopicEnd> end(String topic) {
    return topics
        .ends(topic)
        .map(ends -> new Event.TopicEnd(topic, ends.topicId(), ends.byPartition()));
  }

  private Optional<TopicNow> look(String topic) {
    return topics.starts(topic).map(starts -> new TopicNow(starts, topics.cleanup(topic)));
  }

  private static boolean stillServes(TopicNow topic, Event.TopicEnd end) {
    return topic.starts().topicId().equals(end.topicId())
        && IntStream.range(0, end.offsets().size())
            .anyMatch(i -> topic.starts().of(i) < end.offsets().get(i));
  }

  private static String until(String name, TopicNow topic, Instant marked) {
    String serves = name + " still serves records from before the erasure";
    String policy = topic.cleanup().policy();
    long retention = topic.cleanup().retentionMillis();
    if (!policy.contains("delete")) {
      return serves + ", and cleanup.policy=" + policy + " keeps them. Add delete to it.";
    }
    if (retention < 0 || retention > Duration.ofDays(36_500).toMillis()) {
      return serves + ", and retention.ms=" + retention + " keeps them. Bound it.";
    }
    // Kafka removes a segment once its newest record has expired.
    long segment = Math.min(topic.cleanup().segmentMillis(), Duration.ofDays(36_500).toMillis());
    return serves
        + ". By its retention.ms and segment.ms, they should be gone by "
        + LocalDate.ofInstant(marked.plusMillis(retention + segment), ZoneOffset.UTC)
        + ".";
  }
}
