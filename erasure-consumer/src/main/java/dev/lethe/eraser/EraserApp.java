package dev.lethe.eraser;

import dev.lethe.catalog.UnityCatalog;
import dev.lethe.contract.Masking;
import dev.lethe.delta.CatalogPins;
import dev.lethe.delta.spark.Spark;
import dev.lethe.delta.spark.SparkJobs;
import dev.lethe.delta.spark.SparkTables;
import dev.lethe.engine.ContractsInForce;
import dev.lethe.engine.EraserLoop;
import dev.lethe.engine.Inbox;
import dev.lethe.evidence.PublishedEntries;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.StopSignal;
import dev.lethe.fault.Supervisor;
import dev.lethe.kafka.KafkaBroker;
import dev.lethe.kafka.SuppressionTopic;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.keys.Keys;
import dev.lethe.ledger.Ledger;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.reload.Reloadable;
import dev.lethe.request.EraserLedger;
import dev.lethe.request.EraserTerm;
import dev.lethe.request.Step;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import dev.lethe.table.Cluster;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The erasure consumer. Start any number: one works, and the others stand by. */
public final class EraserApp implements Reloadable, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EraserApp.class);
  private static final Duration POLL = Duration.ofMillis(100);

  private final Settings settings;
  private final Clock clock;
  private final Spark spark;
  private final Consumer<Step> observer;
  private final SchemaRegistry registry;
  private final StopSignal stopWork = new StopSignal();
  private final StopSignal stopRest = new StopSignal();
  private final Leadership leadership;
  private final Supervisor worker;
  private final List<Supervisor> rest;

  private volatile Deployment latest;

  /** What the term at hand began with, if there is one. */
  private volatile @Nullable Deployment inUse;

  private volatile @Nullable EraserLoop term;
  private volatile boolean ledgerIsSound;

  public EraserApp(Deployment deployment, Clock clock, Spark spark) {
    this(deployment, clock, spark, step -> {});
  }

  /** Refuses a set-up with a key missing, and writes nothing. */
  EraserApp(Deployment deployment, Clock clock, Spark spark, Consumer<Step> observer) {
    check(deployment);
    this.latest = deployment;
    this.settings = deployment.settings();
    this.clock = clock;
    this.spark = spark;
    this.observer = observer;
    this.registry = new RestSchemaRegistry(settings.registry());
    this.leadership = new Leadership(settings, stopRest);
    this.worker = new Supervisor("eraser", stopWork, this::standByOrWork);
    EvidenceRelay relay = new EvidenceRelay(settings, clock, registry);
    this.rest =
        List.of(
            new Supervisor("election of the eraser", stopRest, leadership::run),
            new Supervisor("evidence relay", stopRest, () -> relayWhenLeading(relay)));
  }

  @Override
  public void check(Deployment next) {
    Keys keys = next.keys();
    List.<Runnable>of(keys::token, keys::suppression, keys::evidence, keys::sealing, keys::signer)
        .forEach(Runnable::run);
    if (next.tables().stream()
        .anyMatch(table -> table.contract().masksBy(Masking.Strategy.ENCRYPT))) {
      keys.encryption();
    }
  }

  /**
   * Ends the term after the step at hand, and stays the leader. Like any new term, the next one
   * rechecks the tables and tries every open request at once.
   */
  @Override
  public void takeUp(Deployment next) {
    latest = next;
    stopWork.await(() -> Optional.ofNullable(inUse).map(next::equals).orElse(true));
  }

  public EraserApp start() {
    rest.forEach(Supervisor::start);
    worker.start();

    return this;
  }

  /** Waits until this eraser works or stands by, or has said why it cannot. */
  public void awaitStarted(StopSignal cancel) {
    cancel.await(() -> isReady() || problem().isPresent());
  }

  /** Waits until this eraser works or stands by, however long its log says why it cannot. */
  public void awaitReady(StopSignal cancel) {
    cancel.await(this::isReady);
  }

  private boolean isReady() {
    return (leadership.isLeading()
            && Optional.ofNullable(term).filter(EraserLoop::hasCaughtUp).isPresent())
        || (ledgerIsSound && !leadership.isLeading());
  }

  public boolean isActive() {
    return term != null && leadership.isLeading();
  }

  /** All that the active eraser cannot do while its other work goes on. */
  public List<String> stoppages() {
    return Optional.ofNullable(term).map(EraserLoop::problems).orElse(List.of());
  }

  public List<Supervisor> jobs() {
    return Stream.concat(Stream.of(worker), rest.stream()).toList();
  }

  /** What last stopped the work, if anything has. */
  public Optional<String> problem() {
    return worker.problem();
  }

  private void standByOrWork() {
    ledgerIsSound = false;
    while (!leadership.isLeading()) {
      if (leadership.isDecided() && !ledgerIsSound) {
        // A standby that could not take over is not ready either.
        new Ledger(settings, clock, entry -> {}).forHoldsAndLifts().refresh();
        ledgerIsSound = true;
      }
      if (!stopWork.pause(POLL)) {
        return;
      }
    }
    Deployment used;
    do {
      used = latest;
      inUse = used;
      try {
        work(used);
      } finally {
        inUse = null;
      }
    } while (!used.equals(latest) && mayWork());
  }

  private boolean mayWork() {
    return !stopWork.isStopped() && leadership.isLeading();
  }

  private void relayWhenLeading(EvidenceRelay relay) {
    while (!leadership.isLeading()) {
      if (!stopRest.pause(POLL)) {
        return;
      }
    }
    relay.run(() -> stopRest.pause(POLL) && leadership.isLeading());
  }

  private void work(Deployment deployment) {
    try (TopicAdmin topics = new TopicAdmin(settings);
        SuppressionTopic suppressions = new SuppressionTopic(deployment, clock)) {
      // Kafka and the catalog first, so that an outage does not fill the ledger with takeovers.
      topics.ensureSuppressions();
      topics.ensureEvidence();
      topics.ensureRequests();
      suppressions.index();
      deployment.locator().catalog().ifPresent(UnityCatalog::requireUp);
      CatalogPins.pinAll(deployment);
      KafkaBroker broker = new KafkaBroker(settings, topics);
      PublishedEntries published = new PublishedEntries(deployment, clock, broker);
      EraserLedger ledger =
          new EraserLedger(settings, clock, published, published::skipTo, published::requireAll);
      ContractsInForce.of(deployment).publish(deployment.settings(), ledger.epoch());
      Cluster cluster = SparkJobs.of(spark, deployment.settings());
      EraserTerm given =
          new EraserTerm(
              deployment,
              clock,
              ledger,
              suppressions,
              new SparkTables(spark, cluster),
              cluster,
              observer);
      LOG.info("This eraser is the active one (epoch {}).", ledger.epoch());
      try (RequestTopicFeed feed =
          new RequestTopicFeed(settings, clock, topics, () -> !ledger.book().all().isEmpty())) {
        EraserLoop worker = new EraserLoop(given, broker, new Inbox(given, feed, registry));
        term = worker;
        while (mayWork() && deployment.equals(latest)) {
          worker.step();
          published.noteHead();
          ledger.snapshotIfDue();
        }
      } finally {
        term = null;
      }
    } catch (Interrupted.Deposed deposed) {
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
