package dev.lethe.delta;

import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.table.Fence;
import io.delta.kernel.Snapshot;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The table property by which an erasure reaches writers. Committing it fails every write in
 * flight, and tells the next one how far to read the suppressions.
 *
 * @param epoch of the eraser that set it
 * @param suppressions the offset up to which a writer must have read the suppressions
 * @param pausedUntil while this lies ahead, the sink keeps out of the eraser's way
 * @param nonce makes each fence a change: setting an equal value would fail no writer
 */
public record FenceMark(
    int format, long epoch, long suppressions, @Nullable Instant pausedUntil, String nonce) {
  private static final String PROPERTY = "lethe.fence";
  private static final int FORMAT = 1;

  public static FenceMark fresh(long epoch, long suppressions, @Nullable Instant pausedUntil) {
    return new FenceMark(FORMAT, epoch, suppressions, pausedUntil, Hmac.randomHex());
  }

  /** The property that sets a fence anew. */
  public static Map<String, String> propertyOf(Fence fence) {
    return fresh(fence.epoch(), fence.suppressions(), fence.pausedUntil()).asProperties();
  }

  public static Optional<FenceMark> of(Snapshot snapshot) {
    Optional<FenceMark> fence =
        Optional.ofNullable(snapshot.getTableProperties().get(PROPERTY))
            .map(json -> Json.read(json, FenceMark.class, "The table property " + PROPERTY));
    if (fence.isPresent() && fence.get().format > FORMAT) {
      throw new Refusal("A newer Lethe has fenced " + snapshot.getPath() + ". Upgrade this one.");
    }
    return fence;
  }

  /** Whether an eraser has asked our writers to keep away from the table at this time. */
  public static boolean pauses(Snapshot snapshot, Instant now) {
    return of(snapshot).map(FenceMark::pausedUntil).filter(now::isBefore).isPresent();
  }

  public Map<String, String> asProperties() {
    return Map.of(PROPERTY, Json.write(this));
  }
}
