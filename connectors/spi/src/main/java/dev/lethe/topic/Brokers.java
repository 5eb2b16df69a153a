package dev.lethe.topic;

import dev.lethe.settings.Settings;

/** Connects to brokers. A connector offers it through {@link java.util.ServiceLoader}. */
public interface Brokers {
  Broker open(Settings settings);
}
