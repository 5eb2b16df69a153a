package dev.lethe.scan;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Tells names and street addresses from other short texts. */
final class PeopleAndPlaces {
  private static final Pattern WORDS = Pattern.compile("[\\s,.]+");
  private static final Pattern ONLY_LETTERS = Pattern.compile("[\\p{L}\\p{M}\\s,.'\u2019-]{1,80}");
  private static final Pattern ASIDE = Pattern.compile("\\s*(\\(.*\\)|\".*\")");
  private static final Pattern EAST_ASIAN = Pattern.compile("[\\p{IsHan}\\p{IsHangul}]{1,4}");
  private static final Pattern TWO_CAPITALS =
      Pattern.compile("(?=\\b(\\p{Lu}\\p{Ll}{2,20}) (\\p{Lu}\\p{Ll}{2,20})\\b)");
  private static final Set<String> TITLES =
      set(
          "mr mrs ms miss mx dr prof sir herr frau sr sra srta dott sig ing jr ii iii iv md phd dds"
              + " dvm pan pani mme mlle");
  private static final Set<String> NOT_IN_A_NAME =
      set(
          "and et und y e the of for ltd llc inc plc co corp group gmbh ag kg sa sarl sas srl spa"
              + " bv nv ab oy as sons company bank store market shop north south east west new lake"
              + " port fort mount san santa santo saint st city county street road park airport");
  private static final Pattern STREET =
      Pattern.compile(
          "\\b(av|avda|avenue|boulevard|bd|pl|rue|chemin|allee|impasse|quai"
              + "|calle|c/|carrer|paseo|plaza|camino|carrera|rua|estrada|rodovia|largo|avenida|travessa|praca|alameda|via|viale|piazza|corso|vicolo|strada|ul|ulica|al|aleja|utca|sokak|cad|jalan|jl|marg|nagar)\\b"
              + "|(stra(ss|\u00df)e|str|weg|gasse|platz|ring|straat|laan|dreef|pad|hof|singel|gracht|gatan|vagen|stigen|torget|grand|gade|vej|veien|gata|katu|tie|kuja)\\b"
              + "|(?U)\\b(\u0443\u043b|\u0432\u0443\u043b|\u043f\u0435\u0440|\u043f\u0440|\u043d\u0430\u0431)\\.|[\u8def\u8857\u53f7\u756a]|\u4e01\u76ee");

  /**
   * These follow a street's name, and many are also a part of a thing's: a road bike, a hard drive.
   */
  private static final Set<String> STREET_ENDINGS =
      set(
          "street st road rd ave blvd lane ln drive dr way court ct place square terrace parkway"
              + " highway");

  private static final Pattern UNIT_OR_BOX =
      Pattern.compile("(^|[,\\d] ?|\\bp\\.? ?o\\.? )(suite|apt|flat|box)\\.? #?\\d");
  private static final Pattern HOUSE_NUMBER = Pattern.compile("#?\\d+[a-z]?([-/]\\d+[a-z]?)*");
  private static final Pattern SIZE =
      Pattern.compile("\\d ?([kmgt]b|[mc]m|ml|oz|kg|lbs?|inch|pack|pcs|ct|carat|k)\\b|\\d\"");

  private PeopleAndPlaces() {}

  private static Set<String> set(String words) {
    return Set.of(words.split(" "));
  }

  /** No list has every name, so beside a column of names fewer need be known. */
  static Optional<Guess> name(Column column, boolean besideNames) {
    if (column.distinct() < 3
        || column.share(text -> ONLY_LETTERS.matcher(ASIDE.matcher(text).replaceAll("")).matches())
            < 0.8) {
      return Optional.empty();
    }
    double names = column.share(PeopleAndPlaces::isName);
    // Many towns, countries and colours are names too, and few people have one that is as well
    // known.
    double others =
        column.share(
            text ->
                Lexicon.all().others.contains(Lexicon.fold(text))
                    || words(text).stream().anyMatch(NOT_IN_A_NAME::contains));
    return Guess.of(
        Kind.NAME,
        names - 0.7 * others,
        column.distinct() < 15 ? 0.5 : besideNames ? 0.08 : 0.3,
        0.55,
        0.95);
  }

