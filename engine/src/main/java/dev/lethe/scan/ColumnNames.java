package dev.lethe.scan;

import static java.util.Objects.requireNonNullElse;

import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** What a column's name says of it, in English and in some other languages. */
public final class ColumnNames {
  private static final String NUMBER = "(_(number|num|no|nr|id))?";
  private static final String PERSON =
      "(customer|client|user|member|rider|driver|contact|patient|employee|staff|recipient|sender|holder|cardholder|guest|passenger|buyer|author|requester|student|person|billing|shipping|ship|display|legal)";
  private static final Pattern NOT_A_VALUE = Pattern.compile("(is|has|num|total|count|n)_.*");
  private static final Pattern KEY_OR_AMOUNT =
      Pattern.compile(
          "(.*_)?(id|key|sk|sku|uuid|amount|price|total|cost|rate|qty|quantity|count|version|balance)");
  private static final Pattern PART_OF_AN_ADDRESS =
      Pattern.compile(
          "(.*_)?(city|town|district|county|state|province|region|country|house_number|ort|ville|ciudad)");
  private static final Pattern OF_A_THING =
      Pattern.compile(
          "(.*_)?(product|item|article|model|part|sku|variant|brand|(sub_?)?category)(_?(name|title|label|desc|description))?");
  private static final Pattern OWN_WORDS =
      Pattern.compile(
          "((home|work|mobile|last|current|primary|personal|private|contact|signup|login|device|user|client|remote|postal|mailing|address|bank)_)*");
  private static final Pattern OWN_NAME =
      Pattern.compile(
          "(contact_|user_)?((first|last|full|given|family|middle|maiden|sur|fore|nick)_?)?name");
  private static final Map<Kind, Pattern> HINTS = new EnumMap<>(Kind.class);

  static {
    hint(
        Kind.NAME,
        "(first|last|full|given|family|middle|maiden|sur|fore|nick|user|f|l|"
            + PERSON
            + ")_?name|(vor|nach)name|prenom|apellidos?|cognome|sobrenome|achternaam|voornaam");
    hint(Kind.EMAIL, "e_?mail(_?addr(ess)?)?|correo|courriel");
    hint(
        Kind.PHONE,
        "((tele|cell|mobile|home|work)?phone|mobile|tel|fax|msisdn|telefono?|telefone|handy)"
            + NUMBER);
    hint(Kind.IP, "ip(v[46])?(_?addr(ess)?)?|remote_addr");
    hint(Kind.MAC, "mac(_?addr(ess)?)?");
    hint(
        Kind.ADDRESS,
        "(?<!(mac|ip|mail|server|host|web|wallet|contract)_)(address|addr|street)(_?line)?|post(al)?_?code|zip(_?code)?|stra(ss|\u00df)e|adresse|direccion|indirizzo|plz");
    hint(
        Kind.BIRTH_DATE,
        "dob|birth_?(date|day)|date_of_birth|born(_on|_at)?|geburtsdatum|date_(de_)?naissance|fecha_(de_)?nacimiento");
    hint(Kind.COORDINATES, "lat|latitude|lng|lon|longitude|coordinates|gps");
    hint(Kind.CARD, "(credit_?card|debit_?card)" + NUMBER + "|(card|cc)_?(number|num|no)|pan");
    hint(Kind.IBAN, "iban|bank_account" + NUMBER);
    hint(Kind.PASSPORT, "passport" + NUMBER);
    hint(
        Kind.LICENCE,
        "(drivers?|driving)_?(s_)?licen[cs]e" + NUMBER + "|licen[cs]e_(number|num|no|plate)");
    hint(
        Kind.NATIONAL_ID,
        "(ssn|social_security|national_insurance|nino|bsn|cpf|dni|pesel|aadhaar|personnummer|codice_fiscale)"
            + NUMBER
            + "|(national|tax|personal)_(id|number)");
    hint(Kind.CREDENTIAL, "(password|passwd|pwd)(_hash)?");
    hint(Kind.PHOTO, "photo|picture|avatar|selfie");
    hint(Kind.FREE_TEXT, "body|comment|message|note|remark|feedback|transcript|bio");
  }

  private ColumnNames() {}

  private static void hint(Kind kind, String endings) {
    HINTS.put(kind, Pattern.compile("(.*_)?(" + endings + ")(e?s|_?\\d)?"));
  }

  /** A name as lower-case words with underscores between them. */
  public static String words(String name) {
    return Lexicon.fold(
        StringUtils.left(name, 200).replaceAll("(?<=[a-z\\d])(?=[A-Z])|[\\s.-]+", "_"));
  }

  static Optional<Kind> hint(Column column) {
    String words = words(column.name());
    return HINTS.entrySet().stream()
        .filter(
            hint ->
                !NOT_A_VALUE.matcher(words).matches() && hint.getValue().matcher(words).matches())
        .map(Map.Entry::getKey)
        .findFirst();
  }

  /**
   * Whether a path names a kind of personal data, with no word before it that could mean somebody
   * else, as in seller_email. Names and prose never do: things have them too.
   */
  public static boolean saysOwn(String path, String subjectType) {
    String words = StringUtils.removeStart(words(path), words(subjectType) + "_");
    for (Map.Entry<Kind, Pattern> hint : HINTS.entrySet()) {
      Matcher name = hint.getValue().matcher(words);
      if (name.matches()) {
        return hint.getKey() != Kind.NAME
            && hint.getKey() != Kind.FREE_TEXT
            && OWN_WORDS.matcher(requireNonNullElse(name.group(1), "")).matches();
      }
    }
    return false;
  }

  /** Whether a path could be that of the record's own person's name. Its values must say so too. */
  public static boolean saysOwnName(String path, String subjectType) {
    return OWN_NAME
        .matcher(StringUtils.removeStart(words(path), words(subjectType) + "_"))
        .matches();
  }

  static boolean isKeyOrAmount(Column column) {
    return KEY_OR_AMOUNT.matcher(words(column.name())).matches();
  }

  static boolean isPartOfAnAddress(Column column) {
    return PART_OF_AN_ADDRESS.matcher(words(column.name())).matches();
  }

  /**
   * Whether the name says that these are names of things, or dates of events, whatever they look
   * like.
   */
  static boolean denies(Column column, Kind kind) {
    String words = words(column.name());
    return switch (kind) {
      case NAME ->
          isPartOfAnAddress(column)
              || OF_A_THING.matcher(words).matches()
              || words.matches(
                  "(.*_)?(title|colou?r|category|genre|language|(company|store|city|country|file|team)(_?name)?)");
      case BIRTH_DATE ->
          words.matches(
              ".*(creat|updat|modif|hire|order|ship|releas|start|end_|found|publish|issu|expir|invoice).*");
      case PHONE, PASSPORT, LICENCE, COORDINATES ->
          isKeyOrAmount(column)
              || words.matches(
                  "(.*_)?(order|invoice|tracking|serial|ticket|case)_(number|num|no|ref)");
      case ADDRESS -> OF_A_THING.matcher(words).matches();
      case EMAIL, IP, MAC, CARD, IBAN, NATIONAL_ID, CREDENTIAL, PHOTO, FREE_TEXT -> false;
    };
  }
}
