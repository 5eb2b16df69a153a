package dev.lethe.files;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import dev.lethe.folder.FileContents;
import java.io.IOException;
import java.io.Reader;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Turns XML or HTML into lines, however broken it is. A paragraph or a table's row is one line, and
 * an element that says nothing of layout gives its line a label.
 */
final class Markup {
  private static final int LONGEST_TAG = 1 << 16;
  private static final Pattern TAG = Pattern.compile("(?s)(/?)([A-Za-z_][\\w:.-]*+)([\\s/].*)?");
  private static final Pattern ATTRIBUTE =
      Pattern.compile("(?<![\\w:.-])([\\w:.-]++)\\s*+=\\s*+(?:\"([^\"]*+)\"|'([^']*+)'|(\\S++))");
  private static final Pattern ROW = Pattern.compile("([wa]:)?tr|table:table-row");
  private static final Pattern CELL = Pattern.compile("t[dh]|[wa]:(tc|tab)|table:table-cell");
  private static final Pattern BLOCK =
      Pattern.compile(
          "([wa]:|text:)?(p|br|h[1-6r]?)|div|li|[uod]l|d[td]|pre|script|style|table|t(head|body|foot)|html|head|body");
  private static final Pattern INLINE =
      Pattern.compile("[abiu]|span|em|strong|font|small|mark|wbr|img|(w|a|text):.*");

  private final FileContents.Sink out;
  private final Stretches stretches;
  private final LineBuffer line;
  private boolean awaitsWord = true;
  private boolean isInRow;
  private boolean keepsLines;

  Markup(FileContents.Sink out) {
    this.out = out;
    this.stretches = new Stretches(out);
    this.line = new LineBuffer(text -> stretches.line(text.replace("&nbsp;", " ")));
  }

  void read(Reader in) throws IOException {
    StringBuilder tag = new StringBuilder();
    for (int next = in.read(); next >= 0; next = in.read()) {
      if (next == '<' || tag.length() > LONGEST_TAG) {
        text(tag);
        tag.setLength(0);
      }
      if (next == '>' && !tag.isEmpty()) {
        tag(tag.substring(1));
        tag.setLength(0);
      } else if (next == '<' || !tag.isEmpty()) {
        tag.append((char) next);
      } else {
        text((char) next);
      }
    }
    text(tag);
    endLine();
    stretches.end();
  }

  private void text(CharSequence text) {
    text.chars().forEach(next -> text((char) next));
  }

  private void text(char next) {
    if (next == '\n' && keepsLines) {
      endLine();
    } else if (next > ' ' || !awaitsWord) {
      line.add(next < ' ' ? ' ' : next);
      awaitsWord = next <= ' ';
    }
  }

  private void tag(String body) {
    Matcher tag = TAG.matcher(body);
    if (!tag.matches()) {
      // A comment, a section of plain text, or an address in angle brackets.
      text(" " + body.replaceFirst("(?s)^!\\[CDATA\\[(.*?)(]])?$", "$1") + " ");
      return;
    }
    String name = tag.group(2).toLowerCase(Locale.ROOT);
    boolean opens = tag.group(1).isEmpty();
    String rest = Strings.nullToEmpty(tag.group(3));
    if (ROW.matcher(name).matches()) {
      endLine();
      stretches.end();
      isInRow = opens;
    } else if (CELL.matcher(name).matches() || (isInRow && BLOCK.matcher(name).matches())) {
      text(" ");
    } else if (BLOCK.matcher(name).matches()) {
      endLine();
      keepsLines = opens && (name.equals("pre") || name.equals("script"));
    } else if (!INLINE.matcher(name).matches()) {
      element(opens, tag.group(2).substring(name.indexOf(':') + 1), rest);
      return;
    }
    if (!rest.isBlank()) {
      out.text(rest);
    }
  }

  private void element(boolean opens, String name, String attributes) {
    endLine();
    if (opens) {
      stretches.open(name);
      String rest =
          ATTRIBUTE
              .matcher(attributes)
              .replaceAll(
                  found -> {
                    String value =
                        Stream.of(found.group(2), found.group(3), found.group(4))
                            .filter(Objects::nonNull)
                            .collect(joining());
                    stretches.line(name + "_" + found.group(1) + ": " + value);
                    return "";
                  });
      line.add(name + ": ");
      text(rest.replaceFirst("/$", ""));
    }
  }

  private void endLine() {
    if (!line.isEmpty()) {
      line.end();
    }
    awaitsWord = true;
  }
}
