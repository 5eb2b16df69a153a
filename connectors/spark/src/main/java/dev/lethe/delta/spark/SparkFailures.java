package dev.lethe.delta.spark;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.table.RewriteFailure;
import java.util.Optional;
import org.apache.spark.SparkThrowable;

/** Says why Spark failed, without its messages, which quote the row. */
final class SparkFailures {
  private static final String ABOUT_FEATURES =
      "DELTA_(UNSUPPORTED_FEATURES_FOR_\\w+|INVALID_PROTOCOL_VERSION|FEATURES_PROTOCOL_METADATA_MISMATCH)";
  private static final String DROP_FEATURE =
      "Drop the feature with the engine that set it, or copy the rows to a table without it.";

  /** delta-rs leaves that feature out when it makes a table with any newer one. */
  private static final String ADD_INVARIANTS =
      "Spark wants that feature wherever a column is NOT NULL. Add it with delta-rs:"
          + " DeltaTable(FOLDER).alter.add_feature(TableFeatures.Invariants)";

  private SparkFailures() {}

  static RewriteFailure of(boolean byConstraint, Throwable cause) {
    return new RewriteFailure(byConstraint, describe(cause));
  }

  // A condition's name holds no data, and nor does the text of those about features.
  private static String describe(Throwable cause) {
    Optional<SparkThrowable> named = Faults.find(cause, SparkThrowable.class);
    String condition = named.map(SparkThrowable::getCondition).orElse("");
    if (condition.matches(ABOUT_FEATURES)) {
      String why =
          String.valueOf(((Throwable) named.orElseThrow()).getMessage())
              .lines()
              .findFirst()
              .orElse("");
      return "Spark cannot write the table: "
          + why
          + " "
          + (why.endsWith("protocol: invariants.") ? ADD_INVARIANTS : DROP_FEATURE);
    }
    return Faults.describe(
        new Refusal(
            "Spark could not rewrite the table"
                + (condition.isEmpty() ? "" : ", and names the error " + condition)
                + ". Check the disk space, the permissions and the table's features",
            cause));
  }
}
