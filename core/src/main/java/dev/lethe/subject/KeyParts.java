package dev.lethe.subject;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One row's cells in a key of several columns. It never prints.
 *
 * <p>As text, the parts are joined by " + ". Suppressions store that text, so it is frozen.
 */
public record KeyParts(List<@Nullable Object> cells) {
  public static final String BETWEEN = " + ";

  private static final Pattern TO_ESCAPE = Pattern.compile("\\\\|(?<![^ ])\\+(?![^ ])");
  private static final Pattern ESCAPED = Pattern.compile("\\\\([\\\\+])");

  /** The cells of a key of any length. */
  static List<@Nullable Object> cellsOf(@Nullable Object stored) {
    return stored instanceof KeyParts parts ? parts.cells : Collections.singletonList(stored);
  }

  /** The text on which all spellings of these values agree. */
  public static String join(List<?> values) {
    return values.stream()
        .map(value -> TO_ESCAPE.matcher(SearchForms.plain(value)).replaceAll("\\\\$0"))
        .collect(joining(BETWEEN));
  }

  public static List<String> split(String text) {
    return Splitter.on(BETWEEN)
        .splitToStream(text)
        .map(part -> ESCAPED.matcher(part).replaceAll("$1"))
        .toList();
  }

  @Override
  public String toString() {
    return "KeyParts[hidden]";
  }
}
