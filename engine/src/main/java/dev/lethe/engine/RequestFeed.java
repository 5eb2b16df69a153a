package dev.lethe.engine;

import dev.lethe.topic.Message;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/** Where requests arrive. A record is offered again until {@link #commit} has passed it. */
public interface RequestFeed {
  /** The offsets of a partition, up to but not with {@code to}, that the feed lost unread. */
  record Expired(int partition, long from, long to) {}

  /** The records that wait, oldest first. The caller removes those that it has dealt with. */
  Deque<Message> poll(Duration patience);

  /** What has been lost unread since the last {@link #commit}. */
  List<Expired> expired();

  /** Changes whenever the same offsets may come to stand for other records. */
  String id();

  /** A record that was read before, while the feed still has it. */
  Optional<Message> again(int partition, long offset);

  /** Notes that the ledger has all that was read and no longer waits, and all that had expired. */
  void commit();

  /** Why no new request can be read, if that is so. */
  Optional<String> problem();
}
