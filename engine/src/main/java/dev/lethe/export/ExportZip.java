package dev.lethe.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.samskivert.mustache.Mustache;
import dev.lethe.contract.Masking;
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
import java.util.Optional;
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

  private ExportZip() {}

  public static byte[] of(List<SubjectExporter.Part> parts, String caseRef, Instant madeAt) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Set<String> taken = new HashSet<>();
    List<Map<String, Object>> sections = new ArrayList<>();
    try (ZipOutputStream zip = new ZipOutputStream(bytes);
        Reader template =
            new InputStreamReader(
                requireNonNull(ExportZip.class.getResourceAsStream("index.html")), UTF_8)) {
      for (SubjectExporter.Part part :
          parts.stream().filter(one -> !one.rows().isEmpty()).toList()) {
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
      add(
          zip,
          "index.html",
          Mustache.compiler()
              .compile(template)
              .execute(
                  Map.of(
                      "case",
                      caseRef,
                      "day",
                      LocalDate.ofInstant(madeAt, ZoneOffset.UTC),
                      "sections",
                      sections,
                      "incomplete",
                      parts.stream()
                          .filter(part -> !part.problems().isEmpty())
                          .map(SubjectExporter.Part::name)
                          .collect(joining(", ")),
                      "whole",
                      parts.stream().allMatch(part -> part.problems().isEmpty()))));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return bytes.toByteArray();
  }

  private static Map<String, Object> section(
      SubjectExporter.Part part, String file, List<String> columns) {
    Stream<String> masks =
        part.scope()
            .contract()
            .visibleFields()
            .filter(field -> part.scope().copyOf().isEmpty())
            .flatMap(
                field ->
                    field
                        .masking()
                        .flatMap(ExportZip::meaning)
                        .map(meaning -> field.path() + " " + meaning)
                        .stream());
    Stream<String> others =
        part.leftOut().stream()
            .map(column -> column + " is left empty where it is, or may be, about someone else.");
    return Map.of(
        "name",
        part.name(),
        "file",
        file,
        "count",
        Words.count(part.rows().size(), "record"),
        "more",
        part.rows().size() > SHOWN_ROWS,
        "columns",
        columns,
        "notes",
        Stream.concat(masks, others).toList(),
        "rows",
        part.rows().stream()
            .limit(SHOWN_ROWS)
            .map(
                row ->
                    Map.of("cells", columns.stream().map(column -> text(row.get(column))).toList()))
            .toList());
  }

  private static Optional<String> meaning(Masking masking) {
    return Optional.ofNullable(
        switch (masking.strategy()) {
          case HASH ->
              "is stored only as a hash: a code that was computed from the value, and cannot be"
                  + " turned back into it.";
          case PARTIAL -> "is stored with most of its characters replaced by stars.";
          case REDACT, NULLIFY -> "is not stored here.";
          case ENCRYPT -> null;
        });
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
