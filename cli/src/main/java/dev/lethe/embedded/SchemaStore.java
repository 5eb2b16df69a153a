package dev.lethe.embedded;

import dev.lethe.fault.Refusal;
import dev.lethe.text.DurableFiles;
import dev.lethe.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;

/** The embedded registry's schemas and subjects, kept in one JSON file. */
final class SchemaStore {
  private static final int FORMAT = 1;

  /** A schema that another one names. */
  record Reference(String name, String subject, int version) {}

  /** A schema's id is its place in the list, from 1. */
  record Stored(String schema, List<Reference> references) {}

  private record Contents(int format, List<Stored> schemas, Map<String, List<Integer>> subjects) {}

  private final Path file;
  private Contents contents;

  SchemaStore(Path file) throws IOException {
    this.file = file;
    this.contents =
        Files.exists(file)
            ? Json.read(Files.readString(file), Contents.class, file.toString())
            : new Contents(FORMAT, List.of(), Map.of());
    if (contents.format() > FORMAT) {
      throw new Refusal(file + " was written by a newer Lethe. Upgrade this one.");
    }
  }

  synchronized Optional<Stored> byId(int id) {
    return id >= 1 && id <= contents.schemas().size()
        ? Optional.of(contents.schemas().get(id - 1))
        : Optional.empty();
  }

  synchronized Set<String> subjects() {
    return new TreeSet<>(contents.subjects().keySet());
  }

  /** The ids of a subject's versions, the first version first. */
  synchronized List<Integer> versions(String subject) {
    return contents.subjects().getOrDefault(subject, List.of());
  }

  /** Zero if it is not registered. */
  synchronized int idOf(Stored schema) {
    return contents.schemas().indexOf(schema) + 1;
  }

  /** Throws {@link AvroRuntimeException} unless the schema and all that it names are sound. */
  synchronized void validate(Stored schema) {
    parse(schema, new Schema.Parser().setValidateDefaults(false), new HashSet<>());
  }

  synchronized int register(String subject, Stored schema) throws IOException {
    List<Stored> schemas = new ArrayList<>(contents.schemas());
    if (idOf(schema) == 0) {
      schemas.add(schema);
    }
    int id = schemas.indexOf(schema) + 1;
    if (!versions(subject).contains(id)) {
      Map<String, List<Integer>> subjects = new TreeMap<>(contents.subjects());
      subjects.put(subject, Stream.concat(versions(subject).stream(), Stream.of(id)).toList());
      Contents next = new Contents(FORMAT, schemas, subjects);
      DurableFiles.replace(file, Json.write(next));
      contents = next;
    }
    return id;
  }

  private void parse(Stored schema, Schema.Parser parser, Set<Integer> seen) {
    for (Reference reference : schema.references()) {
      List<Integer> ids = versions(reference.subject());
      if (reference.version() < 1 || reference.version() > ids.size()) {
        throw new AvroRuntimeException("A reference is not registered");
      }
      int id = ids.get(reference.version() - 1);
      if (seen.add(id)) {
        parse(byId(id).orElseThrow(), parser, seen);
      }
    }
    parser.parse(schema.schema());
  }
}
