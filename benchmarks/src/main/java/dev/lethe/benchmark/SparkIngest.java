package dev.lethe.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.broker.Clients;
import dev.lethe.contract.Contract;
import dev.lethe.json.Json;
import dev.lethe.masking.RecordShaper;
import dev.lethe.subject.Deployment;
import io.delta.tables.DeltaTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * The baseline for ingest: a Structured Streaming job with a masking UDF. Its arguments are
 * lethe.yaml and the records' format. Where the contract has a key, it merges.
 */
public final class SparkIngest {
  private static final int RECORDS_PER_BATCH = 500_000;

  /** Spark gives each task a copy, so each task sets its Mac up once. */
  private static final class Token implements UDF1<String, String> {
    private final byte[] key;
    private transient @Nullable Mac mac;

    Token(byte[] key) {
      this.key = key;
    }

    @Override
    public String call(String value) throws GeneralSecurityException {
      if (mac == null) {
        mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(key, "HmacSHA256"));
      }
      return HexFormat.of()
          .formatHex(mac.doFinal(value.strip().toLowerCase(Locale.ROOT).getBytes(UTF_8)));
    }
  }

  private SparkIngest() {}

  static byte[] tokenKey(Deployment deployment) throws IOException {
    return Base64.getDecoder()
        .decode(
            Json.read(
                    Files.readString(deployment.settings().keys().resolve("token.key")),
                    JsonNode.class,
                    "The key")
                .get("secret")
                .asText());
  }

  public static void main(String[] args) throws Exception {
    Deployment deployment = Deployment.load(Path.of(args[0]));
    UserDefinedFunction token =
        functions.udf(new Token(tokenKey(deployment)), DataTypes.StringType);
    Map<String, Column> masks =
        Map.of(
            "rider_id", token.apply(functions.col("rider_id")),
            "email", token.apply(functions.col("email")),
            "name", functions.lit(RecordShaper.REDACTED),
            "phone", functions.expr("concat('***-***-', right(phone, 4))"));
    Contract contract = deployment.table("rides").contract();
    String folder = deployment.folder(contract).toString();
    DataStreamWriter<Row> writer =
        PlainSpark.session(deployment.settings().state())
            .readStream()
            .format("kafka")
            .option(
                "kafka.bootstrap.servers", deployment.settings().kafka().get("bootstrap.servers"))
            .option("kafka.max.poll.records", Clients.RECORDS_PER_POLL)
            .option("kafka.isolation.level", "read_committed")
            .option("subscribe", deployment.rawTopic("rides"))
            .option("startingOffsets", "earliest")
            .option("maxOffsetsPerTrigger", RECORDS_PER_BATCH)
            .load()
            .select(RideFormat.valueOf(args[1]).decode().as("ride"))
            .select("ride.*")
            .withColumns(masks)
            .writeStream()
            .option(
                "checkpointLocation",
                deployment.settings().state().resolve("checkpoint").toString());
    VoidFunction2<Dataset<Row>, Long> merging = (batch, number) -> merge(batch, folder);
    (contract.isKeyed()
            ? writer.foreachBatch(merging).start()
            : writer.format("delta").start(folder))
        .awaitTermination();
  }

  private static void merge(Dataset<Row> batch, String folder) {
    Dataset<Row> last =
        batch
            .withColumn(
                "rank", functions.expr("row_number() OVER (PARTITION BY ride_id ORDER BY n DESC)"))
            .where("rank = 1")
            .drop("rank");
    if (DeltaTable.isDeltaTable(batch.sparkSession(), folder)) {
      DeltaTable.forPath(batch.sparkSession(), folder)
          .as("t")
          .merge(last.as("s"), "t.ride_id = s.ride_id")
          .whenMatched()
          .updateAll()
          .whenNotMatched()
          .insertAll()
          .execute();
    } else {
      last.write().format("delta").save(folder);
    }
  }

  /** With the JVM tuning that Lethe's launcher gives its own apps. */
  static Process start(Rig rig, Deployment deployment, RideFormat format, String heap)
      throws IOException {
    return rig.start(
        new ProcessBuilder(
            ProcessHandle.current().info().command().orElseThrow(),
            "@" + Rig.ROOT.resolve("deploy/jvm.args"),
            "-Xmx" + heap,
            "-XX:+UseParallelGC",
            "-XX:FreqInlineSize=150",
            "-XX:MaxInlineLevel=8",
            "-XX:InlineSmallCode=1000",
            "-XX:+UseTransparentHugePages",
            "-cp",
            System.getProperty("java.class.path"),
            SparkIngest.class.getName(),
            deployment.settings().file().toString(),
            format.name()),
        "spark");
  }
}
