package dev.lethe.change;

import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * All that a mirror's {@link ChangeColumns#POSITION} says: a position, and after it each tag as a
 * semicolon, a letter and a value. A tag with an unknown letter is passed over.
 */
public record ChangeStamp(@Nullable SourcePosition position, Map<Tag, String> tags) {
  public static final ChangeStamp NONE = new ChangeStamp(null, Map.of());

  /** The {@link Tag#ORIGIN} of the table after which the topic is named. */
  public static final String OWN_TABLE = "0";

  /** The letters are stored. */
  public enum Tag {
    /** The source's time in milliseconds. A stored row has the latest of all its changes. */
    TIME('t'),
    /** Which of the source's tables on the topic it comes from. */
    ORIGIN('o'),
    /** Which of the keys that share a token it has. See {@link KeySpelling}. */
    SPELLING('s'),
    TRANSACTION('x'),
    /** A short keyed digest of the source's row before the change. */
    BEFORE('b'),
    /** The same of the row after it. */
    AFTER('a'),
    /** How many other rows have this key until its transaction ends. */
    TWINS('w'),
    /** On a change whose position cannot be read: the stream's epoch. */
    UNORDERED('u'),
    /** On a row of a snapshot that is not incremental: 1 for its table's last, or else 0. */
    SNAPSHOT_END('e');

    private static final Tag[] ALL = values();

    private final char letter;

    Tag(char letter) {
      this.letter = letter;
    }
  }

  public static ChangeStamp of(Map<String, @Nullable Object> row) {
    return parse(row.get(ChangeColumns.POSITION));
  }

  public static ChangeStamp parse(@Nullable Object stored) {
    if (!(stored instanceof String text)) {
      return NONE;
    }
    String[] parts = text.split(";", -1);
    Map<Tag, String> tags = new EnumMap<>(Tag.class);
    for (int i = 1; i < parts.length; i++) {
      for (Tag tag : Tag.ALL) {
        if (parts[i].length() > 1 && parts[i].charAt(0) == tag.letter) {
          tags.put(tag, parts[i].substring(1));
        }
      }
    }
    return new ChangeStamp(SourcePosition.parse(parts[0]), tags);
  }

  /** Null if it says nothing. */
  public @Nullable String text() {
    StringBuilder text = new StringBuilder(position == null ? "" : position.text());
    tags.forEach((tag, value) -> text.append(';').append(tag.letter).append(value));
    return text.isEmpty() ? null : text.toString();
  }

  public @Nullable String get(Tag tag) {
    return tags.get(tag);
  }

  /** Zero where the tag is absent. */
  public long number(Tag tag) {
    return Long.parseLong(tags.getOrDefault(tag, "0"));
  }

  /** A null takes the tag away. */
  public ChangeStamp with(Tag tag, @Nullable Object value) {
    String text = value == null ? null : value.toString();
    if (Objects.equals(text, tags.get(tag))) {
      return this;
    }
    Map<Tag, String> changed = new EnumMap<>(Tag.class);
    changed.putAll(tags);
    changed.compute(tag, (same, old) -> text);
    return new ChangeStamp(position, changed);
  }

  public ChangeStamp at(@Nullable SourcePosition other) {
    return new ChangeStamp(other, tags);
  }

  /** What is stored once this change has followed another of the same row. */
  public ChangeStamp following(ChangeStamp earlier) {
    Map<Tag, String> kept = new EnumMap<>(Tag.class);
    kept.compute(
        Tag.TIME,
        (tag, none) -> (number(tag) < earlier.number(tag) ? earlier : this).tags.get(tag));
    kept.compute(Tag.ORIGIN, (tag, none) -> tags.getOrDefault(tag, earlier.get(tag)));
    kept.compute(Tag.SPELLING, (tag, none) -> tags.getOrDefault(tag, earlier.get(tag)));
    return new ChangeStamp(position == null ? earlier.position : position, kept);
  }

  /** False unless both have a position. */
  public boolean isBefore(ChangeStamp stored) {
    return position != null && stored.position != null && position.isBefore(stored.position);
  }

  /** Zero if it has none. */
  public int epoch() {
    return position == null ? (int) number(Tag.UNORDERED) : Integer.parseInt(position.epoch(), 16);
  }
}
