package dev.lethe.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.table.KeyFilter;
import dev.lethe.table.Snapshot;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Views of a snapshot that hold its reader to one path, so that the paths can be compared. */
public final class Probes {
  private Probes() {}

  /** Its reader never gets a probe, and so looks at every row. */
  public static Snapshot withheld(Snapshot snapshot) {
    return with(snapshot, filter -> KeyFilter.of(filter.columns(), filter::keeps));
  }

  /** Its reader gets probes for every read, and adds those that it asks for to {@code used}. */
  public static Snapshot noted(Snapshot snapshot, List<KeyFilter.Probe> used) {
    return with(
        snapshot,
        filter -> {
          assertThat(filter).isInstanceOf(KeyFilter.Probing.class);
          return new Noting((KeyFilter.Probing) filter, used);
        });
  }

  private record Noting(KeyFilter.Probing filter, List<Probe> used) implements KeyFilter.Probing {
    @Override
    public Collection<String> columns() {
      return filter.columns();
    }

    @Override
    public boolean keeps(Map<String, @Nullable Object> row) {
      return filter.keeps(row);
    }

    @Override
    public Optional<List<Probe>> probes(Statistics split) {
      Optional<List<Probe>> probes = filter.probes(split);
      probes.ifPresent(used::addAll);
      return probes;
    }
  }

  private static Snapshot with(Snapshot snapshot, UnaryOperator<KeyFilter> change) {
    return (Snapshot)
        Proxy.newProxyInstance(
            Snapshot.class.getClassLoader(),
            new Class<?>[] {Snapshot.class},
            (view, method, arguments) -> {
              if (method.getName().startsWith("read")) {
                arguments[2] = change.apply((KeyFilter) arguments[2]);
              }
              return method.invoke(snapshot, arguments);
            });
  }
}
