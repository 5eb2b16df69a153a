package dev.lethe.settings;

import dev.lethe.fault.Location;
import dev.lethe.yaml.Yaml;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Fills in {@code ${NAME}} from the environment. */
public final class Variables {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{([A-Za-z_][A-Za-z0-9_]*)}");

  private Variables() {}

  static String expand(Yaml value, Function<String, @Nullable String> environment) {
    return expand(value.text(), value.location(), environment);
  }

  static @Nullable String expandIfSet(Yaml value, Function<String, @Nullable String> environment) {
    boolean allSet =
        VARIABLE
            .matcher(value.text())
            .results()
            .allMatch(variable -> environment.apply(variable.group(1)) != null);
    return allSet ? expand(value, environment) : null;
  }

  public static String expand(
      String text, Location at, Function<String, @Nullable String> environment) {
    return VARIABLE
        .matcher(text)
        .replaceAll(
            variable -> {
              String value = environment.apply(variable.group(1));
              if (value == null) {
                throw at.mistake(
                    "the environment variable " + variable.group(1) + " is not set. Export it.");
              }
              return Matcher.quoteReplacement(value);
            });
  }
}
