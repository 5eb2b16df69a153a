package dev.lethe.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.contract.FieldType;
import dev.lethe.contract.FieldType.Primitive;
import dev.lethe.json.Json;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Converts one value to a contract's type, where nothing is lost but a time's nanoseconds. */
public final class Conversions {
  // No leading zeros: "007" would come back as 7.
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?(0|[1-9]\\d{0,400})(\\.\\d{1,400})?([eE][+-]?\\d{1,3})?");
  private static final DateTimeFormatter ISO =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .optionalStart()
          .appendPattern("['T'][' ']")
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .appendPattern("[' '][XXX][XX][X]")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);
  private static final Instant FIRST = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant END = Instant.parse("+10000-01-01T00:00:00Z");

  private Conversions() {}

  /** Empty where the value does not fit the type, or would lose something. */
  public static Optional<?> convert(Object value, FieldType type) {
    try {
      if (type instanceof FieldType.Decimal decimal) {
        return number(value)
            .map(number -> number.setScale(decimal.scale(), RoundingMode.UNNECESSARY))
            .filter(number -> number.precision() <= decimal.precision());
      }
      return type instanceof Primitive primitive ? convert(value, primitive) : Optional.empty();
    } catch (ArithmeticException | DateTimeException lossy) {
      return Optional.empty();
    }
  }

  private static Optional<?> convert(Object value, Primitive type) {
    return switch (type) {
      case STRING -> string(value);
      case JSON -> Optional.of(value instanceof String ? value : Json.write(value));
      case BOOLEAN -> truth(value);
      case INT -> number(value).map(BigDecimal::intValueExact);
      case LONG ->
          value instanceof Long
              ? Optional.of(value)
              : number(value).map(BigDecimal::longValueExact);
      case FLOAT ->
          value instanceof Float ? Optional.of(value) : real(value, BigDecimal::floatValue);
      case DOUBLE ->
          value instanceof Double || value instanceof Float
              ? Optional.of(((Number) value).doubleValue())
              : real(value, BigDecimal::doubleValue);
      case BINARY ->
          value instanceof String text
              ? Optional.of(text.getBytes(UTF_8))
              : Optional.of(value).filter(byte[].class::isInstance);
      case DATE -> instant(value).flatMap(Conversions::date);
      case TIMESTAMP -> instant(value).map(time -> time.truncatedTo(ChronoUnit.MICROS));
    };
  }

  private static Optional<String> string(Object value) {
    if (value instanceof byte[] bytes) {
      return Values.utf8(bytes, 0, bytes.length);
    }
    // An object as text would carry undeclared fields past the masker.
    return Values.isNested(value) ? Optional.empty() : Optional.of(Values.text(value));
  }

  private static Optional<Boolean> truth(Object value) {
    return switch (string(value).orElse("").strip().toLowerCase(Locale.ROOT)) {
      case "true", "1" -> Optional.of(true);
      case "false", "0" -> Optional.of(false);
      default -> Optional.empty();
    };
  }

  private static Optional<BigDecimal> number(Object value) {
    if (value instanceof String text && NUMBER.matcher(text.strip()).matches()) {
      return Optional.of(new BigDecimal(text.strip()));
    }
    return value instanceof Number number ? Values.decimal(number) : Optional.empty();
  }

  // Nothing is lost if the binary number gives the same digits back.
  private static Optional<Number> real(Object value, Function<BigDecimal, Number> round) {
    return number(value)
        .flatMap(
            exact -> {
              Number rounded = round.apply(exact);
              MathContext digits =
                  new MathContext(exact.stripTrailingZeros().precision(), RoundingMode.HALF_EVEN);
              boolean same =
                  Double.isFinite(rounded.doubleValue())
                      && (new BigDecimal(rounded.doubleValue()).round(digits).compareTo(exact) == 0
                          || Values.decimal(rounded).orElseThrow().compareTo(exact) == 0);
              return same ? Optional.of(rounded) : Optional.empty();
            });
  }

  private static Optional<LocalDate> date(Instant time) {
    return time.equals(time.truncatedTo(ChronoUnit.DAYS))
        ? Optional.of(LocalDate.ofInstant(time, ZoneOffset.UTC))
        : Optional.empty();
  }

  /** A time with no zone is in UTC. A bare number is refused: its unit is unknown. */
  private static Optional<Instant> instant(Object value) {
    Object time =
        value instanceof String text
            ? ISO.parseBest(text.strip(), Instant::from, LocalDateTime::from, LocalDate::from)
            : value;
    if (time instanceof LocalDate date) {
      time = date.atStartOfDay();
    }
    if (time instanceof LocalDateTime local) {
      time = local.toInstant(ZoneOffset.UTC);
    }
    return time instanceof Instant instant && !instant.isBefore(FIRST) && instant.isBefore(END)
        ? Optional.of(instant)
        : Optional.empty();
  }
}
