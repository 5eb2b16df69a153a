package dev.lethe.table;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** Other machines that can work on a table's files, with the code that this process would use. */
public interface Cluster {
  Cluster NONE =
      new Cluster() {
        @Override
        public <R> Map<String, R> run(
            Snapshot snapshot, List<Split> files, Supplier<Work<R>> work) {
          return Map.of();
        }
      };

  /** What to do with each file. It and its answers travel as a message, so it holds no key. */
  interface Work<R> {
    Function<Split, R> on(Snapshot snapshot);
  }

  /**
   * The answers, by the identities of the files. The caller does the rest itself: all of them if
   * they are too few to send, and otherwise those that failed there, which tells it the cause.
   */
  <R> Map<String, R> run(Snapshot snapshot, List<Split> files, Supplier<Work<R>> work);
}
