package dev.lethe.kafka;

import dev.lethe.settings.Settings;
import dev.lethe.topic.Broker;
import dev.lethe.topic.Brokers;

/** Connects to the cluster that the settings name. */
public final class KafkaBrokers implements Brokers {
  @Override
  public Broker open(Settings settings) {
    return new KafkaBroker(settings, new TopicAdmin(settings));
  }
}
