package dev.lethe.broker;

import static java.util.stream.Collectors.joining;

import dev.lethe.fault.Limits;
import dev.lethe.fault.Refusal;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * A consumer whose polls hold a bounded number of bytes. Kafka's own limits count compressed bytes,
 * and a small batch can open to more than the heap.
 */
public class BoundedConsumer extends KafkaConsumer<byte[], byte[]> {
  private static final long BYTES_PER_POLL = 16 << 20;

  private final Allowance keys;
  private final Allowance values;

  public BoundedConsumer(Map<String, Object> properties) {
    this(properties, new Allowance(), new Allowance());
  }

  private BoundedConsumer(Map<String, Object> properties, Allowance keys, Allowance values) {
    super(properties, keys, values);
    this.keys = keys;
    this.values = values;
  }

  /** A key or value past the limit comes as zeros, one byte past it, so that it is rejected. */
  @Override
  public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
    return poll(timeout, BYTES_PER_POLL);
  }

  /** The same, ending once the keys or the values have so many bytes. */
  protected final ConsumerRecords<byte[], byte[]> poll(Duration timeout, long bytes) {
    keys.left = bytes;
    values.left = bytes;
    try {
      return super.poll(timeout);
    } catch (OutOfMemoryError failure) {
      Runtime heap = Runtime.getRuntime();
      // With this much left, it was one allocation that failed, and the rest of the process is
      // sound.
      if (heap.maxMemory() - heap.totalMemory() + heap.freeMemory() < 2L * Limits.RECORD_BYTES) {
        throw failure;
      }
      throw new TooLarge(
          assignment().stream()
              .map(partition -> partition + " at offset " + position(partition))
              .sorted()
              .collect(joining(", ")));
    }
  }

  /** Kafka opens a record whole before anyone can look at its size. Read on with a new consumer. */
  public static final class TooLarge extends Refusal {
    private TooLarge(String positions) {
      super(
          "A compressed record opens to more than this process's heap, far past the limit of 16"
              + " MiB. Reading has reached "
              + positions
              + ". Start once with LETHE_JAVA_OPTS=-Xmx4g: the record is then rejected as too"
              + " large, and nothing else is lost.");
    }
  }

  /** When a deserializer throws, Kafka returns the records before that one, and keeps the rest. */
  private static final class Allowance implements Deserializer<byte[]> {
    private long left;

    @Override
    public byte[] deserialize(String topic, byte[] data) {
      return data;
    }

    @Override
    public byte @Nullable [] deserialize(String topic, Headers headers, @Nullable ByteBuffer data) {
      if (left <= 0) {
        throw new IllegalStateException("This poll is full");
      }
      if (data == null) {
        return null;
      }

      left -= data.remaining() + (headers.iterator().hasNext() ? headerBytes(headers) : 0);
      if (data.remaining() > Limits.RECORD_BYTES) {
        return new byte[Limits.RECORD_BYTES + 1];
      }
      byte[] bytes = new byte[data.remaining()];
      data.get(data.position(), bytes);
      return bytes;
    }

    private static long headerBytes(Headers headers) {
      return Arrays.stream(headers.toArray())
          .mapToLong(header -> header.value() == null ? 0 : header.value().length)
          .sum();
    }
  }
}
