package dev.lethe.reload;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands an app the settings and contracts whenever they have changed, are whole, and load. */
public final class Reloader {
  private static final Logger LOG = LoggerFactory.getLogger(Reloader.class);
  private static final Duration LOOK_EVERY = Duration.ofMillis(500);

  /** Files count as written once none has changed for this long. */
  private static final Duration QUIET = Duration.ofSeconds(2);

  /** The cause of a refusal may lie outside the files: in a key, a table or an outage. */
  private static final Duration RETRY_EVERY = Duration.ofSeconds(15);

  /**
   * How the app stands to its files.
   *
   * @param refused why it keeps older contracts and settings
   * @param needsRestart which changed settings it cannot take up
   */
  public record State(long reloads, Optional<String> refused, Optional<String> needsRestart) {
    public static final State AT_START = new State(0, Optional.empty(), Optional.empty());

    public List<String> warnings() {
      return Stream.concat(refused.stream(), needsRestart.stream()).toList();
    }
  }

  private final InstantSource clock;
  private final ChangeMarker marker;
  private final List<Path> emptyAtStart;
  private volatile Deployment current;
  private volatile State state = State.AT_START;
  private WatchedFiles files;
  private String stamp = "";
  private Instant due = Instant.MAX;

  /** What the files said when {@link #current} was read, or nothing if they were changing. */
  private String content;

  private Reloader(InstantSource clock, ChangeMarker marker, Deployment first, String content) {
    this.clock = clock;
    this.marker = marker;
    this.current = first;
    this.files = WatchedFiles.of(first.settings());
    this.content = content;
    this.emptyAtStart = files.empty();
  }

  /** Loads the deployment that the app starts with. */
  public static Reloader open(Path settingsFile, InstantSource clock) {
    ChangeMarker marker = new ChangeMarker(settingsFile);
    marker.requireUnset();
    WatchedFiles files = WatchedFiles.of(Settings.read(settingsFile, System::getenv));
    String before = files.content();
    Deployment first = Deployment.load(settingsFile);
    return new Reloader(clock, marker, first, before.equals(files.content()) ? before : "");
  }

  public Deployment current() {
    return current;
  }

  public State state() {
    return state;
  }

  /** Returns when the signal is stopped. */
  public void follow(Reloadable app, StopSignal stop) {
    Duration pause = LOOK_EVERY;
    while (stop.pause(pause)) {
      Stopwatch listing = Stopwatch.createStarted();
      String now = stampNow();
      // Contracts may lie in a very large folder, which must not keep a core busy.
      pause = Comparators.max(LOOK_EVERY, listing.elapsed().multipliedBy(20));
      look(app, now);
    }
  }

  /** One turn of {@link #follow}. */
  public void look(Reloadable app) {
    look(app, stampNow());
  }

  private void look(Reloadable app, String now) {
    if (!now.equals(stamp)) {
      stamp = now;
      due = clock.instant().plus(QUIET);
    } else if (!clock.instant().isBefore(due)) {
      due = Instant.MAX;
      try {
        reload(app);
      } catch (RuntimeException failure) {
        // Files that changed under the load are judged once they are quiet.
        if (stampNow().equals(stamp)) {
          refuse(Faults.describe(failure));
        }
        due = clock.instant().plus(RETRY_EVERY);
      }
    }
  }

  private String stampNow() {
    return files.stamp() + marker.isSet();
  }

  private void reload(Reloadable app) {
    marker.requireUnset();
    requireNoneEmptied();
    Settings written = Settings.read(files.settingsFile(), System::getenv);
    if (!WatchedFiles.of(written).equals(files)) {
      // The contracts lie elsewhere now, and must be seen to be quiet there.
      files = WatchedFiles.of(written);
      stamp = "";
      return;
    }
    String said = files.content();
    if (said.equals(content)) {
      if (state.refused().isPresent()) {
        LOG.info("The contracts and settings are again those that this app runs with.");
      }
      state = new State(state.reloads(), Optional.empty(), state.needsRestart());
      return;
    }
    Deployment next = Deployment.load(FixedSettings.keep(current.settings(), written));
    app.check(next);
    if (stampNow().equals(stamp)) {
      // If this fails half way, not even the old files may count as taken up.
      content = "";
      app.takeUp(next);
      current = next;
      content = said;
      announce(FixedSettings.changed(next.settings(), written));
    }
  }

  /** A command whose output goes to a file empties it first, and may take long to write. */
  private void requireNoneEmptied() {
    for (Path file : files.empty()) {
      if (!emptyAtStart.contains(file)) {
        throw new Refusal(file + " is empty, so it may be half written. Fill it in, or delete it.");
      }
    }
  }

  private void announce(List<String> fixed) {
    LOG.info("Took up the changed contracts and settings.");
    Optional<String> needsRestart = Optional.empty();
    if (!fixed.isEmpty()) {
      needsRestart =
          Optional.of(
              "A change to "
                  + String.join(", ", fixed)
                  + " in the settings needs a restart. Until then this app keeps the old values.");
    }
    if (!needsRestart.equals(state.needsRestart())) {
      needsRestart.ifPresent(LOG::warn);
    }
    state = new State(state.reloads() + 1, Optional.empty(), needsRestart);
  }

  private void refuse(String why) {
    Optional<String> refused =
        Optional.of(
            "The changed contracts and settings were not taken up, and the old ones stay in force. "
                + why);
    if (!refused.equals(state.refused())) {
      refused.ifPresent(LOG::warn);
    }
    state = new State(state.reloads(), refused, state.needsRestart());
  }
}
