package dev.lethe.contract;

/** What an erasure does to a person's rows: the values of {@code compliance.erasure.strategy}. */
public enum ErasureStrategy {
  NULLIFY,
  REDACT,
  HASH,
  DELETE,
  REBUILD_FROM_SOURCE,
  NOT_APPLICABLE;

  /** Lethe rebuilds nothing, so it nullifies in the meantime. */
  public ErasureStrategy effective() {
    return this == REBUILD_FROM_SOURCE ? NULLIFY : this;
  }
}
