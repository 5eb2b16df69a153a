package dev.lethe.files;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A file, or one inside another, which can be read more than once.
 *
 * @param path null unless it lies on a local disk as it is
 */
record Source(String name, IOSupplier<InputStream> bytes, @Nullable Path path) {
  static Source of(String name, byte[] bytes) {
    return new Source(name, () -> new ByteArrayInputStream(bytes), null);
  }

  static Source of(String name, Path file) {
    return new Source(name, () -> Files.newInputStream(file), file);
  }

  InputStream open() throws IOException {
    return new BufferedInputStream(bytes.get(), 1 << 16);
  }

  byte[] start(int length) throws IOException {
    try (InputStream in = bytes.get()) {
      return in.readNBytes(length);
    }
  }

  /** The same without the zeros with which a log begins that was truncated under its writer. */
  Source afterZeros() {
    return new Source(
        name,
        () -> {
          PushbackInputStream in = new PushbackInputStream(open());
          int next = in.read();
          while (next == 0) {
            next = in.read();
          }
          if (next > 0) {
            in.unread(next);
          }
          return in;
        },
        null);
  }

  @Override
  public String toString() {
    return "Source[hidden]";
  }
}
