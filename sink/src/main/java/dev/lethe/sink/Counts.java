package dev.lethe.sink;

/** What this process has seen of one table. Work that is done again is counted again. */
public record Counts(long masked, long rejected, long suppressed, long droppedFields, long landed) {
  public static final Counts NONE = new Counts(0, 0, 0, 0, 0);
}
