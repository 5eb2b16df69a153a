package dev.lethe.input;

import static java.util.stream.Collectors.toSet;

import dev.lethe.fault.Limits;
import dev.lethe.fault.Refusal;
import dev.lethe.id.SubjectIds;
import dev.lethe.settings.SubjectType;
import dev.lethe.text.CsvFile;
import dev.lethe.text.TextFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads ids as text: one on each line, or a named column of a delimited file. */
public final class IdsFile {
  private static final Pattern ROUNDED = Pattern.compile("\\d([.,]\\d+)?E\\+\\d+");

  private static final int MOST_TITLE_LINES = 6;

  private final Path file;
  private final List<String> ids = new ArrayList<>();

  private IdsFile(Path file) {
    this.file = file;
  }

  /** With {@code wholeLines}, every line is an id just as it stands. */
  public static List<String> read(
      Path file,
      SubjectType type,
      @Nullable String link,
      @Nullable String column,
      boolean wholeLines) {
    Set<String> names =
        (column == null ? usualNames(type, link).stream() : Stream.of(column))
            .map(Spellings::fold)
            .collect(toSet());
    Predicate<String> isIdColumn = cell -> names.contains(Spellings.fold(cell));
    IdsFile reader = new IdsFile(file);
    Optional<CsvFile.Layout> layout =
        wholeLines ? Optional.empty() : CsvFile.layout(file, isIdColumn);
    if (layout.isPresent()) {
      reader.readColumn(layout.get(), isIdColumn);
    } else if (column != null) {
      throw new Refusal(
          file + " has no header with the name given in --column. Check its first rows.");
    } else {
      reader.readLines(wholeLines);
    }
    if (reader.ids.isEmpty()) {
      throw new Refusal(file + " holds no ids. Write one on each line.");
    }
    return reader.ids;
  }

  private static List<String> usualNames(SubjectType type, @Nullable String linkName) {
    List<String> names =
        new ArrayList<>(List.of("id", "ids", "subject_id", "subject_ids", type.name() + "_id"));
    SubjectType.Link link = linkName == null ? null : type.link(linkName).orElse(null);
    if (link != null) {
      names.add(lastStep(link.name()));
      link.from().forEach(name -> names.add(lastStep(name.text())));
    }
    (link == null ? type.id() : link.columns()).forEach(name -> names.add(lastStep(name.text())));
    return names;
  }

  private static String lastStep(String name) {
    return name.replaceFirst(".*\\.", "");
  }

  private void readColumn(CsvFile.Layout layout, Predicate<String> isIdColumn) {
    int[] columns =
        IntStream.range(0, layout.header().size())
            .filter(i -> isIdColumn.test(layout.header().get(i)))
            .toArray();
    if (columns.length > 1) {
      throw at(layout.headerLine(), "several columns could hold the ids. Name one with --column.");
    }
    CsvFile.read(
        file,
        layout.delimiter(),
        (line, cells) -> {
          // Ids are told from a title by having a digit and no space. Leaving one out would be a
          // false done.
          if (line < layout.headerLine()
              && (line > MOST_TITLE_LINES || cells.get(0).matches("\\S*[\\d@]\\S*"))) {
            throw at(
                line,
                "this line is above the header on line "
                    + layout.headerLine()
                    + ", and could be an id. Remove it, or move the header up.");
          }
          if (line > layout.headerLine() && !cells.equals(layout.header())) {
            if (cells.size() <= columns[0]
                || !cells.stream().skip(layout.header().size()).allMatch(String::isBlank)) {
              throw at(
                  line,
                  "the row does not have the header's columns. Quote an id that holds the"
                      + " separator.");
            }
            add(line, cells.get(columns[0]), true);
          }
          return true;
        });
  }

  private void readLines(boolean asTheyStand) {
    try (BufferedReader text = TextFiles.open(file)) {
      long number = 1;
      for (String line = TextFiles.readLine(text, 4 * Limits.ID_LENGTH);
          line != null;
          line = TextFiles.readLine(text, 4 * Limits.ID_LENGTH), number++) {
        if (!line.matches(asTheyStand ? "\\s*" : "[\\s,;]*")) {
          add(number, asTheyStand ? line : unquoted(number, trimmed(line)), !asTheyStand);
        }
      }
    } catch (IOException failure) {
      throw TextFiles.unreadable(file, failure);
    }
  }

  private String unquoted(long number, String line) {
    if (line.matches("=?\"[^\"]*+(?:\"\"[^\"]*+)*+\"")) {
      return line.substring(line.indexOf('"') + 1, line.length() - 1).replace("\"\"", "\"");
    }
    if (line.matches("(?s).*[,;\t].*") && !ROUNDED.matcher(line).matches()) {
      throw at(
          number,
          "the line could be one id or several columns. Name the ids' column with --column, or give"
              + " --whole-lines.");
    }
    return line;
  }

  private void add(long line, String cell, boolean fromSpreadsheet) {
    String id = fromSpreadsheet ? trimmed(cell) : cell;
    if (fromSpreadsheet && ROUNDED.matcher(id).matches()) {
      throw at(
          line,
          "a spreadsheet has rounded this id to scientific notation. Export the column as text, or"
              + " give --whole-lines.");
    }
    if (fromSpreadsheet && id.startsWith("```")) {
      throw at(line, "this is a Markdown fence, and not an id. Remove it.");
    }
    Optional<String> fault = SubjectIds.fault(id);
    if (fault.isPresent()) {
      throw at(line, "the id " + fault.get() + ". Mend or remove the row.");
    }
    ids.add(id);
  }

  // Pasted ids bring invisible characters with them, and would then match nobody.
  private static String trimmed(String text) {
    return StringUtils.strip(text, " \t\u00A0\u200B\uFEFF");
  }

  private Refusal at(long line, String problem) {
    return new Refusal(file + ":" + line + ": " + problem);
  }
}
