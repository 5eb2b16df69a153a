package dev.lethe.registry;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.protobuf.AnyProto;
import com.google.protobuf.ApiProto;
import com.google.protobuf.DescriptorProtos;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DurationProto;
import com.google.protobuf.EmptyProto;
import com.google.protobuf.FieldMaskProto;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.SourceContextProto;
import com.google.protobuf.StructProto;
import com.google.protobuf.TimestampProto;
import com.google.protobuf.TypeProto;
import com.google.protobuf.WrappersProto;
import com.google.type.CalendarPeriodProto;
import com.google.type.ColorProto;
import com.google.type.DateProto;
import com.google.type.DateTimeProto;
import com.google.type.DayOfWeekProto;
import com.google.type.DecimalProto;
import com.google.type.ExprProto;
import com.google.type.FractionProto;
import com.google.type.IntervalProto;
import com.google.type.LatLngProto;
import com.google.type.LocalizedTextProto;
import com.google.type.MoneyProto;
import com.google.type.MonthProto;
import com.google.type.PhoneNumberProto;
import com.google.type.PostalAddressProto;
import com.google.type.QuaternionProto;
import com.google.type.TimeOfDayProto;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Links the descriptors of Protobuf files to those that they import. */
final class ProtoFiles {
  /** Confluent's clients register none of these. The last has only options, which are not read. */
  private static final Map<String, FileDescriptor> BUILT_IN =
      Stream.of(
              AnyProto.getDescriptor(),
              ApiProto.getDescriptor(),
              DescriptorProtos.getDescriptor(),
              DurationProto.getDescriptor(),
              EmptyProto.getDescriptor(),
              FieldMaskProto.getDescriptor(),
              SourceContextProto.getDescriptor(),
              StructProto.getDescriptor(),
              TimestampProto.getDescriptor(),
              TypeProto.getDescriptor(),
              WrappersProto.getDescriptor(),
              CalendarPeriodProto.getDescriptor(),
              ColorProto.getDescriptor(),
              DateProto.getDescriptor(),
              DateTimeProto.getDescriptor(),
              DayOfWeekProto.getDescriptor(),
              DecimalProto.getDescriptor(),
              ExprProto.getDescriptor(),
              FractionProto.getDescriptor(),
              IntervalProto.getDescriptor(),
              LatLngProto.getDescriptor(),
              LocalizedTextProto.getDescriptor(),
              MoneyProto.getDescriptor(),
              MonthProto.getDescriptor(),
              PhoneNumberProto.getDescriptor(),
              PostalAddressProto.getDescriptor(),
              QuaternionProto.getDescriptor(),
              TimeOfDayProto.getDescriptor(),
              confluentDecimal("confluent/type/decimal.proto"),
              confluentDecimal("confluent/types/decimal.proto"),
              build(
                  FileDescriptorProto.newBuilder().setName("confluent/meta.proto").build(),
                  Map.of()))
          .collect(toMap(FileDescriptor::getName, file -> file));

  private ProtoFiles() {}

  static FileDescriptor link(List<SchemaText> all) {
    Map<String, FileDescriptor> known = new HashMap<>(BUILT_IN);
    Map<String, String> texts = new HashMap<>();
    for (SchemaText one : all) {
      if (!texts.computeIfAbsent(one.name(), name -> one.text()).equals(one.text())) {
        throw new IllegalArgumentException(
            "it imports two versions of one file. Register it with one");
      }
      if (!known.containsKey(one.name())) {
        // The name that a file is imported by need not be the one that it was registered with.
        known.put(
            one.name(), build(read(one.text()).toBuilder().setName(one.name()).build(), known));
      }
    }
    return requireNonNull(known.get(all.get(all.size() - 1).name()));
  }

  private static FileDescriptorProto read(String base64) {
    try {
      return FileDescriptorProto.parseFrom(Base64.getDecoder().decode(base64));
    } catch (InvalidProtocolBufferException | IllegalArgumentException notADescriptor) {
      throw new IllegalArgumentException(
          "the registry did not give its descriptor. Use a registry that knows format=serialized");
    }
  }

  private static FileDescriptor build(FileDescriptorProto file, Map<String, FileDescriptor> known) {
    try {
      if (known.keySet().containsAll(file.getDependencyList())) {
        return FileDescriptor.buildFrom(
            file, file.getDependencyList().stream().map(known::get).toArray(FileDescriptor[]::new));
      }
    } catch (DescriptorValidationException invalid) {
      throw new IllegalArgumentException(
          "it is not valid Protobuf. Register one that protoc accepts");
    }
    throw new IllegalArgumentException(
        "it imports a file that is not among its references. Register it with them all");
  }

  private static FileDescriptor confluentDecimal(String name) {
    FileDescriptorProto.Builder file =
        FileDescriptorProto.newBuilder().setName(name).setPackage("confluent.type");
    file.setSyntax("proto3")
        .addMessageTypeBuilder()
        .setName("Decimal")
        .addField(field(1, "value", FieldDescriptorProto.Type.TYPE_BYTES))
        .addField(field(2, "precision", FieldDescriptorProto.Type.TYPE_UINT32))
        .addField(field(3, "scale", FieldDescriptorProto.Type.TYPE_INT32));
    return build(file.build(), Map.of());
  }

  private static FieldDescriptorProto field(
      int number, String name, FieldDescriptorProto.Type type) {
    return FieldDescriptorProto.newBuilder().setNumber(number).setName(name).setType(type).build();
  }
}
