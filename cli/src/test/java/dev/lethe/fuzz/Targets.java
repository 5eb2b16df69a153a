package dev.lethe.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.lethe.check.Review;
import dev.lethe.contract.Contract;
import dev.lethe.contract.ContractFolder;
import dev.lethe.evidence.Verifier;
import dev.lethe.fault.Refusal;
import dev.lethe.input.IdsFile;
import dev.lethe.input.RecordFile;
import dev.lethe.input.Spellings;
import dev.lethe.input.Validation;
import dev.lethe.keys.Keys;
import dev.lethe.keys.VerifyingKey;
import dev.lethe.masking.RecordShaper;
import dev.lethe.record.AvroRecords;
import dev.lethe.record.JsonRecords;
import dev.lethe.record.MaskedFormat;
import dev.lethe.record.Rejection;
import dev.lethe.request.RequestParser;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import dev.lethe.wire.Framing;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.commons.io.FileUtils;

/**
 * Jazzer's entry points, one for each parser of ours. Input may be refused, but only by a {@link
 * Refusal} or a {@link Rejection}. {@code tools/fuzz} runs them.
 */
public final class Targets {
  private static final String CONTRACT =
      """
      version: 1.0.0
      info: {title: t, table_name: t}
      model:
        fields:
          - {name: id, type: string, masking: hash}
          - {name: n, type: long}
          - {name: x, type: double, masking: partial}
          - {name: d, type: "decimal(9,2)"}
          - {name: day, type: date}
          - {name: at, type: timestamp}
          - {name: ok, type: boolean}
          - {name: a.b, type: string, masking: partial}
          - {name: "list[].e", type: json, masking: encrypt}
          - {name: m, type: "map<string,float32>"}
      """;
  static final Schema SCHEMA =
      new Schema.Parser()
          .parse(
              """
              {"type":"record","name":"R","fields":[
               {"name":"id","type":["null","string","long","bytes","float",{"type":"fixed","name":"U","size":16,"logicalType":"uuid"}]},
               {"name":"n","type":["int",{"type":"enum","name":"E","symbols":["A"]},{"type":"long","logicalType":"time-micros"}]},
               {"name":"x","type":["double",{"type":"bytes","logicalType":"big-decimal"}]},
               {"name":"d","type":{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}},
               {"name":"day","type":{"type":"int","logicalType":"date"}},
               {"name":"at","type":{"type":"long","logicalType":"local-timestamp-millis"}},
               {"name":"list","type":{"type":"array","items":["null","R"]}},
               {"name":"m","type":{"type":"map","values":["null","float"]}}]}
              """);
  private static final Path HOME = home();
  private static final Deployment ESTATE = Deployment.load(HOME.resolve("lethe.yaml"));
  private static final Contract TABLE = ESTATE.table("t").contract();
  private static final RecordShaper SHAPER = RecordShaper.masking(TABLE, ESTATE.keys());
  private static final MaskedFormat FORMAT = new MaskedFormat(TABLE);

  private Targets() {}

  /** Answers whether the input was accepted. */
  static boolean run(String parser, byte[] input) throws IOException {
    try {
      parse(parser, input);
      return true;
    } catch (Refusal | Rejection refused) {
      return false;
    }
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    run(System.getProperty("parser"), input);
  }

  private static void parse(String parser, byte[] input) throws IOException {
    switch (parser) {
      case "avro" -> mask(AvroRecords.read(SCHEMA, input, 0));
      case "json" -> mask(JsonRecords.read(new String(input, UTF_8)));
      case "request" ->
          RequestParser.parse(ESTATE.settings(), JsonRecords.read(new String(input, UTF_8)), "x");
      case "contract" -> {
        ContractFolder folder = ContractFolder.read(file(input));
        Review.of(folder, null, tables -> List.of()).sarif();
        for (Contract contract : folder.requireSound()) {
          contract.requireWritable();
          new MaskedFormat(contract).schema().toString();
        }
      }
      case "settings" ->
          new Deployment(Settings.read(file(input), name -> null), List.of(TABLE)).digest();
      case "records" ->
          new Validation(
              RecordFile.open(file(input), TABLE, new Spellings(null, null)),
              SHAPER::shape,
              item -> {});
      case "ids" ->
          IdsFile.read(file(input), ESTATE.settings().subject("rider"), null, null, false);
      case "export" -> {
        Verifier verifier = new Verifier(VerifyingKey.fromPem(new String(input, UTF_8)), null);
        new String(input, UTF_8).lines().forEach(verifier::read);
        assertThat(verifier.result().valid()).isFalse();
      }
      default -> throw new IllegalArgumentException("No such parser");
    }
  }

  // What the masker writes, the sink must be able to read.
  private static void mask(Map<String, Object> record) {
    byte[] masked = FORMAT.encode(1, SHAPER.shape(record));
    assertThatCode(
            () ->
                RecordShaper.storing(TABLE, ESTATE.keys())
                    .shape(AvroRecords.read(FORMAT.schema(), masked, Framing.HEADER_BYTES)))
        .doesNotThrowAnyException();
  }

  private static Path file(byte[] input) throws IOException {
    return Files.write(HOME.resolve("input.yaml"), input);
  }

  private static Path home() {
    try {
      Path home = Files.createTempDirectory("lethe-fuzz");
      Runtime.getRuntime()
          .addShutdownHook(new Thread(() -> FileUtils.deleteQuietly(home.toFile())));
      Files.writeString(
          Files.createDirectory(home.resolve("contracts")).resolve("t.yaml"), CONTRACT);
      Files.writeString(home.resolve("lethe.yaml"), "subjects: {rider: {id: [id]}}");
      new Keys(home.resolve("keys")).createMissing();
      return home;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
