package dev.lethe.sink;

import static java.util.Objects.requireNonNull;

import dev.lethe.fault.StopSignal;
import dev.lethe.kafka.Groups;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One table's sink, in steps on shared threads. Each step lands what is in the table's buffer. */
final class SharedSink {
  private static final Duration STEP_EVERY = Duration.ofMillis(500);
  private static final Duration SOON = Duration.ofMillis(100);

  private final TableBuffer buffer;
  private final Supplier<BatchCommitter> committers;
  private final Groups groups;

  /** No step waits for a pause to end, or after a lost race: the thread is needed elsewhere. */
  private final StopSignal neverWait = new StopSignal();

  private @Nullable BatchCommitter committer;

  SharedSink(TableBuffer buffer, Supplier<BatchCommitter> committers, Groups groups) {
    this.buffer = buffer;
    this.committers = committers;
    this.groups = groups;
    neverWait.stop();
  }

  /**
   * After any failure, an unknown commit outcome too, the next step starts from the table's log.
   */
  Duration step() {
    try {
      Optional<TableBuffer.Question> question = buffer.question();
      if (committer == null) {
        committer = committers.get();
        buffer.open();
      }
      if (question.isEmpty()) {
        return land(committer);
      }
      if (!committer.isPaused()) {
        buffer.answer(question.get(), committer.rewind(question.get().partitions()));
      }
      return SOON;
    } catch (RuntimeException failure) {
      committer = null;
      buffer.close();
      throw failure;
    }
  }

  private Duration land(BatchCommitter committer) {
    TableBuffer.Delivery delivery = buffer.take().orElse(null);
    if (delivery == null) {
      return SOON;
    }
    delivery.records().forEach(committer.batch()::add);
    boolean landed =
        committer.flush(
            partition -> requireNonNull(delivery.positions().get(partition)),
            neverWait,
            offsets -> groups.publish(buffer.table().sinkGroup(), offsets));
    if (!landed) {
      committer.dropBatch();
      buffer.startOver();
      return SOON;
    }
    // The buffers of many sinks would add up.
    committer.batch().releaseBuffers();
    return delivery.full() ? Duration.ZERO : STEP_EVERY;
  }
}
