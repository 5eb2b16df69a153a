import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.schemas.ErasureEvidence;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.avro.Schema;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Prints a request's verified evidence, up to its first outcome as a whole: BOOTSTRAP REGISTRY
 * TOPIC PUBLIC_KEY_PEM REQUEST_ID.
 */
public final class VerifyEvidence {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Map<Integer, Schema> SCHEMAS = new HashMap<>();

  public static void main(String[] args) throws Exception {
    // Avro makes objects only of the classes that it has been told to trust.
    System.setProperty("org.apache.avro.SERIALIZABLE_PACKAGES", "dev.lethe.schemas");
    Map<String, PublicKey> keys = keys(Files.readString(Path.of(args[3])));
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers",
            args[0],
            "group.id",
            UUID.randomUUID().toString(),
            "auto.offset.reset",
            "earliest");
    Set<String> seen = new HashSet<>();
    try (var consumer =
        new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.subscribe(List.of(args[2]));
      for (int second = 0; second < 120; second++) {
        for (var record : consumer.poll(Duration.ofSeconds(1))) {
          JsonNode entry = verified(decode(args[1], record.value()), keys);
          if (entry.get("request_id").asText().equals(args[4])
              && seen.add(entry.get("event_id").asText())) {
            System.out.printf(
                "%s %s %s%n",
                entry.get("table").asText("(request)"),
                entry.get("status").asText(),
                entry.get("rows_changed"));
            if (entry.get("table").isNull()) {
              return;
            }
          }
        }
      }
    }
    throw new IllegalStateException("No outcome came.");
  }

  /** Only what is inside {@code signed} is proven, so the fields beside it are not used. */
  private static JsonNode verified(ErasureEvidence event, Map<String, PublicKey> keys)
      throws Exception {
    JsonNode entry = JSON.readTree(event.getSigned());
    Signature signature = Signature.getInstance("Ed25519");
    signature.initVerify(keys.get(entry.get("key_id").asText()));
    signature.update(event.getSigned().getBytes(UTF_8));
    if (!signature.verify(Base64.getDecoder().decode(event.getSignature()))) {
      throw new SecurityException("A signature does not fit its event.");
    }
    return entry;
  }

  private static ErasureEvidence decode(String registry, byte[] framed) throws Exception {
    int id = ByteBuffer.wrap(framed).getInt(1);
    if (!SCHEMAS.containsKey(id)) {
      try (var answer = URI.create(registry + "/schemas/ids/" + id).toURL().openStream()) {
        SCHEMAS.put(id, new Schema.Parser().parse(JSON.readTree(answer).get("schema").asText()));
      }
    }
    return new SpecificDatumReader<ErasureEvidence>(
            SCHEMAS.get(id), ErasureEvidence.getClassSchema())
        .read(null, DecoderFactory.get().binaryDecoder(framed, 5, framed.length - 5, null));
  }

  /** A key's id is its first eight bytes, which follow twelve of DER. */
  private static Map<String, PublicKey> keys(String pem) throws Exception {
    Map<String, PublicKey> keys = new HashMap<>();
    for (var block :
        Pattern.compile("BEGIN PUBLIC KEY-----([^-]+)").matcher(pem).results().toList()) {
      byte[] der = Base64.getMimeDecoder().decode(block.group(1));
      keys.put(
          HexFormat.of().formatHex(der, 12, 20),
          KeyFactory.getInstance("Ed25519").generatePublic(new X509EncodedKeySpec(der)));
    }
    return keys;
  }
}
