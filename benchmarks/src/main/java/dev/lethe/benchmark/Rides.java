package dev.lethe.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lethe.digest.Hmac;
import dev.lethe.masking.RecordShaper;
import dev.lethe.record.AvroBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;

/**
 * The benchmarks' record: 15 fields and about 250 bytes, two of them hashed, one redacted and one
 * partly masked. Each follows from its number alone.
 */
final class Rides {
  static final int RIDERS = 1_000_000;
  static final List<String> TEXTS =
      List.of(
          "ride_id",
          "rider_id",
          "email",
          "name",
          "phone",
          "city",
          "status",
          "product",
          "payment",
          "driver",
          "note");
  static final List<String> NUMBERS = List.of("fare", "metres", "seconds", "n");
  static final List<String> FIELDS = Stream.concat(TEXTS.stream(), NUMBERS.stream()).toList();
  static final Map<String, String> MASKS =
      Map.of("rider_id", "hash", "email", "hash", "name", "redact", "phone", "partial");
  static final Schema SCHEMA = schema();

  private static final List<String> PLACES =
      List.of(
          "the main entrance",
          "the north gate of the station",
          "the corner by the pharmacy",
          "bay four of the car park",
          "the hotel's side door");

  private Rides() {}

  private static Schema schema() {
    SchemaBuilder.FieldAssembler<Schema> fields = SchemaBuilder.record("Ride").fields();
    TEXTS.forEach(fields::requiredString);
    NUMBERS.forEach(fields::requiredLong);
    return fields.endRecord();
  }

  static String contract(String table) {
    return Rig.contract(
        table,
        FIELDS.stream()
            .map(
                field ->
                    field
                        + ", type: "
                        + (TEXTS.contains(field) ? "string" : "long")
                        + (MASKS.containsKey(field)
                            ? ", pii: true, masking: " + MASKS.get(field)
                            : ""))
            .toArray(String[]::new));
  }

  /** Each million records have every rider once. */
  static int rider(long number) {
    return (int) (number * 7919 % RIDERS);
  }

  static String id(int rider) {
    return "rider-" + rider;
  }

  static Object[] values(long number) {
    SplittableRandom random = new SplittableRandom(number);
    int rider = rider(number);
    return new Object[] {
      new UUID(random.nextLong(), random.nextLong()).toString(),
      id(rider),
      "rider" + rider + "@example.com",
      "Rider Number " + rider,
      "+4477" + (10_000_000 + rider),
      "city-" + rider % 50,
      random.nextInt(10) == 0 ? "cancelled" : "completed",
      random.nextInt(4) == 0 ? "comfort" : "standard",
      random.nextBoolean() ? "card" : "wallet",
      "driver-" + random.nextInt(9000),
      "Picked up at "
          + PLACES.get(random.nextInt(5))
          + ", dropped off at "
          + PLACES.get(random.nextInt(5))
          + ".",
      random.nextLong(10_000),
      random.nextLong(100_000),
      random.nextLong(10_000),
      number
    };
  }

  /** What the contract asks for, worked out with no help from the masker. */
  static Object[] masked(long number, Hmac token) {
    Object[] values = values(number);
    values[1] = token.hex((String) values[1]);
    values[2] = token.hex((String) values[2]);
    values[3] = RecordShaper.REDACTED;
    values[4] = lastFour((String) values[4]);
    return values;
  }

  static String lastFour(String phone) {
    return "***-***-" + phone.substring(phone.length() - 4);
  }

  static byte[] framed(int schemaId, long number) {
    return framed(schemaId, values(number));
  }

  static byte[] framed(int schemaId, Object[] values) {
    AvroBuffer out = new AvroBuffer(schemaId, 320);
    for (Object value : values) {
      if (value instanceof String text) {
        out.text(text.getBytes(UTF_8), 0, text.length());
      } else {
        out.number((Long) value);
      }
    }
    return out.toBytes();
  }

  /** What {@link PlainSpark#checksum} adds up for a row. */
  static long checksum(Object[] values) {
    CRC32 sum = new CRC32();
    sum.update(
        Arrays.stream(values)
            .filter(Objects::nonNull)
            .map(String::valueOf)
            .collect(joining("|"))
            .getBytes(UTF_8));
    return sum.getValue();
  }
}
