package dev.lethe.topics;

/** The names of Lethe's topics. */
public final class Topics {
  public static final String REQUESTS = "erasure-requests";
  public static final String EVIDENCE = "erasure-evidence";
  public static final String SUPPRESSIONS = "erasure-suppressions";

  /** The consumer group in which erasers agree on the active one. */
  public static final String ERASER_GROUP = "lethe-eraser";

  private Topics() {}

  public static String masked(String table) {
    return table + ".masked";
  }

  public static String rejected(String table) {
    return table + ".rejected";
  }

  public static String redriven(String table) {
    return table + ".redriven";
  }
}
