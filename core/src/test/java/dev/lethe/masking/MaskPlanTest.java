package dev.lethe.masking;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.digest.Hmac;
import dev.lethe.fixture.Awkward;
import dev.lethe.fixture.Setups;
import dev.lethe.keys.SipHash;
import dev.lethe.record.AvroCells;
import dev.lethe.record.AvroLayout;
import dev.lethe.record.AvroRecords;
import dev.lethe.record.MaskedFormat;
import dev.lethe.record.Rejection;
import dev.lethe.subject.Deployment;
import dev.lethe.text.Ascii;
import dev.lethe.wire.Framing;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Seeded property tests of the byte-level paths against the plain ones. */
class MaskPlanTest {
  /** An Avro type, and a contract's types for it: the first is the natural one. */
  private static final List<List<String>> TYPES =
      List.of(
          List.of("'string'", "string", "json", "long", "date"),
          List.of("'int'", "int32", "long", "string"),
          List.of("'long'", "long", "int32", "double"),
          List.of("'float'", "float32", "double"),
          List.of("'double'", "double", "string"),
          List.of("'boolean'", "boolean", "string"),
          List.of("{'type':'int','logicalType':'date'}", "date", "timestamp"),
          List.of("{'type':'long','logicalType':'timestamp-millis'}", "timestamp", "string"),
          List.of("{'type':'long','logicalType':'timestamp-micros'}", "timestamp", "date"),
          List.of(
              "{'type':'bytes','logicalType':'decimal','precision':20,'scale':2}",
              "decimal(20,2)",
              "string"),
          List.of("{'type':'array','items':'string'}", "array<string>", "json"));

  private static String attempt(Supplier<byte[]> masking) {
    try {
      return HexFormat.of().formatHex(masking.get());
    } catch (Rejection rejection) {
      return rejection.getMessage();
    }
  }

  @Test
  void planGivesTheSameBytesAndRejections(@TempDir Path folder) {
    Random random = new Random(20261225);
    int accepted = 0;
    for (int round = 0; round < 300; round++) {
      List<String> declared = new ArrayList<>(List.of("name: absent, type: string"));
      Schema raw = schema(random, declared);
      Collections.shuffle(declared, random);
      Deployment deployment =
          Setups.deployment(
              folder,
              "",
              Setups.contract("t", declared.toArray(String[]::new))
                  + (round % 3 == 0 ? "materialization: {partition_by: [f0]}" : ""));
      Contract contract = deployment.table("t").contract();
      RecordShaper plain = RecordShaper.masking(contract, deployment.keys());
      RecordShaper planned = RecordShaper.masking(contract, deployment.keys());
      MaskPlan plan = new MaskPlan(contract, planned, deployment.keys().token(), raw, 7);
      MaskedFormat format = new MaskedFormat(contract);
      for (int i = 0; i < 60; i++) {
        byte[] whole = Awkward.framed(1, Awkward.record(random, raw));
        byte[] value = i % 3 == 0 ? Awkward.damaged(random, whole) : whole;
        String expected =
            attempt(
                () -> {
                  Map<String, Object> row =
                      plain.shape(AvroRecords.read(raw, value, Framing.HEADER_BYTES));
                  row.put(MaskedFormat.PRODUCED_AT, Instant.ofEpochMilli(1234));
                  return format.encode(7, row);
                });
        assertThat(attempt(() -> plan.mask(value, 1234)))
            .as("%s as %s", raw, declared)
            .isEqualTo(expected);
        if (expected.startsWith("00")) {
          assertSameWithIdsReadFirst(contract, raw, deployment, value, expected);
        }
        accepted += expected.startsWith("00") ? 1 : 0;
      }
      assertThat(planned.droppedFields()).isEqualTo(plain.droppedFields());
    }
    assertThat(accepted).isBetween(6000, 15_000);
  }

  /** Under person keys, ids are masked before the rest of their record. Here every field is. */
  private static void assertSameWithIdsReadFirst(
      Contract contract, Schema raw, Deployment deployment, byte[] value, String expected) {
    MaskPlan plan =
        new MaskPlan(
            contract,
            RecordShaper.masking(contract, deployment.keys()),
            deployment.keys().token(),
            raw,
            7);
    AvroCells cells = new AvroLayout(raw).read(value);
    RowSealer ids =
        new RowSealer() {
          @Override
          public String seal(Field field, Unsealed clear) {
            throw new AssertionError("No field lies under person keys");
          }

          @Override
          public Object storedId(Field field) {
            return plan.value(cells, contract.fields().indexOf(field));
          }
        };
    assertThat(attempt(() -> plan.mask(cells, 1234, ids))).isEqualTo(expected);
  }

  private static Schema schema(Random random, List<String> declared) {
    List<String> fields = new ArrayList<>();
    for (int i = 0, count = 1 + random.nextInt(5); i < count; i++) {
      List<String> types = TYPES.get(random.nextInt(3) == 0 ? 0 : random.nextInt(TYPES.size()));
      String avro =
          Awkward.pick(random, List.of("%s", "['null',%s]", "[%s,'null']")).formatted(types.get(0));
      fields.add("{'name':'f%d','aliases':['old%d'],'type':%s}".formatted(i, i, avro));
      if (random.nextInt(6) > 0) {
        declared.add(
            "name: %s%d, type: '%s', required: %s%s"
                .formatted(
                    random.nextInt(6) == 0 ? "old" : "f",
                    i,
                    types.get(random.nextInt(5) > 0 ? 1 : 1 + random.nextInt(types.size() - 1)),
                    random.nextInt(8) == 0,
                    random.nextBoolean()
                        ? ""
                        : ", pii: true, masking: "
                            + Awkward.pick(
                                random, List.of("hash", "hash", "redact", "partial", "nullify"))));
      }
    }
    return new Schema.Parser()
        .parse(
            ("{'type':'record','name':'R','fields':[" + String.join(",", fields) + "]}")
                .replace('\'', '"'));
  }

  @Test
  void wordWiseTestsAgreeWithPlainOnes() {
    Random random = new Random(2);
    for (int i = 0; i < 20_000; i++) {
      byte[] text = Hmac.sha256("" + i).repeat(2).getBytes(UTF_8);
      text[random.nextInt(text.length)] = (byte) random.nextInt();
      int start = random.nextInt(64);
      int length = random.nextBoolean() ? 64 : random.nextInt(20);
      String decoded = new String(text, start, length, StandardCharsets.ISO_8859_1);
      assertThat(Ascii.isDigest(text, start, length)).isEqualTo(decoded.matches("[0-9a-f]{64}"));
      assertThat(Ascii.isAscii(text, start, length) && !decoded.matches("\\p{ASCII}*")).isFalse();
    }
  }

  @Test
  void sipHashGivesItsAuthorsTestVector() {
    byte[] counting = HexFormat.of().parseHex("000102030405060708090a0b0c0d0e0f");
    assertThat(new SipHash(counting).hash(counting, 0, 15)).isEqualTo(0xa129ca6149be45e5L);
  }

  @Test
  void hmacIsTheJdks() throws GeneralSecurityException {
    Random random = new Random(1);
    for (int length = 1; length < 200; length++) {
      byte[] key = new byte[length];
      byte[] message = new byte[random.nextInt(200)];
      random.nextBytes(key);
      random.nextBytes(message);
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key, "HmacSHA256"));
      assertThat(new Hmac(key).digest(message)).isEqualTo(mac.doFinal(message));
    }
  }
}
