package dev.lethe.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.samskivert.mustache.Mustache;
import dev.lethe.contract.Field;
import dev.lethe.contract.Masking;
import dev.lethe.export.SubjectExporter.Part;
import dev.lethe.json.Json;
import dev.lethe.record.Values;
import dev.lethe.text.Words;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;

/**
 * The zip that a person gets: a page that explains it, and each table's rows as JSON and as CSV.
 */
public final class ExportZip {
  private static final int SHOWN_ROWS = 50;

  /** What {@code index.html} shows. */
  private record Page(
      String caseRef,
      LocalDate day,
      List<Section> sections,
      String incomplete,
      String undeclared) {}

  private record Section(
      String name,
      String file,
      String count,
      boolean more,
      List<String> columns,
      List<String> notes,
      List<List<String>> rows) {}

  private ExportZip() {}

  public static byte[] of(
      List<Part> parts, SubjectExporter.Elsewhere elsewhere, String caseRef, Instant madeAt) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Set<String> taken = new HashSet<>();
    List<Section> sections = new ArrayList<>();
    try (ZipOutputStream zip = new ZipOutputStream(bytes);
        Reader template =
            new InputStreamReader(
                requireNonNull(ExportZip.class.getResourceAsStream("index.html")), UTF_8)) {
      for (Part part : parts.stream().filter(one -> !one.rows().isEmpty()).toList()) {
        String file = part.name().replaceAll("[^\\p{L}\\p{N} _-]|^[ -]", "_");
        while (!taken.add(file.toLowerCase(Locale.ROOT))) {
          file += "_";
        }
        List<String> columns =
            part.rows().stream().flatMap(row -> row.keySet().stream()).distinct().toList();
        add(zip, file + ".json", Json.pretty(part.rows()));
        add(zip, file + ".csv", csv(columns, part.rows()));
        sections.add(section(part, file, columns));
      }
      String incomplete =
          Stream.concat(
                  parts.stream().filter(part -> !part.problems().isEmpty()).map(Part::name),
                  elsewhere.unsearched().stream())
              .distinct()
              .collect(joining(", "));
      Page page =
          new Page(
              caseRef,
              LocalDate.ofInstant(madeAt, ZoneOffset.UTC),
              sections,
              incomplete,
              String.join(", ", elsewhere.undeclared()));
      add(
          zip,
          "index.html",
          Mustache.compiler().emptyStringIsFalse(true).compile(template).execute(page));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return bytes.toByteArray();
  }

  private static Section section(Part part, String file, List<String> columns) {
    List<String> notes = new ArrayList<>();
    if (part.scope().copyOf().isEmpty()) {
      for (Field field : part.scope().contract().visibleFields().toList()) {
        field
            .masking()
            .map(ExportZip::meaning)
            .ifPresent(meaning -> notes.add(field.path() + " " + meaning));
      }
    }
    for (String column : part.leftOut()) {
      notes.add(column + " is left empty where it is, or may be, about someone else.");
    }
    List<List<String>> shown =
        part.rows().stream()
            .limit(SHOWN_ROWS)
            .map(row -> Lists.transform(columns, column -> text(row.get(column))))
            .toList();
    int rows = part.rows().size();
    return new Section(
        part.name(), file, Words.count(rows, "record"), rows > SHOWN_ROWS, columns, notes, shown);
  }

  private static @Nullable String meaning(Masking masking) {
    return switch (masking.strategy()) {
      case HASH ->
          "is stored only as a hash: a code that was computed from the value, and cannot be turned"
              + " back into it.";
      case PARTIAL -> "is stored with most of its characters replaced by stars.";
      case REDACT, NULLIFY -> "is not stored here.";
      case ENCRYPT -> null;
    };
  }

  // The byte-order mark makes spreadsheets read it as UTF-8.
  private static String csv(List<String> columns, List<Map<String, @Nullable Object>> rows)
      throws IOException {
    StringBuilder text = new StringBuilder("\uFEFF");
    CSVFormat.RFC4180.printRecord(text, columns.stream().map(ExportZip::inert).toArray());
    for (Map<String, @Nullable Object> row : rows) {
      CSVFormat.RFC4180.printRecord(
          text, columns.stream().map(column -> inert(row.get(column))).toArray());
    }
    return text.toString();
  }

  /** A spreadsheet would run a text that begins like a formula. */
  private static String inert(@Nullable Object value) {
    return (value instanceof String text && text.matches("(?s)\\s*[=+@-].*|[\t\r].*") ? "'" : "")
        + text(value);
  }

  private static String text(@Nullable Object value) {
    return value == null ? "" : Values.text(value);
  }

  private static void add(ZipOutputStream zip, String name, String text) throws IOException {
    zip.putNextEntry(new ZipEntry(name));
    zip.write(text.getBytes(UTF_8));
  }
}
