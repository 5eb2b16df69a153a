package dev.lethe.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.contract.Contract;
import dev.lethe.digest.Hmac;
import dev.lethe.masking.MaskPlan;
import dev.lethe.masking.RecordShaper;
import dev.lethe.record.AvroRecords;
import dev.lethe.record.MaskedFormat;
import dev.lethe.subject.Deployment;
import dev.lethe.wire.Framing;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Masks one record from bytes to bytes, on one thread. */
@State(Scope.Thread)
@Fork(3)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 3, time = 1)
public class MaskBenchmark {
  private static final String SETTINGS = "lethe.settings";
  private static final int RECORDS = 4096;

  private final byte[][] records =
      IntStream.range(0, RECORDS)
          .mapToObj(number -> Rides.framed(1, number))
          .toArray(byte[][]::new);
  private final byte[][] hashed =
      IntStream.range(0, 2 * RECORDS)
          .mapToObj(i -> ((String) Rides.values(i / 2)[1 + i % 2]).getBytes(UTF_8))
          .toArray(byte[][]::new);
  private final Deployment deployment = Deployment.load(Path.of(System.getProperty(SETTINGS)));
  private final Contract contract = deployment.table("rides").contract();
  private final Hmac token = deployment.keys().token();
  private final MaskPlan plan =
      new MaskPlan(
          contract, RecordShaper.masking(contract, deployment.keys()), token, Rides.SCHEMA, 2);

  private final GenericData fast = new GenericData().setFastReaderEnabled(true);
  private final DatumReader<GenericRecord> reader =
      new GenericDatumReader<>(Rides.SCHEMA, Rides.SCHEMA, fast);
  private final DatumWriter<GenericRecord> writer = new GenericDatumWriter<>(Rides.SCHEMA, fast);
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final BinaryEncoder encoder = EncoderFactory.get().binaryEncoder(out, null);
  private final BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(new byte[0], null);
  private final GenericRecord reused = new GenericData.Record(Rides.SCHEMA);
  private final Mac mac;
  private int next;

  public MaskBenchmark() {
    try {
      mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(SparkIngest.tokenKey(deployment), "HmacSHA256"));
    } catch (GeneralSecurityException | IOException failure) {
      throw new IllegalStateException(failure);
    }
  }

  @Benchmark
  public byte[] ours() {
    return plan.mask(records[next++ & (RECORDS - 1)], 0);
  }

  /** Avro's fast reader, with the record, the decoder, the encoder and the Mac all reused. */
  @Benchmark
  public byte[] generic() throws IOException {
    byte[] raw = records[next++ & (RECORDS - 1)];
    GenericRecord record =
        reader.read(
            reused,
            DecoderFactory.get()
                .binaryDecoder(
                    raw, Framing.HEADER_BYTES, raw.length - Framing.HEADER_BYTES, decoder));
    record.put(1, hash((Utf8) record.get(1)));
    record.put(2, hash((Utf8) record.get(2)));
    record.put(3, RecordShaper.REDACTED);
    record.put(4, Rides.lastFour(record.get(4).toString()));
    out.reset();
    out.write(raw, 0, Framing.HEADER_BYTES);
    writer.write(record, encoder);
    encoder.flush();
    return out.toByteArray();
  }

  private String hash(Utf8 text) {
    mac.update(text.getBytes(), 0, text.getByteLength());
    return HexFormat.of().formatHex(mac.doFinal());
  }

  @Benchmark
  public void hmacs(Blackhole sink) {
    int record = next++ & (RECORDS - 1);
    sink.consume(token.digest(hashed[2 * record]));
    sink.consume(token.digest(hashed[2 * record + 1]));
  }

  static void compare(Rig rig, Results results) throws IOException, RunnerException {
    String settings =
        rig.deploy("mask", "", List.of(Rides.contract("rides"))).settings().file().toString();
    System.setProperty(SETTINGS, settings);
    new MaskBenchmark().check();
    for (int round = 0; round < Comparison.rounds(); round++) {
      double ours = score("ours", settings);
      results.add("mask", ours, score("generic", settings), "records/s");
      results.add("mask-limit", ours, score("hmacs", settings), "records/s");
    }
  }

  private void check() throws IOException {
    Schema masked = new MaskedFormat(contract).schema();
    for (int number = 0; number < RECORDS; number++) {
      List<Object> expected = List.of(Rides.masked(number, token));
      next = number;
      Map<String, @Nullable Object> ours = AvroRecords.read(masked, ours(), Framing.HEADER_BYTES);
      next = number;
      Map<String, @Nullable Object> generic =
          AvroRecords.read(Rides.SCHEMA, generic(), Framing.HEADER_BYTES);
      Rig.require(
          Stream.of(ours, generic)
              .allMatch(row -> Rides.FIELDS.stream().map(row::get).toList().equals(expected)),
          "a masked record");
    }
  }

  private static double score(String method, String settings) throws RunnerException {
    return new Runner(
            new OptionsBuilder()
                .include("MaskBenchmark." + method + "$")
                .jvmArgs(
                    "-Xmx512m",
                    "-XX:+UseSerialGC",
                    "-XX:+UseTransparentHugePages",
                    "-Djava.net.preferIPv4Stack=true",
                    "-D" + SETTINGS + "=" + settings)
                .verbosity(VerboseMode.SILENT)
                .shouldFailOnError(true)
                .build())
        .runSingle()
        .getPrimaryResult()
        .getScore();
  }
}
