package dev.lethe.cli;

import static java.util.stream.Collectors.joining;

import dev.lethe.record.Values;
import dev.lethe.text.Words;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Columns for a terminal. Control characters in a cell cannot reach it. */
final class TextTable {
  private final List<List<String>> rows = new ArrayList<>();

  TextTable(String... header) {
    rows.add(List.of(header));
  }

  TextTable row(@Nullable Object... cells) {
    rows.add(Arrays.stream(cells).map(TextTable::text).toList());
    return this;
  }

  void print(PrintWriter out) {
    int[] widths =
        IntStream.range(0, rows.get(0).size())
            .map(i -> rows.stream().mapToInt(row -> row.get(i).length()).max().orElse(0))
            .toArray();
    for (List<String> row : rows) {
      out.println(
          IntStream.range(0, widths.length)
              .mapToObj(i -> row.get(i) + " ".repeat(widths[i] - row.get(i).length()))
              .collect(joining("  "))
              .stripTrailing());
    }
  }

  static String time(Instant time) {
    return time.truncatedTo(ChronoUnit.SECONDS).toString();
  }

  private static String text(@Nullable Object cell) {
    if (cell instanceof Instant time) {
      return time(time);
    }
    return cell == null
        ? "-"
        : cell instanceof Enum<?> word
            ? Words.of(word)
            : Values.text(cell).replaceAll("\\p{Cc}", "?");
  }
}
