package dev.lethe.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.registry.SchemaText;
import dev.lethe.text.DurableFiles;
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
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The embedded registry's schemas and subjects, kept in one JSON file. */
final class SchemaStore {
  /** Version 1 had only Avro, and no types. It is still written while that is all there is. */
  private static final int FORMAT = 2;

  /** A schema that another one names. */
  record Reference(String name, String subject, int version) {}

  /**
   * A schema's id is its place in the list, from 1. As in Confluent's answers, Avro has no type.
   *
   * @param rules its {@code ruleSet}, with the {@code metadata} whose tags those go by
   */
  record Stored(
      String schema,
      List<Reference> references,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String type,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ObjectNode rules) {
    UUID guid() {
      return UUID.nameUUIDFromBytes(Json.write(this).getBytes(UTF_8));
    }

    /** For Protobuf its descriptor in base64, whichever way it was registered. */
    String serialized() {
      return SchemaText.PROTOBUF.equals(type) ? ProtoText.serialize(schema) : schema;
    }
  }

  private record Contents(int format, List<Stored> schemas, Map<String, List<Integer>> subjects) {}

  private final Path file;
  private Contents contents;

  SchemaStore(Path file) throws IOException {
    this.file = file;
    this.contents =
        Files.exists(file)
            ? Json.read(Files.readString(file), Contents.class, file.toString())
            : new Contents(1, List.of(), Map.of());
    if (contents.format() > FORMAT) {
      throw new Refusal(file + " was written by a newer Lethe. Upgrade this one.");
    }
  }

  synchronized Optional<Stored> byId(int id) {
    return id >= 1 && id <= contents.schemas().size()
        ? Optional.of(contents.schemas().get(id - 1))
        : Optional.empty();
  }

  synchronized Optional<Stored> byGuid(UUID guid) {
    return contents.schemas().stream().filter(schema -> schema.guid().equals(guid)).findFirst();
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

  /** Throws {@link IllegalArgumentException} unless the schema and all that it names are sound. */
  synchronized void validate(Stored schema) {
    List<SchemaText> texts = new ArrayList<>();
    collect("", schema, texts, new HashSet<>());
    SchemaText.parse(requireNonNullElse(schema.type(), SchemaText.AVRO), texts);
  }

  synchronized void register(String subject, Stored schema) throws IOException {
    List<Stored> schemas = new ArrayList<>(contents.schemas());
    if (idOf(schema) == 0) {
      schemas.add(schema);
    }
    int id = schemas.indexOf(schema) + 1;
    if (!versions(subject).contains(id)) {
      Map<String, List<Integer>> subjects = new TreeMap<>(contents.subjects());
      subjects.put(subject, Stream.concat(versions(subject).stream(), Stream.of(id)).toList());
      Contents next =
          new Contents(schema.type() == null ? contents.format() : FORMAT, schemas, subjects);
      DurableFiles.replace(file, Json.write(next));
      contents = next;
    }
  }

  private void collect(String name, Stored schema, List<SchemaText> into, Set<Reference> seen) {
    for (Reference reference : schema.references()) {
      List<Integer> ids = versions(reference.subject());
      if (reference.version() < 1 || reference.version() > ids.size()) {
        throw new IllegalArgumentException("a reference is not registered");
      }
      int id = ids.get(reference.version() - 1);
      if (seen.add(reference)) {
        collect(reference.name(), byId(id).orElseThrow(), into, seen);
      }
    }
    into.add(new SchemaText(name, schema.serialized()));
  }
}
