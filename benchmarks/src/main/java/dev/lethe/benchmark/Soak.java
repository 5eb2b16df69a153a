package dev.lethe.benchmark;

import dev.lethe.broker.Clients;
import dev.lethe.delta.LakeTable;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.ledger.Entry;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Ledger;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.request.LedgerState;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.RequestState;
import dev.lethe.request.Shredded;
import dev.lethe.stream.StreamProgress;
import dev.lethe.subject.Deployment;
import io.delta.kernel.Snapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Kills or pauses an app, a broker or the key store under load, with erasures arriving, and then
 * counts.
 */
public final class Soak {
  private static final String SETTINGS =
      """
      topics: {partitions: 3}
      streams: {events: events, profiles: profiles}
      subjects: {rider: {id: [rider_id], person_keys: true}}
      backup: saved
      erasure: {pause: PT15S, recheck: PT30S}
      purge: {after: PT20S}
      upkeep: {every: PT90S, retain: PT5M}
      """;

  private static final Duration PATIENCE = Duration.ofMinutes(8);

  private final Rig rig;
  private final Deployment deployment;
  private final SoakFaults faults;
  private final LedgerState book = new LedgerState();
  private final Ledger ledger;
  private final StopSignal clock = new StopSignal();
  private final @Nullable OutsideWriters outside;
  private long returned;
  private long rolls;

  private Soak(Rig rig, @Nullable SoakStore store, boolean shared) throws IOException {
    String[] fields = {"n, type: long", "rider_id, type: string", "name, type: string, pii: true"};
    String[] encrypted = {fields[0], fields[1], fields[2] + ", masking: encrypt"};
    this.rig = rig;
    List<String> contracts =
        new ArrayList<>(
            List.of(
                Rig.contract("events", encrypted),
                Rig.contract("profiles", encrypted)
                    + "primary_key: [rider_id]\nmaterialization: {strategy: merge}"));
    boolean hasDeltaRs = DeltaRs.isInstalled();
    if (hasDeltaRs) {
      contracts.add(Rig.contract(OutsideWriters.TABLE, fields));
    } else {
      System.out.println("The outside writers are skipped: " + DeltaRs.MISSING + ".");
    }
    this.deployment =
        rig.deploy(
            "estate",
            SETTINGS
                + (store == null ? "" : SoakStore.settings())
                + (shared ? "scale: {share_from_tables: 1}\n" : ""),
            contracts);
    this.faults = new SoakFaults(rig, deployment, store);
    this.outside = hasDeltaRs ? new OutsideWriters(rig, deployment) : null;
    this.ledger = new Ledger(deployment.settings(), Clock.systemUTC(), this::read);
  }

