package dev.lethe.delta.spark;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.table.RewriteFailure;
import java.util.Optional;
import org.apache.spark.SparkThrowable;

/** Says why Spark failed, without its messages, which quote the row. */
final class SparkFailures {
  private SparkFailures() {}

  static RewriteFailure of(boolean byConstraint, Throwable cause) {
    return new RewriteFailure(byConstraint, describe(cause));
  }

  // A condition's name holds no data, and nor does the text of those about features.
  private static String describe(Throwable cause) {
    Optional<SparkThrowable> named =
        Faults.find(cause, SparkThrowable.class).filter(found -> found.getCondition() != null);
    if (named
        .filter(
            found ->
                found
                    .getCondition()
                    .matches(
                        "DELTA_(UNSUPPORTED_FEATURES_FOR_\\w+|INVALID_PROTOCOL_VERSION|FEATURES_PROTOCOL_METADATA_MISMATCH)"))
        .isPresent()) {
      return "Spark cannot write the table: "
          + String.valueOf(((Throwable) named.orElseThrow()).getMessage())
              .lines()
              .findFirst()
              .orElse("")
          + " Drop the feature with the engine that set it, or copy the rows to a table without"
          + " it.";
    }
    return Faults.describe(
        new Refusal(
            "Spark could not rewrite the table"
                + named.map(found -> ", and names the error " + found.getCondition()).orElse("")
                + ". Check the disk space, the permissions and the table's features",
            cause));
  }
}
