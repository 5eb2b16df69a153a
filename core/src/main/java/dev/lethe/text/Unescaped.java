package dev.lethe.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;

/**
 * UTF-8 text with the escapes of URLs, HTML and JSON undone, also where one wraps another. It knows
 * where each of its bytes came from.
 */
public final class Unescaped {
  private static final int MOST_LAYERS = 4;
  private static final Pattern ESCAPE =
      Pattern.compile(
          "%\\p{XDigit}{2}|(?:\\\\u\\p{XDigit}{4}){1,2}|\\\\[nrt\"/\\\\]"
              + "|&(?:#\\d{1,7}|#[xX]\\p{XDigit}{1,6}|[A-Za-z]{2,8});");

  /** HTML 5's names for the signs that addresses have. */
  private static final Map<String, String> ENTITIES =
      Map.of("&commat;", "@", "&period;", ".", "&plus;", "+", "&apos;", "'", "&lowbar;", "_");

  private final byte[] bytes;

  /** For each byte, and for the end, the place in the first text. */
  private final int[] origins;

  private Unescaped(byte[] bytes, int[] origins) {
    this.bytes = bytes;
    this.origins = origins;
  }

  /** Null for a text that has no escape, which is quick to tell. */
  public static @Nullable Unescaped of(byte[] text, int start, int length) {
    if (!Ascii.hasEscapeSign(text, start, start + length)) {
      return null;
    }
    Unescaped first =
        new Unescaped(
            Arrays.copyOfRange(text, start, start + length),
            IntStream.rangeClosed(start, start + length).toArray());
    Unescaped last = first;
    for (int layer = 0; layer < MOST_LAYERS; layer++) {
      Unescaped next = last.peel();
      if (next.bytes.length == last.bytes.length) {
        break;
      }
      last = next;
    }
    return last.bytes.length == length ? null : last;
  }

  private Unescaped peel() {
    Matcher escape = ESCAPE.matcher(new String(bytes, ISO_8859_1));
    // No escape is shorter than what it stands for.
    ByteBuffer plain = ByteBuffer.allocate(bytes.length);
    IntBuffer from = IntBuffer.allocate(origins.length);
    int done = 0;
    while (escape.find()) {
      plain.put(bytes, done, escape.start() - done);
      from.put(origins, done, escape.start() - done);
      done = escape.start();
      String written = escape.group();
      // Two in a row are one character only as a surrogate pair.
      if (written.length() == 12 && !written.regionMatches(true, 2, "d", 0, 1)) {
        written = written.substring(0, 6);
      }
      byte[] meant = meaning(written);
      if (meant.length < written.length()) {
        plain.put(meant);
        for (int i = 0; i < meant.length; i++) {
          from.put(origins[done]);
        }
        done += written.length();
      }
      escape.region(escape.start() + written.length(), bytes.length);
    }
    plain.put(bytes, done, bytes.length - done);
    from.put(origins, done, origins.length - done);
    return new Unescaped(
        Arrays.copyOf(plain.array(), plain.position()),
        Arrays.copyOf(from.array(), from.position()));
  }

  private static byte[] meaning(String escape) {
    if (escape.charAt(0) == '%') {
      return HexFormat.of().parseHex(escape.substring(1));
    }
    try {
      return (escape.charAt(0) == '\\'
              ? StringEscapeUtils.unescapeJson(escape)
              : ENTITIES.getOrDefault(escape, StringEscapeUtils.unescapeHtml4(escape)))
          .getBytes(UTF_8);
    } catch (IllegalArgumentException noCharacter) {
      return escape.getBytes(UTF_8);
    }
  }

  public byte[] bytes() {
    return bytes;
  }

  /** Where a byte, or the end, lay in the escaped text. */
  public int origin(int at) {
    return origins[at];
  }

  /** Whether a stretch of the escaped text takes in an escape, or a part of one. */
  public boolean hasEscapeIn(int from, int to) {
    int first = Arrays.binarySearch(origins, from);
    int last = Arrays.binarySearch(origins, to);
    return first < 0 || last < 0 || last - first != to - from;
  }
}
