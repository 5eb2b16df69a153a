package dev.lethe.delta.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.delta.SerializedTask;
import dev.lethe.fault.Refusal;
import dev.lethe.table.Cluster;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A cluster in this process. Work and answers are packed and opened, as on their way to a real one.
 */
public final class NearCluster implements Cluster {
  public int done;

  @Override
  public <R> Map<String, R> run(Snapshot snapshot, List<Split> files, Supplier<Work<R>> work) {
    Function<Split, R> each = new SerializedTask<>(work.get()).open().on(snapshot);
    Map<String, R> answers = new HashMap<>();
    try {
      files.forEach(file -> answers.put(file.identity(), each.apply(file)));
    } catch (Refusal needsAKey) {
      assertThat(needsAKey).hasMessageContaining("this host has none");
    }
    done += answers.size();
    return new SerializedTask<>(answers).open();
  }
}
