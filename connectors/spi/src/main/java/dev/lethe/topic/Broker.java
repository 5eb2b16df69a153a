package dev.lethe.topic;

import dev.lethe.settings.Installed;
import dev.lethe.settings.Settings;
import dev.lethe.suppression.Suppression;
import java.util.List;
import java.util.function.Consumer;

/** A connection to a deployment's broker, for a backup, a restore or a scan. */
public interface Broker extends TopicOffsets, Witness, AutoCloseable {
  static Broker open(Settings settings) {
    return Installed.one(Brokers.class).open(settings);
  }

  boolean hasEraser();

  /** Creates their topic if it is missing, and refuses one that could forget. */
  void ensureSuppressions();

  /** Passes over what is no suppression: what no eraser wrote could hold anything. */
  void readSuppressions(long from, long end, Consumer<Suppression> action);

  /** Appends them as they are, and waits until they are stored. */
  void appendSuppressions(List<Suppression> suppressions);

  /** Passes on up to so many of a topic's newest records. False if there is no such topic. */
  boolean sample(String topic, int most, Consumer<Message> action);

  @Override
  void close();
}
