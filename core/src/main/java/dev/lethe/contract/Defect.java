package dev.lethe.contract;

import dev.lethe.fault.Mistake;
import org.jspecify.annotations.Nullable;

/** A mistake in a contract that leaves the rest readable: check reports it, and the apps refuse. */
public record Defect(Kind kind, String table, @Nullable String field, Mistake mistake) {
  /** What is wrong. */
  public enum Kind {
    UNKNOWN_STRATEGY,
    DUPLICATE_TABLE
  }
}
