package dev.lethe.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.settings.Installed;
import dev.lethe.settings.Place;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** What Lethe asks of the storage under a lake. Failures are {@link UncheckedIOException}s. */
public interface Store {
  /** What a name stands for. */
  enum Kind {
    FILE,
    FOLDER,
    LINK
  }

  /** A file or folder. Its name can hold partition values, so it never prints. */
  record Item(Place place, Kind kind, long bytes, Instant written) {
    @Override
    public String toString() {
      return "Item[hidden]";
    }
  }

  static Store of(Place place) {
    return Installed.one(Stores.class).of(place);
  }

  /** Empty if there is no such file. */
  Optional<Item> file(Place file);

  default boolean has(Place file) {
    return file(file).isPresent();
  }

  /** What lies directly in a folder; nothing if it does not exist. */
  List<Item> list(Place folder);

  /** The same from a name on, in order. A stream's log holds very many older files. */
  List<Item> listFrom(Place first);

  Optional<InputStream> open(Place file);

  default Optional<String> read(Place file) {
    return open(file)
        .map(
            stream -> {
              try (stream) {
                return new String(stream.readAllBytes(), UTF_8);
              } catch (IOException failure) {
                throw new UncheckedIOException(failure);
              }
            });
  }

  /** Creates a whole file unless it exists, also between processes, and answers whether it did. */
  boolean create(Place file, String text);

  void replace(Place file, String text);

  /** Waits until a file that Hadoop has written would survive a crash. */
  void sync(Place file);

  /** Removes a file or an empty folder. A versioned bucket keeps an old version of it. */
  void delete(Place place);

  /** Removes a file, or a folder with all in it, and their old versions too. */
  void destroy(Place place);

  /** The versions of deleted or replaced files that a bucket still keeps below a folder. */
  List<Item> oldVersions(Place folder);

  /** The place as a listing has it, even if the file itself is gone. */
  Place real(Place place);

  /** Throws {@link UnsafeStore} if one commit could replace another here. */
  void requireExclusiveCreate(Place folder);
}
