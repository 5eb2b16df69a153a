package dev.lethe.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.masking.RecordShaper;
import dev.lethe.subject.Estate;
import dev.lethe.text.Json;
import dev.lethe.topics.Clients;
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
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * The baseline for ingest: a Structured Streaming job with a masking UDF. Its argument is
 * lethe.yaml.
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

  static byte[] tokenKey(Estate estate) throws IOException {
    return Base64.getDecoder()
        .decode(
            Json.read(
                    Files.readString(estate.settings().keys().resolve("token.key")),
                    JsonNode.class,
                    "The key")
                .get("secret")
                .asText());
  }

  public static void main(String[] args) throws Exception {
    Estate estate = Estate.load(Path.of(args[0]));
    UserDefinedFunction token = functions.udf(new Token(tokenKey(estate)), DataTypes.StringType);
    Map<String, Column> masks =
        Map.of(
            "rider_id", token.apply(functions.col("rider_id")),
            "email", token.apply(functions.col("email")),
            "name", functions.lit(RecordShaper.REDACTED),
            "phone", functions.expr("concat('***-***-', right(phone, 4))"));
    PlainSpark.session(estate.settings().state())
        .readStream()
        .format("kafka")
        .option("kafka.bootstrap.servers", estate.settings().kafka().get("bootstrap.servers"))
        .option("kafka.max.poll.records", Clients.RECORDS_PER_POLL)
        .option("subscribe", "rides")
        .option("startingOffsets", "earliest")
        .option("maxOffsetsPerTrigger", RECORDS_PER_BATCH)
        .load()
        .select(
            org.apache
                .spark
                .sql
                .avro
                .functions
                .from_avro(functions.expr("substring(value, 6)"), Rides.SCHEMA.toString())
                .as("ride"))
        .select("ride.*")
        .withColumns(masks)
        .writeStream()
        .format("delta")
        .option("checkpointLocation", estate.settings().state().resolve("checkpoint").toString())
        .start(estate.folder(estate.table("rides").contract()).toString())
        .awaitTermination();
  }
}
