package dev.lethe.delta;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.settings.Place;
import dev.lethe.storage.HadoopSettings;
import io.delta.kernel.Snapshot;
import io.delta.kernel.TableManager;
import io.delta.kernel.defaults.engine.hadoopio.HadoopFileIO;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.actions.Metadata;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;

/** Delta Kernel's engine for the storage under a place, and the configuration behind it. */
public record Kernel(Engine engine, Configuration hadoop) {
  private static final Map<String, Kernel> BY_BUCKET = new ConcurrentHashMap<>();

  public static Kernel of(Place place) {
    return BY_BUCKET.computeIfAbsent(
        requireNonNullElse(place.bucket(), ""),
        bucket -> {
          Configuration hadoop = new Configuration(HadoopSettings.shared(place));
          hadoop.set("io.delta.kernel.logStore.file.impl", PublishingLogStore.class.getName());
          hadoop.set("io.delta.kernel.logStore.s3a.impl", PublishingLogStore.class.getName());
          return new Kernel(new CarefulEngine(new HadoopFileIO(hadoop)), hadoop);
        });
  }

  /** The folder of a table that has been opened. */
  public static Place folder(Snapshot snapshot) {
    return place(Place.of(Path.of("/")), snapshot.getPath());
  }

  public static Engine engine(Snapshot snapshot) {
    return of(folder(snapshot)).engine();
  }

  /** A path as Kernel gives it: with a scheme, and not encoded. */
  public static Place place(Place near, String path) {
    return near.resolve(new org.apache.hadoop.fs.Path(path).toUri());
  }

  /** A place as a log's action would name it. */
  public static String uri(Place place) {
    return new org.apache.hadoop.fs.Path(qualified(place)).toUri().toString();
  }

  /** A place as Kernel would give it. */
  static String qualified(Place place) {
    return (place.isLocal() ? "file:" : "") + place;
  }

  /** The same version under other metadata. It is for reading only. */
  public static Snapshot reinterpret(Snapshot snapshot, Metadata metadata) {
    return TableManager.loadSnapshot(folder(snapshot).toString())
        .atVersion(snapshot.getVersion())
        .withProtocolAndMetadata(((SnapshotImpl) snapshot).getProtocol(), metadata)
        .build(engine(snapshot));
  }
}
