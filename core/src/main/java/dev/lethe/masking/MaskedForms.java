package dev.lethe.masking;

import dev.lethe.contract.Masking;
import dev.lethe.keys.Encryption;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The exact forms of what masking writes. */
public final class MaskedForms {
  /** The shortest ciphertext has 33 bytes. Other programs' have the same mark, and no version. */
  private static final Pattern CIPHERTEXT =
      Pattern.compile(Encryption.MARK + "(\\d{1,3}:)?[\\w-]{44,}={0,2}");

  private static final String DOMAIN = "[^@\\s.]+\\.[^@\\s]+";
  private static final String EMAIL = "[^@\\s]?\\*{3}@" + DOMAIN;
  private static final String PHONE = "\\*{3}-\\*{3}-\\d{4}";
  private static final Map<Optional<String>, Pattern> PARTIAL = new ConcurrentHashMap<>();

  private MaskedForms() {}

  /** Whether it has the form of anyone's ciphertext. Only a key can tell whose. */
  public static boolean isCiphertext(String text) {
    return CIPHERTEXT.matcher(text).matches();
  }

  /** Whether the partial mask can give this text, which then shows no more than the mask allows. */
  public static boolean isPartial(String text, Optional<String> format) {
    return PARTIAL.computeIfAbsent(format, MaskedForms::partial).matcher(text).matches();
  }

  private static Pattern partial(Optional<String> format) {
    String shown =
        switch (format.orElse("")) {
          case "" -> String.join("|", EMAIL, PHONE, ".\\*{3}.");
          case "email" -> EMAIL;
          case "phone" -> PHONE;
          case "credit_card" -> "(\\*{4}-){3}\\d{4}";
          default -> template(format.orElseThrow());
        };
    return Pattern.compile("\\*{3}|" + shown, Pattern.DOTALL);
  }

  private static String template(String template) {
    StringBuilder form = new StringBuilder();
    int end = 0;
    for (Matcher part = Masking.PLACEHOLDER.matcher(template); part.find(); end = part.end()) {
      form.append(Pattern.quote(template.substring(end, part.start())))
          .append(part.group(1) == null ? DOMAIN : ".{" + part.group(2) + "}");
    }
    return form.append(Pattern.quote(template.substring(end))).toString();
  }
}
