package dev.lethe.embedded;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.EnumDescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.UnknownFieldSet;
import com.squareup.wire.Syntax;
import com.squareup.wire.schema.Field;
import com.squareup.wire.schema.Location;
import com.squareup.wire.schema.ProtoType;
import com.squareup.wire.schema.internal.parser.EnumConstantElement;
import com.squareup.wire.schema.internal.parser.EnumElement;
import com.squareup.wire.schema.internal.parser.FieldElement;
import com.squareup.wire.schema.internal.parser.MessageElement;
import com.squareup.wire.schema.internal.parser.OneOfElement;
import com.squareup.wire.schema.internal.parser.OptionElement;
import com.squareup.wire.schema.internal.parser.ProtoFileElement;
import com.squareup.wire.schema.internal.parser.ProtoParser;
import com.squareup.wire.schema.internal.parser.TypeElement;
import dev.lethe.registry.TaggedField;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.text.CaseUtils;

/**
 * Describes the {@code .proto} text that Java's clients register; Python's register descriptors.
 * Types stay in their order, by which records name them, and protobuf-java resolves their names.
 */
final class ProtoText {
  private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/=]+");

  private ProtoText() {}

  /** The file as its descriptor in base64. */
  static String serialize(String text) {
    if (BASE64.matcher(text).matches()) {
      return text;
    }
    try {
      return Base64.getEncoder()
          .encodeToString(
              describe(ProtoParser.Companion.parse(Location.get("schema"), text)).toByteArray());
    } catch (IllegalStateException | StackOverflowError invalid) {
      throw new IllegalArgumentException("it is not valid Protobuf: " + invalid.getMessage());
    }
  }

  private static FileDescriptorProto describe(ProtoFileElement text) {
    boolean proto3 = text.getSyntax() == Syntax.PROTO_3;
    FileDescriptorProto.Builder file =
        FileDescriptorProto.newBuilder()
            .setName("default")
            .setSyntax(proto3 ? "proto3" : "proto2")
            .addAllDependency(text.getImports());
    Optional.ofNullable(text.getPackageName()).ifPresent(file::setPackage);
    text.getPublicImports()
        .forEach(name -> file.addPublicDependency(file.getDependencyCount()).addDependency(name));
    types(text.getTypes(), proto3, file::addMessageType, file::addEnumType);
    return file.build();
  }

  private static void types(
      List<TypeElement> types,
      boolean proto3,
      Consumer<DescriptorProto> messages,
      Consumer<EnumDescriptorProto> enums) {
    for (TypeElement type : types) {
      if (type instanceof MessageElement message) {
        messages.accept(message(message, proto3));
      } else if (type instanceof EnumElement symbols) {
        EnumDescriptorProto.Builder described =
            EnumDescriptorProto.newBuilder().setName(symbols.getName());
        for (EnumConstantElement symbol : symbols.getConstants()) {
          described.addValueBuilder().setName(symbol.getName()).setNumber(symbol.getTag());
        }
        enums.accept(described.build());
      }
    }
  }

  private static DescriptorProto message(MessageElement text, boolean proto3) {
    if (!text.getGroups().isEmpty()) {
      throw new IllegalArgumentException(
          "the embedded registry reads no groups from text. Register the descriptor");
    }
    DescriptorProto.Builder message = DescriptorProto.newBuilder().setName(text.getName());
    if (text.getOptions().stream()
        .anyMatch(
            option -> option.getName().equals("map_entry") && option.getValue().equals("true"))) {
      message.getOptionsBuilder().setMapEntry(true);
    }
    types(text.getNestedTypes(), proto3, message::addNestedType, message::addEnumType);
    for (OneOfElement choice : text.getOneOfs()) {
      choice
          .getFields()
          .forEach(field -> add(field, message).setOneofIndex(message.getOneofDeclCount()));
      message.addOneofDeclBuilder().setName(choice.getName());
    }
    for (FieldElement field : text.getFields()) {
      FieldDescriptorProto.Builder added = add(field, message);
      if (proto3 && field.getLabel() == Field.Label.OPTIONAL) {
        added.setProto3Optional(true).setOneofIndex(message.getOneofDeclCount());
        message.addOneofDeclBuilder().setName("_" + field.getName());
      }
    }
    return message.build();
  }

  private static FieldDescriptorProto.Builder add(
      FieldElement text, DescriptorProto.Builder message) {
    FieldDescriptorProto.Builder field =
        message.addFieldBuilder().setName(text.getName()).setNumber(text.getTag());
    Optional.ofNullable(text.getDefaultValue()).ifPresent(field::setDefaultValue);
    keepTags(text, field);
    ProtoType type = ProtoType.get(text.getType());
    if (type.isMap()) {
      DescriptorProto.Builder entry =
          message
              .addNestedTypeBuilder()
              .setName(CaseUtils.toCamelCase(text.getName(), true, '_') + "Entry");
      entry.getOptionsBuilder().setMapEntry(true);
      typed(entry.addFieldBuilder().setName("key").setNumber(1), requireNonNull(type.getKeyType()));
      typed(
          entry.addFieldBuilder().setName("value").setNumber(2),
          requireNonNull(type.getValueType()));
      return field.setLabel(FieldDescriptorProto.Label.LABEL_REPEATED).setTypeName(entry.getName());
    }
    FieldDescriptorProto.Label label = FieldDescriptorProto.Label.LABEL_OPTIONAL;
    if (text.getLabel() == Field.Label.REPEATED || text.getLabel() == Field.Label.REQUIRED) {
      label = FieldDescriptorProto.Label.valueOf("LABEL_" + text.getLabel());
    }
    return typed(field.setLabel(label), type);
  }

  // Rules pick the fields to encrypt by these.
  private static void keepTags(FieldElement text, FieldDescriptorProto.Builder field) {
    UnknownFieldSet.Field.Builder tags = UnknownFieldSet.Field.newBuilder();
    text.getOptions().stream()
        .filter(option -> option.getName().equals("confluent.field_meta"))
        .flatMap(option -> tagsIn(option.getValue()))
        .forEach(tag -> tags.addLengthDelimited(ByteString.copyFromUtf8(tag)));
    ByteString meta =
        UnknownFieldSet.newBuilder()
            .addField(TaggedField.PROTOBUF_TAGS, tags.build())
            .build()
            .toByteString();
    if (!meta.isEmpty()) {
      field
          .getOptionsBuilder()
          .setUnknownFields(
              UnknownFieldSet.newBuilder()
                  .mergeLengthDelimitedField(TaggedField.PROTOBUF_OPTION, meta)
                  .build());
    }
  }

  private static Stream<String> tagsIn(Object meta) {
    Object tags =
        meta instanceof OptionElement part && part.getName().equals("tags")
            ? part.getValue()
            : meta instanceof Map<?, ?> parts ? parts.get("tags") : null;
    return (tags instanceof List<?> several ? several.stream() : Stream.ofNullable(tags))
        .map(String::valueOf);
  }

  private static FieldDescriptorProto.Builder typed(
      FieldDescriptorProto.Builder field, ProtoType type) {
    return type.isScalar()
        ? field.setType(
            FieldDescriptorProto.Type.valueOf("TYPE_" + type.toString().toUpperCase(Locale.ROOT)))
        : field.setTypeName(type.toString());
  }
}
