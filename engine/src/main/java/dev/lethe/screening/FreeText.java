package dev.lethe.screening;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the shape of a reference or a reason tells, before anything is known of the person. */
public final class FreeText {
  /** Shorter than any name, street, date, document or long id that a profile is searched for by. */
  private static final Pattern TOO_SHORT =
      Pattern.compile("([A-Z]{1,2}|[a-z])?\\d{0,4}|[A-Za-z]?\\d{5}");

  private static final Pattern PUNCTUATION = Pattern.compile("[-_#/.: ]");
  private static final Pattern ADDRESS_OR_NUMBER = Pattern.compile("\\S@\\S|(\\d[ ()./-]{0,2}){9}");
  private static final Pattern DATE_OR_NAME =
      Pattern.compile(
          "\\b\\d{1,4}[./-]\\d{1,2}[./-]\\d{1,4}\\b|\\p{Lu}\\p{Ll}+[\\s,._-]+[\\p{Lu}\\d]");

  private FreeText() {}

  /** False for a reference such as {@code T-1042}, which needs no table to be read. */
  public static boolean mayName(@Nullable String text) {
    return text != null && !TOO_SHORT.matcher(PUNCTUATION.matcher(text).replaceAll("")).matches();
  }

  public static boolean hasAddressOrNumber(String text) {
    return ADDRESS_OR_NUMBER.matcher(text).find();
  }

  /** For a text that could be checked against only a part of a profile, or none. */
  public static boolean looksPersonal(String text) {
    return hasAddressOrNumber(text) || DATE_OR_NAME.matcher(text).find();
  }
}
