package dev.lethe.scan;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.DateFormatSymbols;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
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
    for (Locale locale :
        List.of(
            Locale.ENGLISH,
            Locale.GERMAN,
            Locale.FRENCH,
            Locale.ITALIAN,
            Locale.forLanguageTag("es"))) {
      DateFormatSymbols calendar = DateFormatSymbols.getInstance(locale);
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
    try (FileSystem jar =
            FileSystems.newFileSystem(
                Path.of(
                    URI.create(
                        ((JarURLConnection) one.openConnection()).getJarFileURL().toString())));
        Stream<Path> top = Files.list(jar.getPath("/"))) {
      Stream.concat(
              top.filter(file -> file.toString().matches("/[a-z]{2}(-[A-Z]+)?\\.yml")),
              Stream.of("name", "address", "color")
                  .map(name -> jar.getPath("/en/" + name + ".yml")))
          .forEach(
              file ->
                  take(
                      "",
                      new Load(
                              LoadSettings.builder()
                                  .setCodePointLimit(LONGEST_FILE)
                                  .setAllowDuplicateKeys(true)
                                  .build())
                          .loadFromString(Uncheck.get(() -> Files.readString(file)))));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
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
