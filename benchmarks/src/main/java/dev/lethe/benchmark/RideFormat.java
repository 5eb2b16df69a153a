package dev.lethe.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import dev.lethe.json.Json;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.settings.Settings;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** How a ride is put on the raw topic, and how Spark reads it from there. */
enum RideFormat {
  AVRO,
  JSON,
  PROTOBUF;

  /** Answers the schema's id. */
  int register(Settings settings, String topic) {
    if (this != PROTOBUF) {
      return new RestSchemaRegistry(settings.registry()).register(topic, Rides.SCHEMA);
    }
    String body =
        Json.write(
            Map.of(
                "schemaType",
                name(),
                "schema",
                Base64.getEncoder().encodeToString(protoFile().toByteArray())));
    HttpRequest post =
        HttpRequest.newBuilder(
                URI.create(settings.registry().url() + "/subjects/" + topic + "-value/versions"))
            .POST(HttpRequest.BodyPublishers.ofString(body))
            .build();
    return Json.read(
            HttpClient.newHttpClient()
                .sendAsync(post, HttpResponse.BodyHandlers.ofString())
                .join()
                .body(),
            JsonNode.class,
            "The answer")
        .get("id")
        .asInt();
  }

  byte[] encode(int schemaId, Object[] values) {
    return switch (this) {
      case AVRO -> Rides.framed(schemaId, values);
      case JSON -> json(values);
      case PROTOBUF -> Uncheck.get(() -> protobuf(schemaId, values));
    };
  }

  Column decode() {
    return switch (this) {
      case AVRO ->
          org.apache.spark.sql.avro.functions.from_avro(
              functions.expr("substring(value, 6)"), Rides.SCHEMA.toString());
      case JSON ->
          functions.from_json(
              functions.expr("string(value)"),
              StructType.fromDDL(
                  Rides.FIELDS.stream()
                      .map(field -> field + (Rides.TEXTS.contains(field) ? " STRING" : " BIGINT"))
                      .collect(joining(", "))));
      case PROTOBUF ->
          org.apache.spark.sql.protobuf.functions.from_protobuf(
              functions.expr("substring(value, 7)"),
              "Ride",
              FileDescriptorSet.newBuilder().addFile(protoFile()).build().toByteArray(),
              Map.of("emit.default.values", "true"));
    };
  }

  private static byte[] json(Object[] values) {
    Map<String, Object> record = new LinkedHashMap<>();
    for (int field = 0; field < values.length; field++) {
      record.put(Rides.FIELDS.get(field), values[field]);
    }
    return Json.write(record).getBytes(UTF_8);
  }

  private static byte[] protobuf(int schemaId, Object[] values) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(512).put((byte) 0).putInt(schemaId).put((byte) 0);
    CodedOutputStream out = CodedOutputStream.newInstance(bytes);
    for (int field = 0; field < values.length; field++) {
      if (values[field] instanceof String text) {
        out.writeString(field + 1, text);
      } else {
        out.writeInt64(field + 1, (Long) values[field]);
      }
    }
    out.flush();
    return Arrays.copyOf(bytes.array(), bytes.position());
  }

  private static FileDescriptorProto protoFile() {
    DescriptorProto.Builder ride = DescriptorProto.newBuilder().setName("Ride");
    for (String field : Rides.FIELDS) {
      ride.addFieldBuilder()
          .setName(field)
          .setNumber(Rides.FIELDS.indexOf(field) + 1)
          .setType(
              Rides.TEXTS.contains(field)
                  ? FieldDescriptorProto.Type.TYPE_STRING
                  : FieldDescriptorProto.Type.TYPE_INT64);
    }
    return FileDescriptorProto.newBuilder()
        .setName("ride.proto")
        .setSyntax("proto3")
        .addMessageType(ride)
        .build();
  }
}
