package dev.lethe.check;

import static java.util.stream.Collectors.joining;

import dev.lethe.fault.Location;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One thing that a rule found. */
public record Finding(
    Rule rule,
    Rule.Severity severity,
    @Nullable String table,
    @Nullable String field,
    String message,
    String file,
    int line) {
  public static Finding of(
      Rule rule, @Nullable String table, @Nullable String field, String message, Location at) {
    return new Finding(
        rule, rule.severity(), table, field, message, at.shownFile().toString(), at.line());
  }

  Finding critical() {
    return new Finding(rule, Rule.Severity.CRITICAL, table, field, message, file, line);
  }

  /** The message, after the table and field that it is about. */
  public String sentence() {
    String about = Stream.of(table, field).filter(Objects::nonNull).collect(joining("."));
    return about.isEmpty() ? message : about + ": " + message;
  }
}
