package dev.lethe.retention;

import dev.lethe.fault.Refusal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.Period;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads retention windows. Months and years go by the calendar, in UTC. */
final class Window {
  private static final Pattern IN_WORDS =
      Pattern.compile("(?i)(\\d{1,6})\\s*(d|days?|w|weeks?|mo|months?|y|yr|years?)");

  private Window() {}

  /** Rows from before this have expired. */
  static Instant cutoff(String window, Instant now) {
    Matcher words = IN_WORDS.matcher(window.strip());
    String iso =
        (words.matches() ? "P" + words.group(1) + words.group(2).charAt(0) : window.strip())
            .toUpperCase(Locale.ROOT);
    int time = iso.indexOf('T');
    String days = time < 0 ? iso : iso.substring(0, time);
    try {
      if (!iso.contains("-") && !iso.equals("P")) {
        return now.atZone(ZoneOffset.UTC)
            .minus(days.equals("P") ? Period.ZERO : Period.parse(days))
            .minus(time < 0 ? Duration.ZERO : Duration.parse("P" + iso.substring(time)))
            .toInstant()
            .truncatedTo(ChronoUnit.MILLIS);
      }
    } catch (DateTimeException | ArithmeticException malformed) {
      // Refused below.
    }
    throw new Refusal("The retention window is no ISO 8601 period. Write it like P7D, P6M or P7Y.");
  }
}
