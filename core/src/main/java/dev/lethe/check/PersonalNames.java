package dev.lethe.check;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import java.util.Locale;
import java.util.regex.Pattern;

/** Guesses from a field's name that it holds personal data. */
final class PersonalNames {
  private static final String PERSON =
      "(first|last|full|given|family|middle|maiden|sur|nick|user|customer|rider|driver|contact|patient|employee|recipient|holder)";
  private static final Pattern PERSONAL =
      Pattern.compile(
          "(.*_)?(e_?mail|phone|mobile|telephone|msisdn|ssn|social_security|passport|national_id|tax_id|iban|dob|birth_?date|birthday"
              + "|date_of_birth|(?<!mac_|server_|host_)address|street|post_?code|postal_code|zip_?code|ip|(card|account|licen[cs]e)_(number|no)"
              + "|credit_card|licen[cs]e_plate|"
              + PERSON
              + "_?name)(_(address|addr|number|no|line_?\\d|\\d))?s?");

  private PersonalNames() {}

  static boolean looksPersonal(Field field) {
    String words =
        field.name().replaceAll("(?<=[a-z])(?=[A-Z])|[\\s-]", "_").toLowerCase(Locale.ROOT);
    boolean flag =
        field.type() == FieldType.Primitive.BOOLEAN || words.matches("(is|has|num|total|count)_.*");
    return !flag && words.length() <= 200 && PERSONAL.matcher(words).matches();
  }
}
