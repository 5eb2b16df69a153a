package dev.lethe.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.EvictingQueue;
import dev.lethe.fault.Refusal;
import java.nio.charset.Charset;
import java.util.Base64;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Undoes the encodings of mail, in which no address or name would be found. */
final class MailParts {
  private static final int MOST_CHARS = 64 << 20;
  private static final int NESTED_PARTS = 16;
  private static final Pattern ENCODING =
      Pattern.compile("(?i)content-transfer-encoding:\\s*+(base64|quoted-printable)\\s*+");
  private static final Pattern BOUNDARY = Pattern.compile("(?i)\\bboundary=\"?([^\";]++)");
  private static final Pattern WORD =
      Pattern.compile("(?i)=\\?([\\w-]++)\\?([bq])\\?([^?\\s]*+)\\?=(\\s++(?==\\?))?");
  private static final Pattern ESCAPE = Pattern.compile("=(\\p{XDigit}{2})|=[ \\t]*+\n");
  private static final Pattern BASE_64 = Pattern.compile("[A-Za-z0-9+/=]*+\\s*+");

  private final Consumer<String> lines;
  private final Consumer<Source> parts;
  private final Queue<String> boundaries = EvictingQueue.create(NESTED_PARTS);
  private final StringBuilder body = new StringBuilder();

  /** Of the body that is being collected, or of the next. Empty for a plain one. */
  private String encoding = "";

  private boolean isInBody;

  MailParts(Consumer<String> lines, Consumer<Source> parts) {
    this.lines = lines;
    this.parts = parts;
  }

  void line(String line) {
    if (isInBody && !endsBody(line)) {
      if (body.append(line).append('\n').length() > MOST_CHARS) {
        body.setLength(0);
        throw new Refusal("A part of its mail is over the limit of 64 MiB.");
      }
      return;
    }
    if (isInBody) {
      end();
    }
    Matcher header = ENCODING.matcher(line);
    if (header.matches()) {
      encoding = header.group(1);
    } else if (line.contains("oundary=") || line.contains("OUNDARY=")) {
      BOUNDARY.matcher(line).results().forEach(found -> boundaries.add("--" + found.group(1)));
    }
    isInBody = line.isEmpty() && !encoding.isEmpty();
    lines.accept(line.contains("=?") ? WORD.matcher(line).replaceAll(MailParts::word) : line);
  }

  private boolean endsBody(String line) {
    return boundaries.stream().anyMatch(line::startsWith)
        || (isBase64(encoding)
            ? !BASE_64.matcher(line).matches()
            : line.startsWith("From ") && line.matches(".*\\d\\d:\\d\\d.*"));
  }

  void end() {
    if (isInBody) {
      byte[] bytes = decoded(encoding, body.toString());
      body.setLength(0);
      encoding = "";
      isInBody = false;
      parts.accept(Source.of("", bytes));
    }
  }

  private static String word(MatchResult word) {
    try {
      byte[] bytes = decoded(word.group(2), word.group(3).replace('_', ' '));
      return Matcher.quoteReplacement(new String(bytes, Charset.forName(word.group(1))));
    } catch (IllegalArgumentException notOne) {
      return "$0";
    }
  }

  private static boolean isBase64(String encoding) {
    return encoding.regionMatches(true, 0, "b", 0, 1);
  }

  private static byte[] decoded(String encoding, String text) {
    if (isBase64(encoding)) {
      return Base64.getMimeDecoder().decode(text);
    }
    return ESCAPE
        .matcher(new String(text.getBytes(UTF_8), ISO_8859_1))
        .replaceAll(
            escape ->
                escape.group(1) == null
                    ? ""
                    : Matcher.quoteReplacement(
                        Character.toString(Integer.parseInt(escape.group(1), 16))))
        .getBytes(ISO_8859_1);
  }
}
