package dev.lethe.files;

import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Files that exist while one file of a copy is worked on. They hold data, so only their owner may
 * read them.
 */
record Scratch(Path folder) {
  /** One such file. Closing deletes it. */
  record File(Path path) implements AutoCloseable {
    @Override
    public void close() throws IOException {
      Files.deleteIfExists(path);
    }
  }

  static Scratch of(Settings settings) {
    return new Scratch(settings.state().resolve("copies"));
  }

  File file() throws IOException {
    return new File(Files.createTempFile(Files.createDirectories(folder), "copy", ".tmp"));
  }

  /** Removes what a crash has left. */
  void clear() {
    Store.of(Place.of(folder)).destroy(Place.of(folder));
  }
}
