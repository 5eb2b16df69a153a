import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.schemas.ErasureRequest;
import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificDatumWriter;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Asks for one person's erasure: BOOTSTRAP REGISTRY TOPIC REQUEST_ID SUBJECT_TYPE ID CASE. */
public final class RequestErasure {
  public static void main(String[] args) throws Exception {
    String topic = args[2];
    ErasureRequest request =
        ErasureRequest.newBuilder()
            .setRequestId(args[3])
            .setSubjectType(args[4])
            .setSubjectIds(List.of(args[5]))
            // Without these three it is a plan, and changes nothing.
            .setDryRun(false)
            .setConfirm("ERASE")
            .setCaseRef(args[6])
            .build();

    // Confluent's framing: a zero byte, the schema's id, and the record.
    ByteArrayOutputStream value = new ByteArrayOutputStream();
    value.write(ByteBuffer.allocate(5).putInt(1, register(args[1], topic)).array());
    new SpecificDatumWriter<>(ErasureRequest.class)
        .write(request, EncoderFactory.get().directBinaryEncoder(value, null));

    Map<String, Object> config = Map.of("bootstrap.servers", args[0]);
    try (var producer =
        new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer())) {
      producer
          .send(new ProducerRecord<>(topic, args[3].getBytes(UTF_8), value.toByteArray()))
          .get();
    }
  }

  private static int register(String registry, String topic) throws Exception {
    ObjectMapper json = new ObjectMapper();
    String body =
        json.writeValueAsString(Map.of("schema", ErasureRequest.getClassSchema().toString()));
    HttpRequest post =
        HttpRequest.newBuilder(URI.create(registry + "/subjects/" + topic + "-value/versions"))
            .header("Content-Type", "application/vnd.schemaregistry.v1+json")
            .POST(HttpRequest.BodyPublishers.ofString(body))
            .build();
    String answer =
        HttpClient.newHttpClient().send(post, HttpResponse.BodyHandlers.ofString()).body();
    return json.readTree(answer).required("id").asInt();
  }
}
