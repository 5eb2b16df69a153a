package dev.lethe.sink;

import static java.util.Objects.requireNonNull;

import dev.lethe.kafka.Groups;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One table's sink, in steps on shared threads. Each step lands what is in the table's tray. */
final class SharedSink {
  private static final Duration STEP_EVERY = Duration.ofMillis(500);
  private static final Duration SOON = Duration.ofMillis(100);

  private final StreamedTable table;
  private final TableBuffer tray;
  private final Supplier<BatchCommitter> landings;
  private final Groups groups;
  private @Nullable BatchCommitter landing;
  private @Nullable BatchBuilder filling;

  /**
   * The landings must not wait, for a pause or after a lost race: the thread is needed elsewhere.
   */
  SharedSink(
      StreamedTable table, TableBuffer tray, Supplier<BatchCommitter> landings, Groups groups) {
    this.table = table;
    this.tray = tray;
    this.landings = landings;
    this.groups = groups;
  }

  /**
   * After any failure, an unknown commit outcome too, the next step starts from the table's log.
   */
  Duration step() {
    try {
      Optional<TableBuffer.Question> question = tray.question();
      if (landing == null || filling == null) {
        landing = landings.get();
        filling = new BatchBuilder(table, landing);
        tray.open();
      }
      if (question.isEmpty()) {
        return land(filling);
      }
      if (!landing.isPaused()) {
        tray.answer(question.get(), filling.rewind(question.get().partitions()));
      }
      return SOON;
    } catch (RuntimeException failure) {
      landing = null;
      tray.close();
      throw failure;
    }
  }

  private Duration land(BatchBuilder batch) {
    TableBuffer.Delivery delivery = tray.take().orElse(null);
    if (delivery == null) {
      return SOON;
    }
    delivery.records().forEach(batch::add);
    if (!batch.flush(
        partition -> requireNonNull(delivery.positions().get(partition)),
        offsets -> groups.publish(table.sinkGroup(), offsets))) {
      batch.drop();
      tray.startOver();
      return SOON;
    }
    batch.releaseBuffers();
    return delivery.full() ? Duration.ZERO : STEP_EVERY;
  }
}
