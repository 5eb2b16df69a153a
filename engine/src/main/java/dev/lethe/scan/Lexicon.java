package dev.lethe.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.text.DateFormatSymbols;
import java.time.ZoneId;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** Names of people and of places in some fifty languages, from Datafaker's lists. */
final class Lexicon {
  /** Reading the lists takes a second, which work that needs only {@link #fold} is spared. */
  private static final Supplier<Lexicon> ALL = Suppliers.memoize(Lexicon::new);

  private static final int LONGEST_FILE = 16 << 20;

  final Set<String> given = ConcurrentHashMap.newKeySet();
  final Set<String> family = ConcurrentHashMap.newKeySet();

  /** Towns, countries, colours and months, many of which are also names. */
  final Set<String> others = ConcurrentHashMap.newKeySet();

  final Set<String> streets = ConcurrentHashMap.newKeySet();

  private Lexicon() {
    ZoneId.getAvailableZoneIds()
        .forEach(
            zone -> others.add(fold(zone.substring(zone.lastIndexOf('/') + 1).replace('_', ' '))));
    for (String language : List.of("en", "de", "fr", "it", "es")) {
      DateFormatSymbols calendar = DateFormatSymbols.getInstance(Locale.forLanguageTag(language));
      Stream.of(
              calendar.getMonths(),
              calendar.getShortMonths(),
              calendar.getWeekdays(),
              calendar.getShortWeekdays())
          .flatMap(Stream::of)
          .map(Lexicon::fold)
          .forEach(others::add);
    }
    URL one =
        requireNonNull(
            Lexicon.class.getResource("/en/name.yml"), "Datafaker is not on the class path");
    LoadSettings lenient =
        LoadSettings.builder().setCodePointLimit(LONGEST_FILE).setAllowDuplicateKeys(true).build();
    try (JarFile jar = jarOf(one)) {
      for (JarEntry file : Collections.list(jar.entries())) {
        if (file.getName().matches("([a-z]{2}(-[A-Z]+)?|en/(name|address|color))\\.yml")) {
          take(
              "",
              new Load(lenient).loadFromString(IOUtils.toString(jar.getInputStream(file), UTF_8)));
        }
      }

    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static JarFile jarOf(URL file) throws IOException {
    URL jar = ((JarURLConnection) file.openConnection()).getJarFileURL();
    return new JarFile(new File(URI.create(jar.toString())));
  }

  private void take(String path, @Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      map.forEach((key, inside) -> take(path + "." + key, inside));
    } else if (value instanceof List<?> list) {
      Set<String> into =
          path.matches(".*\\.faker\\.name\\.\\w*(first|middle)_name")
              ? given
              : path.matches(".*\\.faker\\.name\\.\\w*last_name\\w*")
                  ? family
                  : path.matches(
                          ".*\\.faker\\.(address\\.(city|city_name|country|state|county|province)|color\\.name)")
                      ? others
                      : path.matches(".*\\.faker\\.address\\.street_(suffix|prefix)")
                          ? streets
                          : new HashSet<>();
      list.stream()
          .map(String::valueOf)
          .filter(word -> !word.contains("#"))
          .map(Lexicon::fold)
          .forEach(into::add);
    }
  }

  /** In lower case, and without accents. */
  static String fold(String word) {
    return StringUtils.stripAccents(word.strip()).toLowerCase(Locale.ROOT);
  }

  static Lexicon all() {
    return ALL.get();
  }
}
