package dev.lethe.files;

import static java.util.Objects.requireNonNull;

import dev.lethe.folder.FileContents;
import java.io.IOException;
import java.io.StringReader;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * Groups lines into what may be one person's record. A line stands alone, unless it goes on with a
 * form, a postal address or a wrapped sentence. A label or a shape that recurs begins the next.
 */
final class Stretches {
  private static final int LONGEST = 1000;
  private static final int LONGEST_VALUE = 100;
  private static final int MOST_FIELDS = 200;
  private static final int SHAPE = 4;
  private static final String UNLABELLED = "text";
  private static final Pattern LABELLED =
      Pattern.compile(
          "(?s)[\\s\"'*#>-]{0,32}+([\\p{L}_][\\p{L}_"
              + " .-]{0,39}+\\d{0,2}+)[\"']?\\s*+[:=](?!//)\\s*+[\"']?(.*?)[\"']?,?");
  private static final Pattern LEVEL =
      Pattern.compile("(?i)trace|debug|info|warn(ing)?|error|severe|fatal");
  private static final Pattern FEW_WORDS = Pattern.compile("\\S++(\\s++\\S++){0,3}");
  private static final Pattern HOUSE_NUMBER = Pattern.compile("\\d{1,5}\\p{L}?,? \\p{L}");
  private static final Pattern WRAPPED =
      Pattern.compile(
          "(?=.{55,100}$)[> ]*+\\p{L}\\p{Ll}*+,? [^=|\\t]* \\p{Ll}++ [^=|\\t]*[\\p{L}\\d,]");
  private static final Pattern OPEN_END =
      Pattern.compile(".*(,| \\p{Ll}{1,3}| \\p{Lu}\\p{L}*+| \\d++)");
  private static final Pattern BETWEEN_TUPLES =
      Pattern.compile("(?<=\\)),\\s?(?=\\()|(?<=\\);)\\s*+(?=INSERT)");

  private final FileContents.Sink out;
  private final Map<String, String> fields = new LinkedHashMap<>();
  private final Set<String> seen = new HashSet<>();
  private String last = "";

  Stretches(FileContents.Sink out) {
    this.out = out;
  }

  /** An element of XML begins, and its attributes come before its label. */
  void open(String element) {
    if (seen.contains(Grid.fieldName(element))) {
      end();
    }
  }

  void line(String whole) {
    String line = whole.strip();
    int brace = line.indexOf('{');
    if (brace >= 0 && line.endsWith("}") && isJson(line.substring(brace)) && brace == 0) {
      end();
    } else if (line.isEmpty() || line.length() > LONGEST || line.contains("),")) {
      end();
      BETWEEN_TUPLES.splitAsStream(line).forEach(this::windows);
    } else {
      Matcher labelled = LABELLED.matcher(line);
      if (labelled.matches()
          && isLabel(labelled.group(1).strip())
          && labelled.group(2).length() <= LONGEST_VALUE) {
        field(Grid.fieldName(labelled.group(1)), labelled.group(2));
      } else {
        unlabelled(line);
      }
    }
  }

  /** Passes it on as a record if it is. */
  private boolean isJson(String text) {
    try {
      new JsonValues(out::record).read(new StringReader(text));
      return true;
    } catch (IOException notJson) {
      return false;
    }
  }

  private static boolean isLabel(String label) {
    return label.contains(" ") ? Grid.isCommonName(label) : !LEVEL.matcher(label).matches();
  }

  private void field(String label, String value) {
    if (seen.contains(label) || !last.isEmpty() || seen.size() > MOST_FIELDS) {
      end();
    }
    seen.add(label);
    fields.put(label, value);
  }

  private void unlabelled(String line) {
    String shape = shape(line);
    boolean isNextPart =
        (last.isEmpty() || FEW_WORDS.matcher(last).matches())
            && !seen.contains(shape)
            && (FEW_WORDS.matcher(line).matches() || HOUSE_NUMBER.matcher(line).lookingAt());
    String before = fields.getOrDefault(UNLABELLED, "");
    if (!isNextPart && !goesOnWithSentence(line)) {
      end();
    } else if (before.length() > LONGEST) {
      String overlap = last;
      end();
      fields.put(UNLABELLED, overlap);
    }
    seen.add(shape);
    fields.merge(UNLABELLED, line, (one, next) -> one + " " + next);
    last = line;
  }

  /** Lines of a log can read as prose too, but they tend to begin alike. */
  private boolean goesOnWithSentence(String line) {
    return WRAPPED.matcher(last).matches()
        && !line.startsWith(StringUtils.substringBefore(last.replace("> ", ""), " ") + " ")
        && (OPEN_END.matcher(last).matches() || !Character.isUpperCase(line.charAt(0)));
  }

  /** Its first few runs of letters, digits and marks. No label begins with a space. */
  private static String shape(String line) {
    StringBuilder shape = new StringBuilder(" ");
    for (int at = 0; at < line.length() && shape.length() <= SHAPE; at++) {
      char next = line.charAt(at);
      char kind = Character.isLetter(next) ? 'a' : Character.isDigit(next) ? '9' : next;
      if (next > ' ' && kind != shape.charAt(shape.length() - 1)) {
        shape.append(kind);
      }
    }
    return shape.toString();
  }

  private void windows(String text) {
    int from = 0;
    while (text.length() - from > LONGEST) {
      int to = LineBuffer.breakBefore(text, from + LONGEST);
      out.text(text.substring(from, to));
      from = LineBuffer.breakBefore(text, to - LineBuffer.OVERLAP);
    }
    if (from < text.length()) {
      out.text(text.substring(from));
    }
  }

  void end() {
    if (!fields.isEmpty()) {
      out.text(
          fields.keySet().equals(Set.of(UNLABELLED))
              ? requireNonNull(fields.get(UNLABELLED))
              : new LinkedHashMap<>(fields));
    }
    fields.clear();
    seen.clear();
    last = "";
  }
}
