package dev.lethe.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lethe.contract.Masking;
import dev.lethe.fixture.Encodings;
import dev.lethe.fixture.MemoryRegistry;
import dev.lethe.json.Json;
import dev.lethe.record.RecordDecoder;
import dev.lethe.registry.SchemaId;
import dev.lethe.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.common.header.internals.RecordHeader;

/** Random schemas, contracts and records, with a value planted wherever none may come through. */
class NoLeakProperties {
  private static final String PLANTED = "PLANTED";

  /** A generated field: its schema, and one value as Avro, as JSON, and as it should be stored. */
  private record Generated(Schema schema, Object avro, Object json, Object expected) {}

  private static final Object MASKED = new Object();

  private Random random;
  private List<String> declared;
  private int names;

  /** Protobuf's lists and maps hold no nulls, and no other list or map. */
  private boolean plainContainers;

  @Property(tries = 60, seed = "20261225", shrinking = ShrinkingMode.OFF)
  void plantedValuesReachNoOutputAndTheRestComesThroughEqual(
      @ForAll long seed, @ForAll boolean suitsProtobuf) throws IOException {
    plainContainers = suitsProtobuf;
    random = new Random(seed);
    declared = new ArrayList<>();
    Generated top = struct("", 0, true);
    Path folder = Files.createTempDirectory("lethe-property");
    try (Bench bench = new Bench(folder, declared.toArray(String[]::new))) {
      List<byte[]> values =
          new ArrayList<>(
              List.of(
                  MemoryRegistry.framed(bench.registry, (GenericRecord) top.avro()),
                  Encodings.jsonSchema(bench.registry, top.json())));
      if (suitsProtobuf) {
        values.add(Encodings.protobuf(bench.registry, (GenericRecord) top.avro()));
      }
      for (byte[] framed : values) {
        bench.send(
            PLANTED,
            Arrays.copyOfRange(framed, 5, framed.length),
            new RecordHeader(SchemaId.VALUE_HEADER, Encodings.guid(framed)));
      }
      int byGuid = values.size();
      values.add(Json.write(top.json()).getBytes(UTF_8));
      for (byte[] value : values) {
        bench.send(PLANTED, value, new RecordHeader(PLANTED, value));
        // Protobuf that is cut between two fields is still a record.
        byte[] cut =
            Arrays.copyOf(
                value, suitsProtobuf ? value.length - 1 : 1 + random.nextInt(value.length - 1));
        bench.send(PLANTED, cut);
        assertThat(
                ExceptionUtils.getStackTrace(
                    catchThrowable(() -> new RecordDecoder(bench.registry).decode(cut))))
            .doesNotContain(PLANTED);
      }
      var masked = bench.read("t.masked");
      assertThat(masked)
          .hasSize(byGuid + values.size())
          .extracting(Bench::everything)
          .noneMatch(text -> text.contains(PLANTED));
      assertThat(bench.read("t.rejected"))
          .hasSameSizeAs(values)
          .extracting(Bench::everything)
          .noneMatch(text -> text.contains(PLANTED));
      List<Map<String, Object>> stored =
          bench.land(masked.stream().map(record -> bench.row(record.value())).toList());
      assertThat(
              Json.write(stored)
                  + Json.write(bench.table.definition().table().actions(1).orElseThrow()))
          .doesNotContain(PLANTED);
      stored.forEach(row -> assertFits(row, top.expected()));
    } finally {
      FileUtils.deleteDirectory(folder.toFile());
    }
  }

  private static void assertFits(Object stored, Object expected) {
    if (expected instanceof Map<?, ?> fields) {
      assertThat(((Map<?, ?>) stored).keySet()).isEqualTo(fields.keySet());
      fields.forEach((name, value) -> assertFits(((Map<?, ?>) stored).get(name), value));
    } else if (expected instanceof List<?> items) {
      assertThat((List<?>) stored).hasSameSizeAs(items);
      IntStream.range(0, items.size())
          .forEach(i -> assertFits(((List<?>) stored).get(i), items.get(i)));
    } else if (expected != MASKED) {
      assertThat(stored).isEqualTo(expected);
    }
  }

  private Generated struct(String path, int depth, boolean visible) {
    Map<String, Generated> members = new LinkedHashMap<>();
    Map<String, Object> expected = new HashMap<>();
    for (int i = 0, count = 2 + random.nextInt(4); i < count; i++) {
      String name = "f" + names++;
      boolean declare = visible && (i == 0 || random.nextInt(4) > 0);
      members.put(name, field(path.isEmpty() ? name : path + "." + name, depth + 1, declare));
      if (declare) {
        expected.put(name, members.get(name).expected());
      }
    }
    List<Schema.Field> fields =
        members.entrySet().stream()
            .map(
                member ->
                    new Schema.Field(
                        member.getKey(),
                        Schema.createUnion(
                            Schema.create(Schema.Type.NULL), member.getValue().schema())))
            .toList();
    GenericRecord avro =
        new GenericData.Record(Schema.createRecord("R" + names++, null, null, false, fields));
    Map<String, Object> json = new LinkedHashMap<>(Map.of(PLANTED + "@example.com", PLANTED));
    members.forEach(
        (name, member) -> {
          avro.put(name, member.avro());
          json.put(name, member.json());
        });
    return new Generated(avro.getSchema(), avro, json, expected);
  }

  private Generated field(String path, int depth, boolean declare) {
    int kind = random.nextInt(depth > 3 ? 4 : plainContainers && path.matches(".*[]}]") ? 5 : 7);
    if (kind == 4) {
      return struct(path, depth, declare);
    }
    if (kind == 5) {
      Generated item = field(path + "[]", depth + 1, declare);
      Function<Object, Object> list =
          value -> Arrays.asList(value, plainContainers ? value : null, value);
      return new Generated(
          Schema.createArray(Schema.createUnion(Schema.create(Schema.Type.NULL), item.schema())),
          list.apply(item.avro()),
          list.apply(item.json()),
          list.apply(item.expected()));
    }
    if (kind == 6) {
      Generated item = field(path + "{}", depth + 1, declare);
      String key = declare ? "key" : PLANTED;
      return new Generated(
          Schema.createMap(item.schema()),
          Map.of(key, item.avro()),
          Map.of(key, item.json()),
          Map.of(key, item.expected()));
    }
    if (declare && kind < 2) {
      Object value = kind == 0 ? (Object) random.nextLong() : "é\"" + random.nextInt();
      declared.add("name: '" + path + "', type: " + (kind == 0 ? "long" : "string"));
      return new Generated(
          Schema.create(kind == 0 ? Schema.Type.LONG : Schema.Type.STRING), value, value, value);
    }
    if (declare) {
      declared.add(
          "name: '"
              + path
              + "', type: string, pii: true, masking: "
              + Words.all(Masking.Strategy.class).get(random.nextInt(5)));
    }
    String secret = PLANTED + (random.nextBoolean() ? "@example.com" : random.nextInt());
    return new Generated(Schema.create(Schema.Type.STRING), secret, secret, MASKED);
  }
}
