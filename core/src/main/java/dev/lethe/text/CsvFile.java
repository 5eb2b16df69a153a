package dev.lethe.text;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Limits;
import dev.lethe.fault.Refusal;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** A delimited file whose separator and header row are found by the names that are expected. */
public final class CsvFile {
  public static final List<Character> DELIMITERS = List.of(',', ';', '\t', '|');
  private static final int TITLE_ROWS = 50;

  /** Gets a row's first line and its cells, and answers whether to go on. */
  public interface Rows {
    boolean take(long line, List<String> cells);
  }

  /** The same for every row, empty ones too, with the number of characters before it. */
  public interface PlacedRows {
    boolean take(long line, long position, List<String> cells);
  }

  /** The text does not fit the format. */
  public static final class Malformed extends Refusal {

    Malformed(String message) {
      super(message);
    }
  }

  /** How a file is laid out. */
  public record Layout(char delimiter, long headerLine, List<String> header) {}

  private CsvFile() {}

  /** The separator and row that give the most known names; empty if no row has any. */
  public static Optional<Layout> layout(Path file, Predicate<String> isKnown) {
    List<Layout> candidates = new ArrayList<>();
    for (char delimiter : DELIMITERS) {
      try {
        read(
            file,
            delimiter,
            (line, cells) ->
                candidates.add(new Layout(delimiter, line, cells)) && line < TITLE_ROWS);
      } catch (Malformed notWithThisDelimiter) {
        // The rows before the fault still count.
      }
    }
    ToLongFunction<Layout> known =
        layout -> layout.header().stream().filter(isKnown).distinct().count();
    return candidates.stream()
        .filter(layout -> known.applyAsLong(layout) > 0)
        .min(Comparator.comparingLong(known).reversed().thenComparingLong(Layout::headerLine));
  }

  /** Passes on the rows that are not empty. */
  public static void read(Path file, char delimiter, Rows rows) {
    readAll(
        file,
        delimiter,
        (line, position, cells) ->
            cells.stream().allMatch(String::isBlank) || rows.take(line, cells));
  }

  public static void readAll(Path file, char delimiter, PlacedRows rows) {
    try (Reader text = TextFiles.open(file)) {
      readAll(text, file.toString(), delimiter, rows);
    } catch (IOException | UncheckedIOException failure) {
      throw TextFiles.unreadable(file, failure);
    }
  }

  /** The same of text that is called {@code name} in an error. It closes the text. */
  public static void readAll(Reader source, String name, char delimiter, PlacedRows rows)
      throws IOException {
    CSVFormat format =
        CSVFormat.RFC4180.builder().setDelimiter(delimiter).setIgnoreSurroundingSpaces(true).get();
    long line = 1;
    try (Metered text = new Metered(source);
        CSVParser parser = CSVParser.parse(text, format)) {
      for (CSVRecord record : parser) {
        List<String> cells = record.stream().map(CsvFile::unwrap).toList();
        if (!rows.take(line, record.getCharacterPosition(), cells)) {
          return;
        }
        line = parser.getCurrentLineNumber() + 1;
        text.sinceRow = 0;
      }
    } catch (IOException | UncheckedIOException failure) {
      if (Faults.find(failure, CSVException.class).isPresent()) {
        String cause = name + ":" + line + ": a quote is not closed, or text follows it.";
        throw new Malformed(cause + " Write a quote inside a quoted value twice.");
      }
      throw failure;
    }
  }

  // ="007" is how spreadsheets are told to keep leading zeros.
  private static String unwrap(String cell) {
    return cell.startsWith("=\"") ? cell.replaceFirst("^=\"([^\"]*)\"$", "$1") : cell;
  }

  /** Stops a row from growing without end, as it does after a quote that is never closed. */
  private static final class Metered extends FilterReader {
    private long sinceRow;

    Metered(Reader text) {
      super(text);
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
      int read = super.read(buffer, offset, length);
      sinceRow += read;
      if (sinceRow > Limits.RECORD_BYTES) {
        throw new Malformed(
            "A row is over the limit of 16 MiB. Look for a quote that is not closed.");
      }
      return read;
    }
  }
}