  public static void main(String[] args) throws IOException {
    int faults = args.length > 0 ? Integer.parseInt(args[0]) : 100;
    long seed = args.length > 1 ? Long.parseLong(args[1]) : 1;
    // The load has threads that would keep a failed run alive.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
              System.err.println("The soak failed: " + Faults.describe(failure));
              // The soak's people are made up, so the whole trace may be shown.
              System.err.println(Utils.stackTrace(failure));
              System.exit(1);
            });
    boolean passed;
    String postgres = System.getenv("LETHE_POSTGRES");
    if (postgres == null) {
      System.out.println(
          "LETHE_POSTGRES is not set, so the person keys lie in a folder, which is never killed.");
    }
    try (SoakStore store = postgres == null ? null : new SoakStore(Path.of(postgres));
        Rig rig = new Rig("soak", SoakBroker.addresses())) {
      passed = new Soak(rig, store, List.of(args).contains("shared")).run(faults, seed);
    }
    System.exit(passed ? 0 : 1);
  }

  // A value that came back counts even if a recheck has since erased it again.
  private void read(Entry entry) {
    book.read(entry);
    rolls += entry.event() instanceof Event.KeysRolled ? 1 : 0;
    if (entry.event() instanceof Evidence evidence
        && evidence.outcome().table() == null
        && evidence.outcome().reason() == Reason.VALUES_RETURNED) {
      returned += evidence.outcome().rowsRemaining();
    }
  }

  private boolean run(int faultCount, long seed) throws IOException {
    faults.startAll("broker");
    awaitBrokers();
    try (TopicAdmin topics = new TopicAdmin(deployment.settings())) {
      deployment.settings().streams().keySet().forEach(topics::ensureRaw);
      topics.ensureRequests();
    }
    faults.startAll("stream|eraser|keeper");
    SoakLoad load = new SoakLoad();
    StopSignal stopLoad = new StopSignal();
    CompletableFuture<Void> loading =
        CompletableFuture.runAsync(
            () -> load.run(deployment.settings(), new Random(seed), stopLoad));
    CompletableFuture<Void> writing =
        CompletableFuture.runAsync(
            () -> Optional.ofNullable(outside).ifPresent(writers -> writers.run(stopLoad)));
    clock.pause(Duration.ofSeconds(30));
    disturb(faultCount, new Random(seed));
    stopLoad.stop();
    loading.join();
    writing.join();
    long unfinished = drain(load);
    SoakCount count = new SoakCount(deployment, load, outside);
    rig.killAll();
    if (outside != null) {
      System.out.printf(
          "outside: %d appends landed, %d failed on a fence, %d compactions%n",
          outside.rows.size() - SoakLoad.RIDERS, outside.failedAppends, outside.compactions);
    }
    System.out.printf(
        "seed %d: %s; %d eraser terms, %d rolls; %d events, %d profiles, %d requests%n",
        seed,
        faults.counts,
        book.epoch(),
        rolls,
        load.events.size(),
        load.profiles.size(),
        load.requests.size());
    System.out.printf(
        "lost %d, doubled %d, erased values back %d, erased ciphertexts that open %d, other people"
            + " changed or unreadable %d, requests not purged and shredded %d%n",
        count.lost,
        count.doubled,
        count.back + returned,
        count.stillOpen,
        count.othersChanged,
        unfinished);
    return count.lost
            + count.doubled
            + count.back
            + returned
            + count.stillOpen
            + count.othersChanged
            + unfinished
        == 0;
  }

  private void awaitBrokers() {
    Clients clients = new Clients(deployment.settings().kafka());
    Instant deadline = Instant.now().plus(PATIENCE);
    try (Admin admin = clients.admin()) {
      while (admin
              .describeCluster()
              .nodes()
              .toCompletionStage()
              .handle((nodes, starting) -> nodes == null ? 0 : nodes.size())
              .toCompletableFuture()
              .join()
          < SoakBroker.COUNT) {
        Rig.require(
            Instant.now().isBefore(deadline) && clock.pause(Duration.ofSeconds(1)),
            "the brokers do not start");
      }
    }
  }

  private void disturb(int count, Random random) throws IOException {
    for (int fault = 1; fault <= count; fault++) {
      faults.inflictOne(random);
      if (fault == count / 2) {
        faults.outage(Duration.ofSeconds(20));
      }
      if (fault % 10 == 0) {
        ledger.refresh();
        System.out.printf(
            "%d faults; %d requests erased, %d rolls and %d commits of events so far%n",
            fault,
            book.all().stream().filter(state -> state.status().isErased()).count(),
            rolls,
            LakeTable.of(deployment, deployment.table("events").contract())
                .latest()
                .map(Snapshot::getVersion)
                .orElse(0L));
      }
    }
    faults.endPauses();
  }

  /** Answers how many requests have not been purged when the time is up. */
  private long drain(SoakLoad load) {
    deployment.settings().streams().keySet().forEach(this::awaitLanded);
    Instant deadline = Instant.now().plus(PATIENCE);
    long unfinished;
    do {
      ledger.refresh();
      unfinished =
          load.requests.keySet().stream()
              .filter(id -> book.find(id).filter(Soak::isPurged).isEmpty())
              .count();
    } while (unfinished > 0
        && Instant.now().isBefore(deadline)
        && clock.pause(Duration.ofSeconds(1)));
    return unfinished;
  }

  // The last fault may have hit a broker, whose partitions and groups are then still on the move.
  private void awaitLanded(String table) {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (true) {
      try {
        StreamProgress.await(deployment, table, PATIENCE);
        return;
      } catch (Refusal | KafkaException unanswered) {
        if (Instant.now().isAfter(deadline)) {
          throw unanswered;
        }
        System.out.println("Waiting for " + table + ": " + Faults.describe(unanswered));
        clock.pause(Duration.ofSeconds(1));
      }
    }
  }

  // The outside table's log has statistics on names, and keeps its request applied for 30 days.
  private static boolean isPurged(RequestState state) {
    return state.status().isErased()
        && state.shredded().map(Shredded::rolled).orElse(true)
        && state.tables().stream()
            .allMatch(
                table ->
                    OutsideWriters.TABLE.equals(table.table())
                        ? Lifecycle.areFilesGone(table)
                        : table.status() == Status.PURGED);
  }
}
