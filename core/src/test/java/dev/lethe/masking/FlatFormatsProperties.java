package dev.lethe.masking;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Timestamp;
import dev.lethe.contract.Contract;
import dev.lethe.fixture.Encodings;
import dev.lethe.fixture.MemoryRegistry;
import dev.lethe.fixture.Setups;
import dev.lethe.record.MaskedFormat;
import dev.lethe.record.RecordDecoder;
import dev.lethe.record.Rejection;
import dev.lethe.registry.WriterSchema;
import dev.lethe.subject.Deployment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.commons.io.FileUtils;

/** Holds the fast paths for JSON and Protobuf to the plain one, on sound and on damaged records. */
class FlatFormatsProperties {
  private static final List<String> TYPES =
      List.of(
          "string",
          "string",
          "long",
          "long",
          "int32",
          "boolean",
          "double",
          "timestamp",
          "'decimal(9,2)'",
          "json");
  private static final List<String> MASKS =
      List.of(
          "",
          "",
          "",
          ", masking: hash",
          ", masking: partial",
          ", masking: redact",
          ", required: true");
  private static final List<String> TEXTS =
      List.of(
          "",
          "7",
          "Ann@Example.com",
          "+44 7700 900123",
          "é😀",
          "2026-01-02T03:04:05Z",
          "a longer text, with a comma and a } in it",
          "true");
  private static final List<String> LITERALS =
      List.of(
          "null",
          "true",
          "0",
          "-0",
          "12",
          "-7",
          "012",
          "1.50",
          "1e2",
          "1.",
          "-",
          "999999999999999999",
          "9999999999999999999",
          "[1]",
          "{}",
          "\"a\\nb\"");
  private static final List<FieldDescriptorProto.Type> WIRE_TYPES =
      Stream.of(
              "STRING", "STRING", "STRING", "INT32", "SINT32", "UINT32", "INT64", "SINT64", "BOOL",
              "FLOAT", "DOUBLE", "ENUM", "MESSAGE")
          .map(name -> FieldDescriptorProto.Type.valueOf("TYPE_" + name))
          .toList();

  private final MemoryRegistry registry = new MemoryRegistry();
  private Random random;

  @Property(tries = 150, seed = "20261229", shrinking = ShrinkingMode.OFF)
  void fastPathGivesWhatDecodingGives(@ForAll long seed) throws IOException {
    random = new Random(seed);
    Path folder = Files.createTempDirectory("lethe-property");
    try {
      String[] fields =
          IntStream.range(0, 3)
              .mapToObj(i -> "name: f" + i + ", type: " + pick(TYPES) + pick(MASKS))
              .toArray(String[]::new);
      Deployment deployment = Setups.deployment(folder, "", Setups.contract("t", fields));
      Contract contract = deployment.table("t").contract();
      RecordShaper fastShaper = RecordShaper.masking(contract, deployment.keys());
      RecordShaper shaper = RecordShaper.masking(contract, deployment.keys());
      RecordDecoder decoder = new RecordDecoder(registry);
      MaskPlans plans = new MaskPlans(decoder, contract, fastShaper, deployment.keys().token(), 9);
      FileDescriptor file = file();
      int id = registry.register(new WriterSchema.Protobuf(file));
      int[] planned = new int[2];
      for (int i = 0; i < 200; i++) {
        byte[] value =
            i % 2 == 0 ? json() : Encodings.protobuf(id, message(file.getMessageTypes().get(0)));
        if (i > 1 && random.nextInt(4) == 0) {
          value[random.nextInt(value.length)] = (byte) random.nextInt();
        }
        String fast =
            outcome(
                () -> {
                  MaskPlans.Found found = plans.find(value, null);
                  return found == null ? null : found.plan().mask(found.cells(), 0);
                });
        if (fast != null) {
          planned[i % 2]++;
          assertThat(fast)
              .as(HexFormat.of().formatHex(value))
              .isEqualTo(
                  outcome(
                      () -> {
                        Map<String, Object> row = shaper.shape(decoder.decode(value));
                        row.put(MaskedFormat.PRODUCED_AT, Instant.EPOCH);
                        return new MaskedFormat(contract).encode(9, row);
                      }));
          assertThat(fastShaper.droppedFields()).isEqualTo(shaper.droppedFields());
        }
      }
      assertThat(planned).doesNotContain(0);
    } finally {
      FileUtils.deleteDirectory(folder.toFile());
    }
  }

  private static String outcome(Supplier<byte[]> masking) {
    try {
      byte[] masked = masking.get();
      return masked == null ? null : HexFormat.of().formatHex(masked);
    } catch (Rejection rejection) {
      return rejection.getMessage();
    }
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private byte[] json() {
    return IntStream.range(0, 1 + random.nextInt(4))
        .mapToObj(
            i ->
                "\"f"
                    + (random.nextInt(4) == 0 ? random.nextInt(5) : i)
                    + "\""
                    + pick(List.of(":", " : "))
                    + (random.nextBoolean() ? "\"" + pick(TEXTS) + "\"" : pick(LITERALS)))
        .collect(joining(pick(List.of(",", ",\n ")), "{", pick(List.of("}", "} ", "}", "}", ",}"))))
        .getBytes(UTF_8);
  }

  private FileDescriptor file() {
    DescriptorProto.Builder message = DescriptorProto.newBuilder().setName("M");
    message.addEnumTypeBuilder().setName("E").addValueBuilder().setName("NONE").setNumber(0);
    for (int i = random.nextInt(2); i < 4; i++) {
      FieldDescriptorProto.Builder field =
          message.addFieldBuilder().setName("f" + i).setNumber(1 + 9 * i).setType(pick(WIRE_TYPES));
      switch (field.getType()) {
        case TYPE_ENUM -> field.setTypeName("E");
        case TYPE_MESSAGE -> field.setTypeName(".google.protobuf.Timestamp");
        default -> field.clearTypeName();
      }
      if (random.nextBoolean()) {
        field.setProto3Optional(true).setOneofIndex(message.getOneofDeclCount());
        message.addOneofDeclBuilder().setName("_f" + i);
      }
    }
    return Encodings.link(
        FileDescriptorProto.newBuilder()
            .setSyntax("proto3")
            .addDependency("google/protobuf/timestamp.proto")
            .addMessageType(message)
            .build());
  }

  private DynamicMessage message(Descriptor type) {
    DynamicMessage.Builder message = DynamicMessage.newBuilder(type);
    for (FieldDescriptor field : type.getFields()) {
      long number = random.nextLong() >> random.nextInt(64);
      Object value =
          switch (field.getJavaType()) {
            case STRING -> pick(TEXTS);
            case INT -> Integer.valueOf((int) number);
            case LONG -> Long.valueOf(number);
            case BOOLEAN -> random.nextBoolean();
            case FLOAT -> Float.valueOf(number / 4f);
            case DOUBLE -> Double.valueOf(number / 4d);
            case ENUM -> field.getEnumType().findValueByNumberCreatingIfUnknown(random.nextInt(2));
            default ->
                Timestamp.newBuilder()
                    .setSeconds(number)
                    .setNanos(pick(List.of(0, 1000, 1001, -1000)))
                    .build();
          };
      if (random.nextInt(4) > 0) {
        message.setField(field, value);
      }
    }
    return message.build();
  }
}
