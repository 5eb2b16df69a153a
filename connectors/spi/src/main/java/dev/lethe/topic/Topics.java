package dev.lethe.topic;

import dev.lethe.settings.Settings;

/** The names of Lethe's own topics and groups. With a prefix, deployments can share a cluster. */
public record Topics(String prefix) {
  public static Topics of(Settings settings) {
    return new Topics(settings.topics().prefix());
  }

  public String requests() {
    return prefix + "erasure-requests";
  }

  public String evidence() {
    return prefix + "erasure-evidence";
  }

  public String retentionEvidence() {
    return prefix + "retention-evidence";
  }

  public String suppressions() {
    return prefix + "erasure-suppressions";
  }

  public String masked(String table) {
    return prefix + table + ".masked";
  }

  public String rejected(String table) {
    return prefix + table + ".rejected";
  }

  public String redriven(String table) {
    return prefix + table + ".redriven";
  }

  /** The consumer group in which erasers agree on the active one. */
  public String eraserGroup() {
    return client("eraser");
  }

  /** The name of a consumer group or a transactional producer. */
  public String client(String job) {
    return prefix + "lethe-" + job;
  }

  /**
   * The start of the names of the groups that serve several tables. No table has a '+' in its name.
   */
  public String shared(String job) {
    return client(job + "-shared+");
  }
}
