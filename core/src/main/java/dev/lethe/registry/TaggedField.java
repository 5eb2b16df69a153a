package dev.lethe.registry;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import dev.lethe.json.Json;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/**
 * A field of a writer's schema, with the tags that Confluent's rules pick fields by.
 *
 * @param names its name and its aliases
 * @param fullName as the schema's metadata names it
 */
public record TaggedField(List<String> names, String fullName, List<String> tags) {
  /** The number of the option {@code confluent.field_meta}, and that of {@code tags} in it. */
  public static final int PROTOBUF_OPTION = 1088;

  public static final int PROTOBUF_TAGS = 3;

  private static final String TAGS = "confluent:tags";

  /** Every field of a schema and of those that it refers to. */
  static List<TaggedField> allOf(WriterSchema schema, List<SchemaText> texts) {
    List<TaggedField> fields = new ArrayList<>();
    if (schema instanceof WriterSchema.Avro avro) {
      addAvro(avro.schema(), new HashSet<>(), fields);
    } else if (schema instanceof WriterSchema.Protobuf protobuf) {
      addFile(protobuf.file(), new HashSet<>(), fields);
    } else {
      texts.forEach(one -> addJson(Json.read(one.text(), JsonNode.class, "A schema"), "$", fields));
    }
    return fields;
  }

  private static void addAvro(Schema type, Set<String> seen, List<TaggedField> into) {
    Schema.Type kind = type.getType();
    if (kind == Schema.Type.UNION) {
      type.getTypes().forEach(branch -> addAvro(branch, seen, into));
    } else if (kind == Schema.Type.ARRAY || kind == Schema.Type.MAP) {
      addAvro(kind == Schema.Type.MAP ? type.getValueType() : type.getElementType(), seen, into);
    } else if (kind == Schema.Type.RECORD && seen.add(type.getFullName())) {
      for (Schema.Field field : type.getFields()) {
        into.add(
            new TaggedField(
                Stream.concat(Stream.of(field.name()), field.aliases().stream()).toList(),
                type.getFullName() + "." + field.name(),
                field.getObjectProp(TAGS) instanceof List<?> tags
                    ? tags.stream().map(String::valueOf).toList()
                    : List.of()));
        addAvro(field.schema(), seen, into);
      }
    }
  }

  private static void addFile(FileDescriptor file, Set<String> seen, List<TaggedField> into) {
    if (seen.add(file.getName())) {
      file.getMessageTypes().forEach(message -> addMessage(message, into));
      file.getDependencies().forEach(imported -> addFile(imported, seen, into));
    }
  }

  private static void addMessage(Descriptor message, List<TaggedField> into) {
    for (FieldDescriptor field : message.getFields()) {
      List<String> tags =
          values(field.getOptions().getUnknownFields(), PROTOBUF_OPTION)
              .flatMap(TaggedField::tagsIn)
              .toList();
      into.add(new TaggedField(List.of(field.getName()), field.getFullName(), tags));
    }
    message.getNestedTypes().forEach(nested -> addMessage(nested, into));
  }

  private static Stream<String> tagsIn(ByteString option) {
    try {
      return values(UnknownFieldSet.parseFrom(option), PROTOBUF_TAGS).map(ByteString::toStringUtf8);
    } catch (InvalidProtocolBufferException unreadable) {
      throw new IllegalArgumentException(
          "a field's confluent.field_meta cannot be read. Register one that protoc accepts");
    }
  }

  private static Stream<ByteString> values(UnknownFieldSet fields, int number) {
    return fields.getField(number).getLengthDelimitedList().stream();
  }

  private static void addJson(JsonNode schema, String path, List<TaggedField> into) {
    if (schema.isArray()) {
      schema.forEach(branch -> addJson(branch, path, into));
    }
    for (var keyword : schema.properties()) {
      if (!keyword.getKey().equals("properties")) {
        addJson(keyword.getValue(), path, into);
        continue;
      }
      for (var property : keyword.getValue().properties()) {
        String fullName = path + "." + property.getKey();
        into.add(
            new TaggedField(
                List.of(property.getKey()),
                fullName,
                property.getValue().path(TAGS).valueStream().map(JsonNode::asText).toList()));
        addJson(property.getValue(), fullName, into);
      }
    }
  }
}
