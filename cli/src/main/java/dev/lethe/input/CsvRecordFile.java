package dev.lethe.input;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.fault.Refusal;
import dev.lethe.record.JsonRecords;
import dev.lethe.record.Rejection;
import dev.lethe.text.CsvFile;
import dev.lethe.text.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A delimited file whose header names fields, nested ones by path. An empty cell is null. */
final class CsvRecordFile implements RecordFile {
  private static final Pattern TOTAL = Pattern.compile("(?i)(grand |sub-?)?totals?:?|sum:?");

  private final Path file;
  private final Contract contract;
  private final Spellings spellings;
  private final CsvFile.Layout layout;
  private final List<Optional<Field>> columns;

  CsvRecordFile(Path file, Contract contract, Spellings spellings) {
    this.file = file;
    this.contract = contract;
    this.spellings = spellings;
    List<Field> fields = contract.allFields().filter(field -> !field.steps().isRepeated()).toList();
    this.layout =
        CsvFile.layout(file, name -> Spellings.field(fields, Field::path, name).isPresent())
            .orElseThrow(() -> noHeader(fields));
    this.columns =
        layout.header().stream().map(name -> Spellings.field(fields, Field::path, name)).toList();
    List<Field> named = columns.stream().flatMap(Optional::stream).toList();
    for (Field field : named) {
      if (named.stream().filter(field::contains).count() > 1) {
        String at = file + ":" + layout.headerLine();
        throw new Refusal(at + ": two columns give '" + field.path() + "'. Keep one.");
      }
    }
    if (layout.delimiter() == ';') {
      spellings.expectDecimalCommas();
    }
  }

  private Refusal noHeader(List<Field> fields) {
    String examples = fields.stream().limit(3).map(Field::path).collect(joining(", "));
    return new Refusal(
        "%s has no header row with fields of %s. Add one, with names such as %s."
            .formatted(file, contract.table(), examples));
  }

  @Override
  public void read(Visitor visitor) {
    CsvFile.read(
        file,
        layout.delimiter(),
        (line, cells) -> {
          if (line > layout.headerLine() && !cells.equals(layout.header())) {
            visitor.visit(line, () -> item(cells));
          }
          return true;
        });
  }

  @Override
  public List<String> remarks() {
    // By number: a name that no contract has could be anything.
    String unknown =
        IntStream.range(0, columns.size())
            .filter(i -> columns.get(i).isEmpty() && !layout.header().get(i).isBlank())
            .mapToObj(i -> String.valueOf(i + 1))
            .collect(joining(", "));
    List<String> remarks = new ArrayList<>();
    if (layout.headerLine() > 1) {
      remarks.add(
          "The header is on line " + layout.headerLine() + ". What is above it was left out.");
    }
    if (!unknown.isEmpty()) {
      remarks.add(
          "The columns in these positions are not in the contract, and were left out: "
              + unknown
              + ".");
    }
    return remarks;
  }

  private Item item(List<String> cells) {
    boolean missing = columns.stream().skip(cells.size()).anyMatch(Optional::isPresent);
    if (missing || !cells.stream().skip(columns.size()).allMatch(String::isBlank)) {
      throw new BadValue(
          "the row has "
              + Words.count(cells.size(), "cell")
              + ", and the header "
              + columns.size()
              + ". Quote the values that hold the separator");
    }
    if (cells.contains("")
        && TOTAL
            .matcher(cells.stream().filter(cell -> !cell.isBlank()).findFirst().orElse(""))
            .matches()) {
      throw new BadValue("this looks like a row of totals, and not a record. Remove it");
    }
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    for (int i = 0; i < Math.min(cells.size(), columns.size()); i++) {
      String cell = cells.get(i);
      columns
          .get(i)
          .filter(field -> !cell.isEmpty())
          .ifPresent(field -> put(row, field.steps(), value(field, cell)));
    }
    if (row.isEmpty()) {
      throw new Rejection(Rejection.Code.NO_DECLARED_FIELD);
    }
    return Item.json(spellings.row(contract.fields(), row));
  }

  private static @Nullable Object value(Field field, String cell) {
    try {
      return field.type().children().isEmpty()
          ? cell
          : JsonRecords.read("{\"\":" + cell + "}").get("");
    } catch (Rejection notJson) {
      throw new BadValue("'" + field.path() + "' is nested, so its cell must hold JSON");
    }
  }

  @SuppressWarnings("unchecked")
  private static void put(
      Map<String, @Nullable Object> row, FieldPath path, @Nullable Object value) {
    if (path.rest().isEmpty()) {
      row.put(path.first(), value);
    } else {
      put(
          (Map<String, @Nullable Object>)
              requireNonNull(row.computeIfAbsent(path.first(), name -> new LinkedHashMap<>())),
          path.rest(),
          value);
    }
  }
}
