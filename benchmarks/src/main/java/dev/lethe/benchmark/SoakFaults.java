package dev.lethe.benchmark;

import static java.util.Objects.requireNonNull;

import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.subject.Deployment;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Runs the soak's processes, and kills or pauses one at a time. */
final class SoakFaults {
  private static final String STORE = "store";

  /** Each is hit as often as it is listed. */
  private static final List<String> VICTIMS =
      List.of(
          "stream0", "stream0", "stream0", "stream1", "stream1", "stream1", "eraser0", "eraser0",
          "eraser0", "eraser1", "eraser1", "eraser1", "keeper0", "keeper0", "broker0", "broker1",
          "broker2", STORE, STORE);

  /** Longer than a consumer's session, so that the others take over and this one wakes a zombie. */
  private static final Duration PAUSE = Duration.ofSeconds(13);

  /** Two brokers that are down leave no quorum, and then nothing happens that could go wrong. */
  private static final Duration BETWEEN_BROKERS = Duration.ofSeconds(20);

  private static final int MEAN_GAP_MILLIS = Integer.getInteger("gap", 4000);

  final Map<String, Integer> counts = new TreeMap<>();

  private final Rig rig;
  private final Deployment deployment;
  private final @Nullable SoakStore store;
  private final Map<String, Process> running = new HashMap<>();
  private final Map<String, Instant> paused = new HashMap<>();
  private final StopSignal clock = new StopSignal();
  private Instant nextBroker = Instant.MIN;

  SoakFaults(Rig rig, Deployment deployment, @Nullable SoakStore store) {
    this.rig = rig;
    this.deployment = deployment;
    this.store = store;
  }

  void startAll(String kinds) throws IOException {
    for (String name : processes(kinds)) {
      start(name);
    }
  }

  private static List<String> processes(String kinds) {
    return VICTIMS.stream().distinct().filter(name -> name.matches("(" + kinds + ")\\d")).toList();
  }

  private static String kind(String name) {
    return name.replaceAll("\\d", "");
  }

  private void start(String name) throws IOException {
    running.put(
        name,
        kind(name).equals("broker")
            ? SoakBroker.start(rig, Integer.parseInt(name.substring("broker".length())))
            : rig.start(
                deployment,
                kind(name),
                name,
                "-Xmx1g -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m"));
  }

  void inflictOne(Random random) throws IOException {
    Instant next = Instant.now().plusMillis(MEAN_GAP_MILLIS / 2 + random.nextInt(MEAN_GAP_MILLIS));
    List<String> open =
        VICTIMS.stream()
            .filter(
                name ->
                    !paused.containsKey(name)
                        && (!name.equals(STORE) || store != null)
                        && (!kind(name).equals("broker") || Instant.now().isAfter(nextBroker)))
            .toList();
    String victim = open.isEmpty() ? VICTIMS.get(0) : open.get(random.nextInt(open.size()));
    boolean kills = victim.equals(STORE) || random.nextBoolean();
    if (victim.equals(STORE)) {
      requireNonNull(store).crash(Duration.ofSeconds(1));
    } else if (kills) {
      kill(victim);
      start(victim);
    } else {
      signal("STOP", victim);
      paused.put(victim, Instant.now().plus(PAUSE));
    }
    nextBroker = kind(victim).equals("broker") ? Instant.now().plus(BETWEEN_BROKERS) : nextBroker;
    counts.merge(kind(victim) + (kills ? " kills" : " pauses"), 1, Integer::sum);
    waitUntil(next);
  }

  /** Takes every broker and the registry away for a while. */
  void outage(Duration length) throws IOException {
    for (String broker : processes("broker")) {
      kill(broker);
    }
    rig.outage(length);
    startAll("broker");
    nextBroker = Instant.now().plus(BETWEEN_BROKERS);
  }

  void endPauses() throws IOException {
    waitUntil(Instant.now().plus(paused.isEmpty() ? Duration.ZERO : PAUSE.plusSeconds(1)));
  }

  private void waitUntil(Instant time) throws IOException {
    do {
      for (String name : List.copyOf(paused.keySet())) {
        if (Instant.now().isAfter(paused.get(name))) {
          paused.remove(name);
          signal("CONT", name);
        }
      }
    } while (Instant.now().isBefore(time) && clock.pause(Duration.ofMillis(100)));
  }

  // By a signal, which also shows that it had not ended by itself.
  private void kill(String name) throws IOException {
    signal("KILL", name);
    requireNonNull(running.get(name)).onExit().join();
    paused.remove(name);
  }

  private void signal(String signal, String name) throws IOException {
    Process process = requireNonNull(running.get(name));
    if (!process.isAlive()
        || new ProcessBuilder("bash", "-c", "kill -" + signal + " " + process.pid())
                .start()
                .onExit()
                .join()
                .exitValue()
            != 0) {
      throw new Refusal(
          name
              + (process.isAlive()
                  ? " could not be sent a signal"
                  : " has ended with the status " + process.exitValue())
              + ". See its log in "
              + rig.home);
    }
  }
}
