package dev.lethe.proof;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import dev.lethe.scan.ValueKinds;
import dev.lethe.settings.Place;
import dev.lethe.store.FileNames;
import dev.lethe.text.Words;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Names files for the evidence, which outlives everyone whose name a file may bear. */
final class PlaceNames {
  static final int NAMED_FILES = 5;
  private static final int DEEPEST = 3;
  private static final int LONGEST = 200;
  private static final Pattern ONE_OF_MANY = Pattern.compile("(?s)\\d+|.*(=|@|\\d{4}).*");
  private static final Pattern VALUE =
      Pattern.compile("(?<==)[^/]+|(?<![^/])[^/@]*+@[^/]*|(?<![\\w-])\\d{9,}|\\p{Cc}");
  private static final Pattern TWO_WORDS =
      Pattern.compile("(?<!\\p{L})(?=((\\p{L}{2,})[ _.-](\\p{L}{2,})))");

  private PlaceNames() {}

  /**
   * The name that a loose file shares with those like it. It depends on no other file, so that a
   * waiver keeps its meaning.
   */
  static String ofSite(String way) {
    List<String> steps = Splitter.on('/').splitToList(way);
    if (steps.size() == 1) {
      return withoutNames(way);
    }
    long plain =
        steps.stream()
            .limit(Math.min(DEEPEST, steps.size() - 1))
            .takeWhile(ONE_OF_MANY.asMatchPredicate().negate())
            .count();
    return masked(String.join("/", steps.subList(0, (int) Math.max(1, plain))));
  }

  /** For a note. No lexicon has every name, so only technical words stay. */
  static String ofFile(String way) {
    return masked(FileNames.shown(way, word -> false));
  }

  /** A site's name must tell it from the others, or one waiver would cover them all. */
  private static String withoutNames(String way) {
    String name = way;
    for (MatchResult pair : TWO_WORDS.matcher(way).results().toList()) {
      String words =
          StringUtils.capitalize(pair.group(2)) + " " + StringUtils.capitalize(pair.group(3));
      if (ValueKinds.of("name", words, false).isPresent()) {
        name = name.replace(pair.group(1), "*");
      }
    }
    return masked(name);
  }

  /** A sentence on the files in which a finding lies. None for a table's current rows. */
  static String where(List<Site> sites) {
    Site.Kind kind = sites.get(0).kind();
    List<Place> files =
        sites.stream().filter(site -> site.kind() == kind).map(Site::place).distinct().toList();
    return switch (kind) {
      case TABLE -> "";
      case OLD_FILE ->
          "No query shows it, and it lies in " + Words.count(files.size(), "old file") + ". ";
      case LOG -> "It lies in " + Words.count(files.size(), "file") + " of the table's log. ";
      case RECORDS, TEXT ->
          "It lies in "
              + files.stream()
                  .map(Place::name)
                  .sorted()
                  .limit(NAMED_FILES)
                  .map(PlaceNames::ofFile)
                  .collect(joining(", "))
              + (files.size() > NAMED_FILES
                  ? " and " + Words.count(files.size() - NAMED_FILES, "more file")
                  : "")
              + ". ";
    };
  }

  private static String masked(String way) {
    return StringUtils.abbreviateMiddle(VALUE.matcher(way).replaceAll("*"), "...", LONGEST);
  }
}
