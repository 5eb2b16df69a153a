package dev.lethe.table;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a fence tells our own writers. Committing one fails every write in flight.
 *
 * @param epoch of the eraser that sets it
 * @param suppressions the offset up to which a writer must have read the suppressions
 * @param pausedUntil while this lies ahead, our writers keep away from the table
 */
public record Fence(long epoch, long suppressions, @Nullable Instant pausedUntil) {}
