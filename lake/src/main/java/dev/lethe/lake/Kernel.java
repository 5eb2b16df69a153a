package dev.lethe.lake;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.settings.Place;
import dev.lethe.store.HadoopSettings;
import io.delta.kernel.Snapshot;
import io.delta.kernel.defaults.engine.hadoopio.HadoopFileIO;
import io.delta.kernel.engine.Engine;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;

/** Delta Kernel's engine for the storage under a place, and the configuration behind it. */
record Kernel(Engine engine, Configuration hadoop) {
  private static final Map<String, Kernel> BY_BUCKET = new ConcurrentHashMap<>();

  static Kernel of(Place place) {
    return BY_BUCKET.computeIfAbsent(
        requireNonNullElse(place.bucket(), ""),
        bucket -> {
          Configuration hadoop = HadoopSettings.configuration(place);
          hadoop.set("io.delta.kernel.logStore.file.impl", LinkingLogStore.class.getName());
          hadoop.set("io.delta.kernel.logStore.s3a.impl", ConditionalLogStore.class.getName());
          return new Kernel(new CarefulEngine(new HadoopFileIO(hadoop)), hadoop);
        });
  }

  /** The folder of a table that has been opened. */
  static Place folder(Snapshot snapshot) {
    return place(Place.of(Path.of("/")), snapshot.getPath());
  }

  static Engine engine(Snapshot snapshot) {
    return of(folder(snapshot)).engine();
  }

  /** A path as Kernel gives it: with a scheme, and not encoded. */
  static Place place(Place near, String path) {
    return near.resolve(new org.apache.hadoop.fs.Path(path).toUri());
  }
}
