package dev.lethe.table;

import dev.lethe.contract.Field;
import dev.lethe.contract.Masking;
import dev.lethe.subject.IdentifierForms;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells by who wrote a row, and when, whether 64 hex digits in a hashed column are masked. */
public final class DigestOrigins {
  /** The columns that {@link #of} reads, where the table has them. */
  public static final List<String> COLUMNS =
      List.of(Schema.INGESTED_AT, Schema.PARTITION, Schema.OFFSET);

  /** What a digest is. */
  public enum Origin {
    CLEAR,
    MASKED,
    /** Another program wrote it, and no remasking has dealt with its column. */
    UNKNOWN
  }

  private final @Nullable TableMarks table;
  private final HashingMarks hashing;
  private final Set<String> filledWithTokens;

  public DigestOrigins(Snapshot snapshot) {
    this.table = TableMarks.of(snapshot).filter(TableMarks::hasOurWriter).orElse(null);
    this.hashing = HashingMarks.of(snapshot);
    this.filledWithTokens = RemaskMarks.columns(snapshot);
  }

  public static boolean isDigest(Field field, Object value) {
    return field.isMaskedBy(Masking.Strategy.HASH)
        && value instanceof String text
        && IdentifierForms.isHash(text.toLowerCase(Locale.ROOT));
  }

  /** When our writer wrote the row; null if another program did. */
  public @Nullable Instant ingestedAt(Map<String, @Nullable Object> row) {
    return table != null && row.get(Schema.INGESTED_AT) instanceof Instant at ? at : null;
  }

  public Origin of(Field field, Map<String, @Nullable Object> row) {
    Instant remasked = hashing.remasked().get(field.path());
    Instant at = ingestedAt(row);
    // The first releases remasked without saying up to where.
    if (remasked == null
        ? filledWithTokens.contains(field.path())
        : at == null || !at.isAfter(remasked)) {
      return Origin.MASKED;
    }
    if (table == null || at == null) {
      return Origin.UNKNOWN;
    }
    HashingMarks.Start start = hashing.began().get(field.path());
    boolean clear =
        HashingMarks.wroteInClear(table, field.path())
            || (start != null && (at.isBefore(start.at()) || wasOnTopic(table, start, row)));
    return clear ? Origin.CLEAR : Origin.MASKED;
  }

  private static boolean wasOnTopic(
      TableMarks table, HashingMarks.Start start, Map<String, @Nullable Object> row) {
    return Objects.equals(start.maskedTopicId(), table.maskedTopicId())
        && row.get(Schema.PARTITION) instanceof Integer partition
        && row.get(Schema.OFFSET) instanceof Long offset
        && offset < start.offsets().getOrDefault(partition, 0L);
  }
}
