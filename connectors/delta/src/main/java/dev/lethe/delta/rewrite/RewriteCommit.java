package dev.lethe.delta.rewrite;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.LogWriter;
import dev.lethe.table.CommitConflict;
import io.delta.kernel.Snapshot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Function;

/** One commit that replaces data files, and sets some table properties with that. */
record RewriteCommit(LakeTable table, Snapshot on, String label, Map<String, String> properties) {
  /**
   * Writes the files side by side, and commits them all past appends. {@code beforeCommit} can
   * still stop that, by throwing a conflict.
   */
  <T> void make(
      Collection<T> work, Function<T, FileErasure.Written> writer, Runnable beforeCommit) {
    List<ObjectNode> actions = new ArrayList<>(List.of(LogWriter.info(on, "REWRITE", label)));
    if (!properties.isEmpty()) {
      actions.add(LogWriter.properties(on, properties));
    }
    Map<T, FileErasure.Written> written = new ConcurrentHashMap<>();
    boolean mayHaveLanded = false;
    try {
      sideBySide(List.copyOf(work), file -> written.put(file, writer.apply(file)));
      work.forEach(file -> actions.addAll(requireNonNull(written.get(file)).actions()));
      mayHaveLanded = true;
      beforeCommit.run();
      new LogWriter(table).publishPastAppends(on.getVersion() + 1, actions);
    } catch (RuntimeException failure) {
      if (!mayHaveLanded || failure instanceof CommitConflict) {
        written.values().forEach(some -> table.discard(some.files()));
      }
      throw failure;
    }
  }

  /** Awaits every write even after a failure, so that no file is written after the clean-up. */
  static <T> void sideBySide(List<T> work, Consumer<T> write) {
    Queue<RuntimeException> failures = new ConcurrentLinkedQueue<>();
    work.parallelStream()
        .forEach(
            one -> {
              try {
                if (failures.isEmpty()) {
                  write.accept(one);
                }
              } catch (RuntimeException failure) {
                failures.add(failure);
              }
            });
    if (!failures.isEmpty()) {
      throw failures.element();
    }
  }
}