  static boolean isName(String text) {
    Lexicon known = Lexicon.all();
    if (EAST_ASIAN.matcher(text).matches()) {
      return known.given.contains(Lexicon.fold(text))
          || known.family.contains(Lexicon.fold(text))
          || (known.family.contains(Lexicon.fold(text.substring(0, 1)))
              && !text.matches(".*[\u5e02\u53bf\u533a\u7701\uc2dc\uad70\uad6c\u8272]"));
    }
    List<String> words =
        words(ASIDE.matcher(text).replaceAll("")).stream()
            .filter(word -> !TITLES.contains(word) && !word.matches("[a-z]"))
            .toList();
    if (words.isEmpty()
        || words.size() > 5
        || words.stream().anyMatch(NOT_IN_A_NAME::contains)
        || (text.length() <= 3 && text.matches("[A-Z]+"))) {
      return false;
    }
    if (words.size() == 1) {
      return known.given.contains(words.get(0)) || known.family.contains(words.get(0));
    }
    long recognised =
        words.stream()
            .filter(word -> known.given.contains(word) || known.family.contains(word))
            .count();
    return recognised == words.size()
        || (words.stream().limit(2).anyMatch(known.given::contains)
            && 2 * recognised >= words.size()
            && (known.given.contains(words.get(0)) || text.contains(",")));
  }

  static boolean holdsAName(String prose) {
    return TWO_CAPITALS
        .matcher(prose)
        .results()
        .anyMatch(
            pair ->
                Lexicon.all().given.contains(Lexicon.fold(pair.group(1)))
                    && Lexicon.all().family.contains(Lexicon.fold(pair.group(2))));
  }

  static Optional<Guess> address(Column column) {
    Predicate<String> shaped =
        text ->
            text.length() <= 150
                && words(text).size() <= 16
                && text.chars().anyMatch(Character::isLetter)
                && (text.contains(" ") || text.chars().anyMatch(Character::isIdeographic));
    if (column.distinct() < 2 || column.share(shaped) < 0.7) {
      return Optional.empty();
    }
    double numbered = column.share(text -> text.chars().anyMatch(Character::isDigit));
    double streets = column.share(text -> hasStreet(text, numbered >= 0.5));
    return Guess.of(Kind.ADDRESS, streets, numbered >= 0.5 ? 0.2 : 0.8, 0.6, 0.95);
  }

  /** Rarer words for a street count only in a column that has house numbers. */
  private static boolean hasStreet(String text, boolean byRareWords) {
    String folded = Lexicon.fold(text);
    if (SIZE.matcher(folded).find()) {
      return false;
    }
    if (STREET.matcher(folded).find() || UNIT_OR_BOX.matcher(folded).find()) {
      return true;
    }
    List<String> words = words(text);
    boolean hasNumber = false;
    for (int at = 0; at < words.size(); at++) {
      String word = words.get(at);
      boolean endsAName =
          at > 0 && (at + 1 == words.size() || HOUSE_NUMBER.matcher(words.get(at + 1)).matches());
      boolean isRare = byRareWords && word.length() > 2 && Lexicon.all().streets.contains(word);

      if (STREET_ENDINGS.contains(word)
          ? hasNumber || endsAName || folded.contains(" " + word + ",")
          : isRare && (hasNumber || endsAName)) {
        return true;
      }
      hasNumber |= HOUSE_NUMBER.matcher(word).matches();
    }
    return false;
  }

  static List<String> words(String text) {
    return WORDS.splitAsStream(Lexicon.fold(text)).filter(word -> !word.isEmpty()).toList();
  }
}
