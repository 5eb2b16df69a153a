package dev.lethe.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.contract.Contract;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.text.TextFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** A file of records for one table. It can be read any number of times, and never whole. */
public interface RecordFile {
  /**
   * A record, decoded and as it goes on a topic.
   *
   * @param body JSON or, where the file has a {@link #schema}, Avro without its framing
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Item(Map<String, @Nullable Object> fields, byte[] body) {
    static Item json(Map<String, @Nullable Object> fields) {
      return new Item(fields, Json.write(fields).getBytes(UTF_8));
    }

    @Override
    public String toString() {
      return "Item[hidden]";
    }
  }

  /** Gets each record's place in the file, and a way to read it that throws if it is bad. */
  interface Visitor {
    void visit(long place, Supplier<Item> item);
  }

  void read(Visitor visitor);

  default Optional<Schema> schema() {
    return Optional.empty();
  }

  /** What the user should know about how the file was read. */
  default List<String> remarks() {
    return List.of();
  }

  static boolean isParquet(Path file) {
    return Files.isRegularFile(file) && magic(file).equals("PAR1");
  }

  /** Tells the format from the content. */
  static RecordFile open(Path file, Contract contract, Spellings spellings) {
    if (!Files.isRegularFile(file)) {
      throw new Refusal(file + " does not exist, or is not a regular file. Check the path.");
    }
    String magic = magic(file);
    if (magic.equals("Obj\1")) {
      return new AvroRecordFile(file);
    }
    if (Stream.of("PK\3\4", "PAR1", "\u001f\u008b", "\u00d0\u00cf").anyMatch(magic::startsWith)) {
      throw new Refusal(
          file + " is a workbook, an archive or Parquet. Save it as CSV, JSON Lines or Avro.");
    }
    boolean json =
        file.toString().matches("(?is).*\\.(jsonl?|ndjson)") || firstCharacter(file) == '{';
    return json
        ? new JsonRecordFile(file, contract, spellings)
        : new CsvRecordFile(file, contract, spellings);
  }

  private static String magic(Path file) {
    try (InputStream bytes = Files.newInputStream(file)) {
      return new String(bytes.readNBytes(4), StandardCharsets.ISO_8859_1);
    } catch (IOException failure) {
      throw TextFiles.unreadable(file, failure);
    }
  }

  private static int firstCharacter(Path file) {
    try (BufferedReader text = TextFiles.open(file)) {
      int next = text.read();
      while (Character.isWhitespace(next)) {
        next = text.read();
      }
      return next;
    } catch (IOException failure) {
      throw TextFiles.unreadable(file, failure);
    }
  }
}
