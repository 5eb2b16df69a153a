package dev.lethe.subject;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import dev.lethe.text.TextWord;
import dev.lethe.text.Words;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.Month;
import java.time.format.TextStyle;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Spells names, streets and dates as words on which their usual spellings agree. */
public final class Phrases {
  /** A drive goes too, since its short form is a doctor's. */
  private static final Set<String> FILLERS =
      Set.of("drive", "mr", "mrs", "ms", "miss", "dr", "prof", "jr", "th", "nd", "of", "no", "nr");

  private static final Charset WINDOWS = Charset.forName("windows-1252");
  private static final List<Charset> MISREAD =
      List.of(StandardCharsets.UTF_8, Charset.forName("IBM850"), Charset.forName("x-MacRoman"));
  private static final List<Locale> LANGUAGES =
      Stream.of("de", "fr", "es", "it", "nl", "pt", "sv").map(Locale::forLanguageTag).toList();
  private static final Map<String, String> SHORT = new HashMap<>();

  static {
    Splitter.on(' ')
        .withKeyValueSeparator('=')
        .split(
            "street=st road=rd avenue=ave av=ave lane=ln boulevard=blvd court=ct place=pl square=sq"
                + " terrace=ter highway=hwy parkway=pkwy close=cl crescent=cres")
        .forEach(SHORT::put);
    for (Month month : Month.values()) {
      String name = Words.of(month);
      SHORT.put(name, Integer.toString(month.getValue()));
      SHORT.put(name.substring(0, 3), Integer.toString(month.getValue()));
    }
  }

  private Phrases() {}

  /** A text's words, without initials, titles and the like. */
  static List<TextWord> in(List<TextWord> words) {
    List<TextWord> kept = new ArrayList<>(words.size());
    for (TextWord word : words) {
      String text = word.text();
      if (Character.isDigit(text.charAt(0))) {
        text = StringUtils.stripStart(text, "0");
      } else if (FILLERS.contains(text) || (text.length() == 1 && text.charAt(0) < 0x2000)) {
        text = "";
      } else if (text.endsWith("strasse")) {
        text = text.substring(0, text.length() - "asse".length());
      }
      if (!text.isEmpty()) {
        kept.add(new TextWord(SHORT.getOrDefault(text, text), word.from(), word.to()));
      }
    }
    return kept;
  }

  /** Suppressions and holds store digests of these words, so they must never change. */
  public static List<String> of(String value) {
    return in(TextWord.in(value)).stream().map(TextWord::text).toList();
  }

  /** The value as it stands, as German spells it in ASCII, and as it reads in a wrong encoding. */
  static List<String> spellings(String value) {
    String german =
        StringUtils.replaceEach(
            value.toLowerCase(Locale.ROOT),
            new String[] {"\u00e4", "\u00f6", "\u00fc"},
            new String[] {"ae", "oe", "ue"});
    Stream<String> misread =
        WINDOWS.newEncoder().canEncode(value)
            ? MISREAD.stream().map(charset -> new String(value.getBytes(charset), WINDOWS))
            : Stream.of();
    return Stream.concat(Stream.of(value, german), misread).distinct().toList();
  }

  /** Either end first, with and without middle names, and as one word. */
  static List<List<String>> ofName(List<String> words) {
    List<List<String>> phrases = new ArrayList<>();
    for (int turn = 0; turn < words.size(); turn++) {
      phrases.add(new ArrayList<>(words));
      Collections.rotate(phrases.get(turn), turn);
    }
    String given = words.get(0);
    String family = Iterables.getLast(words);
    // Two signs of a Chinese or Korean name of three are another name.
    if (given.length() > 1) {
      phrases.addAll(
          List.of(List.of(given, family), List.of(family, given), List.of(given + family)));
    }
    return phrases;
  }

  /** The line with the house number, which may stand first or last. */
  static List<List<String>> ofStreet(String address) {
    List<String> lines =
        Splitter.onPattern("[,;\\r\\n]").trimResults().omitEmptyStrings().splitToList(address);
    for (int i = 0; i < lines.size(); i++) {
      List<String> words = of(lines.get(i));
      if (i + 1 < lines.size()
          && (lines.get(i).matches("\\d+\\w?") || lines.get(i + 1).matches("\\d{1,4}\\w?"))) {
        words = of(lines.get(i) + " " + lines.get(++i));
      }
      boolean isFlat =
          lines.get(i).matches("(?i)(flat|apt|apartment|unit|suite|c/o)\\b.*")
              && i + 1 < lines.size();
      if (!isFlat
          && words.stream()
              .anyMatch(
                  word ->
                      (word.length() > 2 && !StringUtils.isNumeric(word))
                          || word.charAt(0) >= 0x2000)) {
        List<String> turned = new ArrayList<>(words);
        Collections.rotate(
            turned,
            StringUtils.isNumeric(words.get(0))
                ? -1
                : StringUtils.isNumeric(Iterables.getLast(words)) ? 1 : 0);
        return List.of(words, turned);
      }
    }
    return List.of();
  }

  /** Further spellings of a date, with two digits for the year or in other languages. */
  static List<List<String>> ofDateLoosely(String iso) {
    List<String> words = of(iso);
    int number = words.size() == 3 ? Integer.parseInt(words.get(1)) : 0;
    if (number < 1 || number > 12) {
      return List.of();
    }
    String day = words.get(2);
    List<String> texts = new ArrayList<>();
    for (String year : List.of(words.get(0), StringUtils.right(words.get(0), 2))) {
      texts.addAll(List.of(day + " " + number + " " + year, number + " " + day + " " + year));
      for (Locale language : LANGUAGES) {
        for (TextStyle style : List.of(TextStyle.FULL, TextStyle.SHORT)) {
          String month = Month.of(number).getDisplayName(style, language);
          texts.addAll(
              List.of(day + " " + month + " " + year, day + " de " + month + " de " + year));
        }
      }
    }
    return texts.stream().map(Phrases::of).filter(phrase -> phrase.size() > 2).distinct().toList();
  }

  /** A street without its house number, which a file may keep in a column of its own. */
  static List<List<String>> ofStreetAlone(String address) {
    return ofStreet(address).stream()
        .map(words -> words.stream().filter(word -> !StringUtils.isNumeric(word)).toList())
        .toList();
  }

  static List<List<String>> ofDate(String iso) {
    List<String> words = of(iso);
    if (words.size() != 3) {
      return List.of();
    }
    String year = words.get(0);
    String month = words.get(1);
    String day = words.get(2);
    // 04/03/1972 does not say which is the month.
    List<List<String>> phrases =
        new ArrayList<>(List.of(words, List.of(year, day, month), List.of(iso.replace("-", ""))));
    // The ends of 1st and 3rd are also the short forms of street and road.
    for (List<String> ordinal : List.of(List.of(day), List.of(day, "st"), List.of(day, "rd"))) {
      phrases.add(Stream.concat(ordinal.stream(), Stream.of(month, year)).toList());
      phrases.add(Stream.of(List.of(month), ordinal, List.of(year)).flatMap(List::stream).toList());
    }
    return phrases;
  }

  /** A short id is one only behind the name of its type, as in "customer no. 7". */
  static List<List<String>> ofId(String type, String id) {
    return Stream.of(" ", " id ", "id ", " number ")
        // An id such as A or 0 has no word of its own.
        .filter(between -> !of(id).isEmpty())
        .map(between -> of(type + between + id))
        .toList();
  }
}
