package dev.lethe.files;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.lethe.folder.FileContents;
import dev.lethe.text.CsvFile;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOSupplier;

/**
 * Reads one text by its layout. Where it stops fitting that, the rest is read as any other text.
 */
final class TextContents {
  private static final Pattern JSON = Pattern.compile("\\s*+[{\\[]");
  private static final Pattern MARKUP = Pattern.compile("\\s*+<[?!A-Za-z]");

  private final FileContents.Sink out;
  private final Consumer<Source> parts;

  /** {@code parts} takes what a mail has encoded. */
  TextContents(FileContents.Sink out, Consumer<Source> parts) {
    this.out = out;
    this.parts = parts;
  }

  /** Answers whether it is JSON Lines, or has a header and rows. */
  boolean read(Source source, byte[] start, boolean isWhole) throws IOException {
    IOSupplier<BufferedReader> text = () -> SavedText.open(source.open(), start, this::undecodable);
    String first =
        IOUtils.toString(SavedText.open(new ByteArrayInputStream(start), start, () -> {}));
    if (MARKUP.matcher(first).lookingAt()) {
      try (Reader markup = text.get()) {
        new Markup(out).read(markup);
      }
      return false;
    }
    if (JSON.matcher(first).lookingAt()) {
      JsonValues values = new JsonValues(out::record);
      try (Reader json = text.get()) {
        values.read(json);
        return values.areLines();
      } catch (JsonProcessingException notJson) {
        return lines(text, values.line());
      }
    }
    Optional<Character> delimiter =
        Grid.delimiter(
            isWhole ? first : first.substring(0, first.lastIndexOf('\n') + 1), out::isKnownName);
    return delimiter.isPresent() ? rows(text, delimiter.get()) : lines(text, 1);
  }

  private boolean rows(IOSupplier<BufferedReader> text, char delimiter) throws IOException {
    Grid grid = new Grid(out);
    long[] last = {1};
    try {
      CsvFile.readAll(
          text.get(),
          "",
          delimiter,
          (line, position, cells) -> {
            grid.take(cells);
            last[0] = line;
            return true;
          });
      return grid.hasHeader();
    } catch (CsvFile.Malformed notCsv) {
      return lines(text, last[0]);
    }
  }

  private boolean lines(IOSupplier<BufferedReader> text, long first) throws IOException {
    Stretches stretches = new Stretches(out);
    MailParts mail = new MailParts(stretches::line, parts);
    LineBuffer line = new LineBuffer(mail::line);
    try (BufferedReader in = text.get()) {
      char[] chars = new char[1 << 13];
      long number = 1;
      char before = 0;
      for (int read = in.read(chars); read >= 0; read = in.read(chars)) {
        for (int i = 0; i < read; before = chars[i++]) {
          if (chars[i] != '\r' && chars[i] != '\n') {
            if (number >= first) {
              line.add(chars[i]);
            }
          } else if (chars[i] == '\r' || before != '\r') {
            line.end();
            number++;
          }
        }
      }
    } finally {
      line.end();
      mail.end();
      stretches.end();
    }
    return false;
  }

  private void undecodable() {
    out.problem("It has text in another encoding than UTF-8, UTF-16, UTF-32 or Windows-1252.");
  }
}
