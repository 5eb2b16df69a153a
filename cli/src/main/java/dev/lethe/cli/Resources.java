package dev.lethe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lethe.text.DurableFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** The files that ship inside the jar. */
final class Resources {
  private Resources() {}

  static String text(String name) {
    try (InputStream bytes = requireNonNull(Resources.class.getResourceAsStream(name))) {
      return new String(bytes.readAllBytes(), UTF_8);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  static void copyFolder(String name, Path target) throws IOException {
    URI uri = URI.create(requireNonNull(Resources.class.getResource(name)).toString());
    if (!uri.getScheme().equals("jar")) {
      PathUtils.copyDirectory(Path.of(uri), target);
      return;
    }
    try (FileSystem jar = FileSystems.newFileSystem(uri, Map.of());
        Stream<Path> files = Files.walk(jar.getPath(name))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        DurableFiles.create(
            target.resolve(jar.getPath(name).relativize(file).toString()), Files.readString(file));
      }
    }
  }
}
