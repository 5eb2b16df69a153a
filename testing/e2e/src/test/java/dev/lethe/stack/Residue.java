package dev.lethe.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.example.GroupReadSupport;

/** Looks for values in every file under a folder: in its name, its bytes and its Parquet cells. */
public final class Residue {
  private Residue() {}

  /** The files and folders that hold one of the values. */
  public static List<String> find(Path folder, String... values) {
    List<Path> files = new ArrayList<>();
    try {
      collect(folder, files);
      return files.stream()
          .filter(file -> Arrays.stream(values).anyMatch(text(folder, file)::contains))
          .map(file -> folder.relativize(file).toString())
          .toList();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  // Files.walk fails when a running app removes a file that it has just listed.
  private static void collect(Path path, List<Path> files) throws IOException {
    files.add(path);
    try (Stream<Path> children = Files.isDirectory(path) ? Files.list(path) : Stream.empty()) {
      for (Path child : children.toList()) {
        collect(child, files);
      }
    } catch (NoSuchFileException removedMeanwhile) {
      files.remove(path);
    }
  }

  private static String text(Path folder, Path file) {
    StringBuilder text = new StringBuilder(folder.relativize(file).toString());
    try {
      String bytes = Files.isRegularFile(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
      text.append(bytes);
      if (bytes.startsWith("PAR1") && bytes.endsWith("PAR1")) {
        Path plain =
            Files.copy(
                file,
                Files.createTempFile("residue", ".parquet"),
                StandardCopyOption.REPLACE_EXISTING);
        try (ParquetReader<Group> reader =
            ParquetReader.builder(
                    new GroupReadSupport(), new org.apache.hadoop.fs.Path(plain.toUri()))
                .build()) {
          for (Group row = reader.read(); row != null; row = reader.read()) {
            text.append(row);
          }
        } finally {
          Files.delete(plain);
        }
      }
      return text.toString();
    } catch (NoSuchFileException removedMeanwhile) {
      return "";
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
