package dev.lethe.masking;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.contract.Masking;
import dev.lethe.id.IdText;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** Shows a little of a value. What is too short to keep two characters hidden shows nothing. */
public final class PartialMask {
  private static final String HIDDEN = "***";
  private static final int PHONE_DIGITS = 7;
  private static final int CARD_DIGITS = 12;
  private static final String PHONE_PREFIX = "***-***-";
  private static final byte[] PHONE_MASK = (PHONE_PREFIX + "0000").getBytes(UTF_8);

  private PartialMask() {}

  public static String apply(String value, Optional<String> format) {
    String text = value.strip();
    return switch (format.orElseGet(() -> formatByShape(text))) {
      case "email" -> email(text);
      case "phone" -> lastFour(text, PHONE_DIGITS, PHONE_PREFIX);
      case "credit_card" -> lastFour(text, CARD_DIGITS, "****-****-****-");
      default -> template(text, format.orElse("{first1}***{last1}"));
    };
  }

  /** The mask of UTF-8 text that is surely shaped like a phone number; otherwise null. */
  static byte @Nullable [] ofPhone(byte[] text, int start, int length) {
    byte[] masked = PHONE_MASK.clone();
    int digits = 0;
    for (int i = start + length - 1; i >= start; i--) {
      if (text[i] == '@') {
        return null;
      }
      if (text[i] >= '0' && text[i] <= '9' && ++digits <= 4) {
        masked[masked.length - digits] = text[i];
      }
    }
    return digits < PHONE_DIGITS ? null : masked;
  }

  private static String formatByShape(String text) {
    if (IdText.isEmail(text)) {
      return "email";
    }
    return IdText.digits(text).length() >= PHONE_DIGITS ? "phone" : "";
  }

  private static String email(String text) {
    if (!IdText.isEmail(text)) {
      return HIDDEN;
    }
    int at = text.indexOf('@');
    String first = text.codePointCount(0, at) > 1 ? Character.toString(text.codePointAt(0)) : "";
    return first + HIDDEN + text.substring(at);
  }

  private static String lastFour(String text, int leastDigits, String prefix) {
    String digits = IdText.digits(text);
    return digits.length() < leastDigits ? HIDDEN : prefix + digits.substring(digits.length() - 4);
  }

  private static String template(String text, String template) {
    boolean showsDomain = template.contains("{domain}");
    if (showsDomain && !IdText.isEmail(text)) {
      return HIDDEN;
    }
    int at = text.indexOf('@');
    int[] characters = (showsDomain ? text.substring(0, at) : text).codePoints().toArray();
    if (characters.length - shown(template, "first") - shown(template, "last") < 2) {
      return HIDDEN;
    }
    return Masking.PLACEHOLDER
        .matcher(template)
        .replaceAll(
            part ->
                Matcher.quoteReplacement(
                    part.group(1) == null ? text.substring(at + 1) : end(characters, part)));
  }

  private static String end(int[] characters, MatchResult part) {
    int count = Integer.parseInt(part.group(2));
    return new String(
        characters, part.group(1).equals("first") ? 0 : characters.length - count, count);
  }

  private static int shown(String template, String end) {
    return Masking.PLACEHOLDER
        .matcher(template)
        .results()
        .filter(part -> end.equals(part.group(1)))
        .mapToInt(part -> Integer.parseInt(part.group(2)))
        .max()
        .orElse(0);
  }
}
