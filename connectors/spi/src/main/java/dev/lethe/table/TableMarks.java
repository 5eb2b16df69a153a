package dev.lethe.table;

import dev.lethe.json.Json;
import dev.lethe.keys.Keys;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What Lethe records about a table that it writes, as JSON in the property {@code lethe.table}.
 *
 * @param tokenKey the fingerprint of the key that made its tokens
 * @param columns each declared field's masking, or {@code none}
 * @param statistics every column whose smallest and largest values the log has ever held
 * @param primaryKey the columns by which it is upserted; none for a table that is appended to
 * @param adopted whether another program created the table or wrote to it before the sink did
 * @param rawTopicId the topic that feeds it, once a sink has claimed it
 */
public record TableMarks(
    int format,
    String tokenKey,
    Map<String, String> columns,
    List<String> statistics,
    List<String> primaryKey,
    boolean adopted,
    @Nullable String rawTopicId,
    @Nullable String maskedTopicId)
    implements Marks {

  public static final int FORMAT = 1;
  public static final String UNMASKED = "none";
  private static final String PROPERTY = "lethe.table";

  public static Optional<TableMarks> of(Snapshot snapshot) {
    return Marks.read(snapshot, PROPERTY, TableMarks.class);
  }

  /** Whether a table records that its tokens were made with another key than ours. */
  public static boolean hasOtherTokens(Snapshot snapshot, Keys keys) {
    return Stream.concat(
            of(snapshot).map(TableMarks::tokenKey).stream(),
            RemaskMarks.of(snapshot).map(RemaskMarks::tokenKey).stream())
        .anyMatch(key -> !key.equals(keys.token().fingerprint()));
  }

  public boolean streamed() {
    return rawTopicId != null;
  }

  /** Whether one of our writers, which obey the fence, may be at work on it. */
  public boolean hasOurWriter() {
    return streamed() || !primaryKey.isEmpty();
  }

  public TableMarks claimedBy(String raw, String masked, boolean hasRows) {
    return new TableMarks(
        format,
        tokenKey,
        columns,
        statistics,
        primaryKey,
        adopted || (hasRows && !streamed()),
        raw,
        masked);
  }

  public Map<String, String> asProperties() {
    return Map.of(PROPERTY, Json.write(this));
  }
}
