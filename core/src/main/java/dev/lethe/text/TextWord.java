package dev.lethe.text;

import com.google.common.base.CharMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;

/**
 * A run of letters or of digits, in lower case and without accents, and the bytes that it takes in
 * its text. In scripts that have no spaces, each sign is a word. It never prints.
 */
public record TextWord(String text, int from, int to) {
  private enum Sort {
    NONE,
    LETTER,
    DIGIT,
    SIGN
  }

  public static List<TextWord> in(String text) {
    List<TextWord> words = new ArrayList<>();
    Sort open = Sort.NONE;
    int begin = 0;
    int from = 0;
    int to = 0;
    for (int at = 0; at <= text.length(); ) {
      int next = at < text.length() ? text.codePointAt(at) : ' ';
      Sort sort = sortOf(next);
      if (sort != open || sort == Sort.SIGN) {
        if (open != Sort.NONE) {
          words.add(new TextWord(fold(text.substring(begin, at)), from, to));
        }
        open = sort;
        begin = at;
        from = to;
      }
      at += Character.charCount(next);
      to += next < 0x80 ? 1 : next < 0x800 ? 2 : next < 0x10000 ? 3 : 4;
    }
    return words;
  }

  private static Sort sortOf(int next) {
    if (Character.isDigit(next)) {
      return Sort.DIGIT;
    }
    if (next < 0x80) {
      return Character.isLetter(next) ? Sort.LETTER : Sort.NONE;
    }
    if (Character.isIdeographic(next)
        || (next >= 0x3041 && next <= 0x30FA)
        || (next >= 0xAC00 && next <= 0xD7A3)) {
      return Sort.SIGN;
    }
    int type = Character.getType(next);
    return Character.isLetter(next)
            || type == Character.NON_SPACING_MARK
            || type == Character.COMBINING_SPACING_MARK
        ? Sort.LETTER
        : Sort.NONE;
  }

  private static String fold(String word) {
    String lower = word.toLowerCase(Locale.ROOT);
    return CharMatcher.ascii().matchesAllOf(lower)
        ? lower
        : StringUtils.stripAccents(lower)
            .replace("\u00df", "ss")
            .replace("\u00e6", "ae")
            .replace('\u00f8', 'o')
            .replace('\u0131', 'i')
            .replace('\u03c2', '\u03c3');
  }

  @Override
  public String toString() {
    return "TextWord[hidden]";
  }
}
