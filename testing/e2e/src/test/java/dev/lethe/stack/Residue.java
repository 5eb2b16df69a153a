package dev.lethe.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;

/** Looks for values in every file under a folder: in its name, its bytes and its Parquet cells. */
public final class Residue {
  /** Shared, because each new one parses all of Hadoop's defaults. */
  private static final Configuration HADOOP = new Configuration();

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
      byte[] content = Files.isRegularFile(file) ? Files.readAllBytes(file) : new byte[0];
      String bytes = new String(content, UTF_8);
      text.append(bytes);
      if (bytes.startsWith("PAR1") && bytes.endsWith("PAR1")) {
        appendCells(content, text);
      }
      return text.toString();
    } catch (NoSuchFileException removedMeanwhile) {
      return "";
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  // From a copy, since a running app may remove the file.
  private static void appendCells(byte[] parquet, StringBuilder text) throws IOException {
    Path copy = Files.write(Files.createTempFile("residue", ".parquet"), parquet);
    try (ParquetFileReader reader =
        ParquetFileReader.open(
            new LocalInputFile(copy), HadoopReadOptions.builder(HADOOP).build())) {
      MessageType schema = reader.getFileMetaData().getSchema();
      for (PageReadStore group = reader.readNextRowGroup();
          group != null;
          group = reader.readNextRowGroup()) {
        RecordReader<Group> rows =
            new ColumnIOFactory()
                .getColumnIO(schema)
                .getRecordReader(group, new GroupRecordConverter(schema));
        for (long row = 0; row < group.getRowCount(); row++) {
          text.append(rows.read());
        }
      }
    } finally {
      Files.delete(copy);
    }
  }
}
