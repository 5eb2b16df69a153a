package dev.lethe.files;

import com.google.common.base.Strings;
import dev.lethe.folder.FileContents;
import dev.lethe.text.CsvFile;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns rows of cells into records. Names reach the evidence, so a row is the header only if it
 * cannot be somebody's values.
 */
final class Grid {
  private static final int TITLE_ROWS = 50;
  private static final Pattern NAME =
      Pattern.compile("(?!.*\\d{4})(?!(\\S+ +){5})[\\p{L}_#][\\p{L}\\p{N} _./():#?%-]{0,63}");
  private static final Pattern COMMON_NAME =
      Pattern.compile(
          "(?i:(.*["
              + " _.-])?(id|name|e-?mail|phone|mobile|address|date|birth|number|code|type|status|amount)\\d?"
              + "|first|last|surname|street|city|zip|country|customer|user|note|text|value|vorname|nom|nombre)"
              + "|\\p{L}+(_\\p{L}+)+|\\p{Ll}{2,}(\\p{Lu}\\p{Ll}+)+|\\p{L}+(ID|Id|Name)");
  private static final Pattern NO_PART_OF_A_NAME = Pattern.compile("[^\\p{L}\\p{N}_]+");

  private final FileContents.Sink out;
  private List<String> header = List.of();
  private long weight;
  private int rows;

  Grid(FileContents.Sink out) {
    this.out = out;
  }

  /** The separator by which these first lines are a table, if there is one. */
  static Optional<Character> delimiter(String start, Predicate<String> isKnown) throws IOException {
    Map<Character, Long> weights = new LinkedHashMap<>();
    for (char delimiter : CsvFile.DELIMITERS) {
      List<List<String>> rows = firstRows(start, delimiter);
      long header = rows.stream().mapToLong(row -> weightAsHeader(row, isKnown)).max().orElse(0);
      int width = rows.isEmpty() ? 0 : rows.get(rows.size() / 2).size();
      long alike = rows.stream().filter(row -> row.size() == width).count();
      if (rows.stream().flatMap(List::stream).anyMatch(isKnown)
          || (header > 0 && width > 1 && alike * 2 > rows.size())
          || (width > 2 && alike > 1 && alike == rows.size())) {
        weights.put(delimiter, header + width);
      }
    }
    return weights.entrySet().stream().max(Map.Entry.comparingByValue()).map(Map.Entry::getKey);
  }

  private static List<List<String>> firstRows(String start, char delimiter) throws IOException {
    List<List<String>> rows = new ArrayList<>();
    try {
      CsvFile.readAll(
          new StringReader(start),
          "",
          delimiter,
          (line, position, cells) ->
              isBlank(cells) || (rows.add(cells) && rows.size() < TITLE_ROWS));
    } catch (CsvFile.Malformed notWithThisDelimiter) {
      // The rows before the fault still count.
    }
    return rows;
  }

  private static boolean isBlank(List<String> cells) {
    return cells.stream().allMatch(String::isBlank);
  }

  /** Zero for a row that is no header. A contract's names outweigh all else. */
  private static long weightAsHeader(List<String> row, Predicate<String> isKnown) {
    List<String> names = row.stream().filter(cell -> !cell.isBlank()).toList();
    boolean readsAsOne =
        names.size() > 1
            && names.stream().allMatch(NAME.asMatchPredicate())
            && names.stream().anyMatch(Grid::isCommonName);
    return (names.stream().filter(isKnown).distinct().count() << Integer.SIZE)
        + (readsAsOne ? names.size() : 0);
  }

  static boolean isCommonName(String name) {
    return name.length() <= 64 && COMMON_NAME.matcher(name).matches();
  }

  static String fieldName(String name) {
    return NO_PART_OF_A_NAME.matcher(name.strip()).replaceAll("_");
  }

  boolean hasHeader() {
    return weight > 0;
  }

  void take(List<String> cells) {
    if (isBlank(cells)) {
      return;
    }
    long asHeader = rows < TITLE_ROWS ? weightAsHeader(cells, out::isKnownName) : 0;
    rows = Math.min(rows + 1, TITLE_ROWS);
    if (asHeader > weight) {
      weight = asHeader;
      header =
          cells.stream()
              .map(
                  name ->
                      NAME.matcher(name).matches() || out.isKnownName(name) ? fieldName(name) : "")
              .toList();
      out.text(String.join(", ", cells));
      return;
    }
    Map<String, @Nullable Object> record = new LinkedHashMap<>();
    for (int i = 0; i < cells.size(); i++) {
      boolean isNamed =
          i < header.size() && !header.get(i).isEmpty() && !record.containsKey(header.get(i));
      record.put(isNamed ? header.get(i) : "column_" + (i + 1), Strings.emptyToNull(cells.get(i)));
    }
    out.record(record);
  }
}
