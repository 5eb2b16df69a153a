package dev.lethe.eraser;

import dev.lethe.contract.Masking;
import dev.lethe.erasure.Suppressions;
import dev.lethe.erasure.Workshop;
import dev.lethe.fault.StopSignal;
import dev.lethe.fault.Supervisor;
import dev.lethe.journal.Deposed;
import dev.lethe.journal.Journal;
import dev.lethe.keys.Keys;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.rewrite.Rewriter;
import dev.lethe.rewrite.Spark;
import dev.lethe.subject.Estate;
import dev.lethe.topics.TopicAdmin;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The erasure consumer. Start any number: one works, and the others stand by. */
public final class EraserApp implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EraserApp.class);
  private static final Duration POLL = Duration.ofMillis(100);

  private final Estate estate;
  private final Clock clock;
  private final Spark spark;
  private final Consumer<Workshop.Step> observer;
  private final SchemaRegistry registry;
  private final StopSignal stopWork = new StopSignal();
  private final StopSignal stopRest = new StopSignal();
  private final Leadership leadership;
  private final Supervisor worker;
  private final List<Supervisor> rest;
  private volatile boolean working;

  public EraserApp(Estate estate, Clock clock, Spark spark) {
    this(estate, clock, spark, step -> {});
  }

  /** Refuses a set-up with a key missing, and writes nothing. */
  EraserApp(Estate estate, Clock clock, Spark spark, Consumer<Workshop.Step> observer) {
    Keys keys = estate.keys();
    List.<Runnable>of(keys::token, keys::suppression, keys::evidence, keys::sealing, keys::signer)
        .forEach(Runnable::run);
    if (estate.tables().stream()
        .anyMatch(table -> table.contract().masksBy(Masking.Strategy.ENCRYPT))) {
      keys.encryption();
    }
    this.estate = estate;
    this.clock = clock;
    this.spark = spark;
    this.observer = observer;
    this.registry = new RestSchemaRegistry(estate.settings().registry());
    this.leadership = new Leadership(estate.settings(), stopRest);
    this.worker = new Supervisor("eraser", stopWork, () -> whenLeading(stopWork, this::work));
    EvidenceRelay relay = new EvidenceRelay(estate.settings(), clock, registry);
    this.rest =
        List.of(
            new Supervisor("election of the eraser", stopRest, leadership::run),
            new Supervisor(
                "evidence relay",
                stopRest,
                () ->
                    whenLeading(
                        stopRest,
                        () -> relay.run(() -> stopRest.pause(POLL) && leadership.isLeading()))));
  }

  public EraserApp start() {
    rest.forEach(Supervisor::start);
    worker.start();
    // Our own tables seldom need Spark. For the others, the first request should not wait for it.
    if (estate.tables().stream()
        .anyMatch(
            table ->
                !table.subjectTypes().isEmpty()
                    && !estate.settings().streams().containsKey(table.name()))) {
      spark.warmUpInBackground();
    }
    return this;
  }

  /** Waits until this eraser works or stands by, or has said why it cannot. */
  public void awaitStarted(StopSignal cancel) {
    boolean waiting = true;
    while (waiting
        && !working
        && !(leadership.isDecided() && !leadership.isLeading())
        && problem().isEmpty()) {
      waiting = cancel.pause(Duration.ofMillis(50));
    }
  }

  public boolean isActive() {
    return working && leadership.isLeading();
  }

  public List<Supervisor> jobs() {
    return Stream.concat(Stream.of(worker), rest.stream()).toList();
  }

  /** What last stopped the work, if anything has. */
  public Optional<String> problem() {
    return worker.problem();
  }

  private void whenLeading(StopSignal stop, Runnable job) {
    while (!leadership.isLeading()) {
      if (!stop.pause(POLL)) {
        return;
      }
    }
    job.run();
  }

  private void work() {
    try (TopicAdmin topics = new TopicAdmin(estate.settings());
        Suppressions suppressions = new Suppressions(estate, clock)) {
      // Kafka first, so that an outage does not fill the ledger with takeovers.
      topics.ensureSuppressions();
      topics.ensureEvidence();
      suppressions.index();
      Workshop shop =
          new Workshop(
              estate,
              clock,
              new Journal(estate.settings(), clock),
              new Rewriter(spark),
              suppressions,
              observer);
      LOG.info("This eraser is the active one (epoch {}).", shop.journal().epoch());
      try (Inbox inbox = new Inbox(shop, topics, registry)) {
        Worker term = new Worker(shop, topics, inbox);
        working = true;
        while (!stopWork.isStopped() && leadership.isLeading()) {
          term.step();
        }
      }
    } catch (Deposed deposed) {
      LOG.info("Another eraser has taken over. This one stands by.");
      // Time for Kafka to say who leads, so that two do not keep deposing each other.
      stopWork.pause(Duration.ofSeconds(3));
    }
  }

  /** Finishes the step at hand, and publishes its evidence. */
  @Override
  public void close() {
    stopWork.stop();
    worker.join();
    leaveGroup();
  }

  /** Lets another eraser lead, whatever this one's worker is doing. */
  void leaveGroup() {
    stopRest.stop();
    rest.forEach(Supervisor::join);
  }
}
