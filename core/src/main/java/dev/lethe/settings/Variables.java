package dev.lethe.settings;

import dev.lethe.fault.Location;
import dev.lethe.fault.Refusal;
import dev.lethe.text.TextFiles;
import dev.lethe.yaml.Yaml;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.InvalidPathException;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Fills in {@code ${NAME}} from the environment, and {@code ${file:PATH}} from a file. */
public final class Variables {
  private static final String FILE = "file:";
  private static final Pattern VARIABLE =
      Pattern.compile("\\$\\{([A-Za-z_][A-Za-z0-9_]*|file:[^}:]+)}");
  private static final Pattern NAME_ONLY = Pattern.compile("\\$\\{([A-Za-z_][A-Za-z0-9_]*)}");

  private Variables() {}

  static String expand(Yaml value, Function<String, @Nullable String> environment) {
    return expand(VARIABLE, value.text(), value.location(), environment);
  }

  static @Nullable String expandIfSet(Yaml value, Function<String, @Nullable String> environment) {
    boolean allSet =
        VARIABLE
            .matcher(value.text())
            .results()
            .allMatch(variable -> lookUp(variable.group(1), value.location(), environment) != null);
    return allSet ? expand(value, environment) : null;
  }

  /** For a contract, which may read the environment and no file. */
  public static String expand(
      String text, Location at, Function<String, @Nullable String> environment) {
    return expand(NAME_ONLY, text, at, environment);
  }

  private static String expand(
      Pattern variables, String text, Location at, Function<String, @Nullable String> environment) {
    return variables
        .matcher(text)
        .replaceAll(
            variable -> {
              String name = variable.group(1);
              String value = lookUp(name, at, environment);
              if (value == null) {
                throw at.mistake(
                    name.startsWith(FILE)
                        ? "the file "
                            + name.substring(FILE.length())
                            + " cannot be read as text, or is empty. Check its path and"
                            + " permissions."
                        : "the environment variable " + name + " is not set. Export it.");
              }
              return Matcher.quoteReplacement(value);
            });
  }

  private static @Nullable String lookUp(
      String name, Location at, Function<String, @Nullable String> environment) {
    if (!name.startsWith(FILE)) {
      return environment.apply(name);
    }
    try (Reader reader = TextFiles.open(at.file().resolveSibling(name.substring(FILE.length())))) {
      // Editors and 'echo' add line breaks that are no part of the secret; a space may be.
      String secret = IOUtils.toString(reader).replaceFirst("[\\r\\n]\\s*\\z", "");
      return secret.isBlank() ? null : secret;
    } catch (IOException | Refusal | InvalidPathException unreadable) {
      return null;
    }
  }
}
