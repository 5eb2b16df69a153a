package dev.lethe.files;

import dev.lethe.fault.Refusal;
import dev.lethe.folder.RecordEditor;
import dev.lethe.folder.RecordEditor.Edit;
import dev.lethe.subject.RawRecords;
import dev.lethe.text.CsvFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;

/** A delimited file with a header, as programs and spreadsheets save it. */
final class CsvRows implements FileFormat {
  @Override
  public void pass(Path in, @Nullable Path out, RecordEditor editor) throws IOException {
    CsvFile.Layout layout =
        CsvFile.layout(in, editor::isKnownName)
            .orElseThrow(
                () ->
                    new Refusal(
                        "It is not JSON Lines, Avro or Parquet, and as CSV it has no header with a"
                            + " name from the contract. Add one, or move the file away."));
    List<String> names =
        layout.header().stream().map(RawRecords::plain).filter(name -> !name.isEmpty()).toList();
    if (Set.copyOf(names).size() < names.size()) {
      throw new Refusal("Its header has a name twice. Rename one of those columns.");
    }
    Rows rows = new Rows(layout, editor);
    CsvFile.readAll(in, layout.delimiter(), rows);
    rows.endAt(Long.MAX_VALUE);
    if (out != null) {
      rows.splices.write(in, out);
    }
  }

  private static final class Rows implements CsvFile.PlacedRows {
    private final Splices splices = new Splices();
    private final CsvFile.Layout layout;
    private final RecordEditor editor;
    private final CSVFormat format;
    private LongConsumer waitsForEnd = end -> {};
    private int cellsBefore;

    Rows(CsvFile.Layout layout, RecordEditor editor) {
      this.layout = layout;
      this.editor = editor;
      this.format = CSVFormat.RFC4180.builder().setDelimiter(layout.delimiter()).get();
    }

    /** Where a row ends is known only when the next begins. */
    void endAt(long position) {
      waitsForEnd.accept(position);
      waitsForEnd = end -> {};
    }

    @Override
    public boolean take(long line, long position, List<String> cells) {
      endAt(position);
      if (!cells.equals(layout.header())
          && cells.stream().filter(editor::isKnownName).distinct().count() > 1) {
        editor.problem(
            "Line "
                + line
                + " is another header than line "
                + layout.headerLine()
                + ". Split the file there.");
      } else if (line < layout.headerLine()
          && cells.size() > 2
          && cells.size() == layout.header().size()
          && cells.stream().noneMatch(String::isBlank)) {
        editor.problem(
            "Line "
                + line
                + " looks like a record, and stands above the header. Move the header to the top.");
      } else if (line > layout.headerLine()
          && !cells.stream().allMatch(String::isBlank)
          && !cells.equals(layout.header())
          && isWhole(line, cells)) {
        Map<String, @Nullable Object> record = new LinkedHashMap<>();
        for (int i = 0; i < cells.size(); i++) {
          if (!cells.get(i).isEmpty() || !name(i).startsWith(" ")) {
            record.put(name(i), cells.get(i).isEmpty() ? null : cells.get(i));
          }
        }
        Edit edit = editor.edit(record);
        if (edit != Edit.KEEP) {
          Object[] edited =
              IntStream.range(0, cells.size()).mapToObj(i -> record.get(name(i))).toArray();
          String text = edit == Edit.DELETE ? null : format.format(edited);
          waitsForEnd = end -> splices.add(position, end, text);
        }
      }
      return true;
    }

    private String name(int column) {
      return column < layout.header().size() && !layout.header().get(column).isBlank()
          ? layout.header().get(column)
          : " column " + (column + 1);
    }

    // A separator or a line break with no quotes around it puts values under the wrong names.
    private boolean isWhole(long line, List<String> cells) {
      int width = layout.header().size();
      boolean secondHalf =
          cells.size() < width && cellsBefore < width && cellsBefore + cells.size() == width + 1;
      cellsBefore = cells.size();
      if (secondHalf || cells.stream().skip(width).anyMatch(cell -> !cell.isBlank())) {
        editor.problem(
            "Line "
                + line
                + (secondHalf
                    ? " looks like the rest of the line before"
                    : " has more cells than the header")
                + ". Put quotes around a value that has a separator or a line break.");
        return false;
      }
      return true;
    }
  }
}
