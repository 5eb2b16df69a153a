package dev.lethe.keys;

import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/**
 * Replaces the wrapping key, so that copies of the store from before it open no key. It may be cut
 * off after any step, and run again or twice at once. Streams go on meanwhile.
 */
public final class Roll {
  /** The points at which a test can stall or crash a roll, in their order. */
  public enum Step {
    KEY_MADE,
    KEY_IN_USE,
    PAGE_REWRAPPED,
    REWRAPPED,
    SAVED,
    DESTROYED
  }

  /** The new wrapping key, and how many person keys the store has. */
  public record Result(int generation, long keys) {}

  private final PersonKeyStore store;
  private final WrappingKeys wrapping;
  private final Consumer<Step> reached;

  public Roll(PersonKeyStore store, Consumer<Step> reached) {
    this.store = store;
    this.wrapping = store.wrapping();
    this.reached = reached;
  }

  /**
   * {@code save} is given the new generation. It must put the rewrapped store into the backup,
   * whose copy is about to be useless.
   */
  public Result run(IntConsumer save) {
    wrapping.forget();
    String id = store.open();
    // Never the key of a roll that was cut off: some copy may have deleted keys under it.
    int next = Collections.max(wrapping.generations()) + 1;
    wrapping.create(id, next);
    wrapping.get(id, next);
    reached.accept(Step.KEY_MADE);
    store.advanceTo(next);
    long inUse = System.nanoTime();
    reached.accept(Step.KEY_IN_USE);
    LongAdder keys = new LongAdder();
    store.forEachPage(
        page -> {
          keys.add(rewrap(page, next));
          reached.accept(Step.PAGE_REWRAPPED);
        });
    reached.accept(Step.REWRAPPED);
    save.accept(next);
    reached.accept(Step.SAVED);
    if (store.read(tables -> tables.head().generation() < next || tables.hasKeysBefore(next))) {
      throw wentBack();
    }
    wrapping.destroyBefore(next);
    reached.accept(Step.DESTROYED);
    // By then no process uses a deleted key, or the old wrapping key, from its memory.
    if (!new StopSignal().pause(PersonKeys.LEASE.minusNanos(System.nanoTime() - inUse))) {
      throw new Refusal("The roll was interrupted. Run it again.");
    }
    return new Result(next, keys.sum());
  }

  /** Read again under the lock, since an erasure may have deleted one of them. */
  private long rewrap(List<WrappedKey> page, int next) {
    return store.write(
        tables -> {
          KeyTables.Head head = tables.head();
          if (head.generation() < next) {
            throw wentBack();
          }
          List<WrappedKey> live =
              tables.between(page.get(0).id(), page.get(page.size() - 1).id()).stream()
                  .filter(key -> !key.isMarker())
                  .toList();
          Stream<WrappedKey> old = live.stream().filter(key -> key.generation() < next);
          tables.rewrap(old.map(key -> wrapping.rewrap(head, key)).toList());
          return (long) live.size();
        });
  }

  public static Refusal wentBack() {
    return new Refusal(
        "The store of person keys went back to an older copy during the roll. Run it again.");
  }
}
