package dev.lethe.benchmark;

import dev.lethe.json.Json;
import dev.lethe.text.DurableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The rounds of each comparison, and the table and file that they add up to. */
final class Results {
  /**
   * Medians of the rounds. A ratio above 1 means that ours is better.
   *
   * @param spread the range of the rounds' ratios, as a share of their median
   */
  record Result(
      String name, double ours, double baseline, String unit, double ratio, double spread) {}

  private record Round(double ours, double baseline, String unit) {
    double ratio() {
      return unit.endsWith("/s") ? ours / baseline : baseline / ours;
    }
  }

  private final Map<String, List<Round>> rounds = new LinkedHashMap<>();

  /** More is better in a unit that ends in {@code /s}, and less in any other. */
  void add(String name, double ours, double baseline, String unit) {
    rounds.computeIfAbsent(name, key -> new ArrayList<>()).add(new Round(ours, baseline, unit));
    System.out.printf(
        Locale.ROOT,
        "%tT %s: %,.2f against %,.2f %s%n",
        LocalTime.now(ZoneOffset.UTC),
        name,
        ours,
        baseline,
        unit);
  }

  /**
   * The baseline is ten times the figure for a tenth of the work, so a ratio of 1 is linear growth.
   */
  void addGrowth(String name, double atFullSize, double atATenth, String unit) {
    add("growth-" + name, atFullSize, 10 * atATenth, unit);
  }

  void publish(Path file) throws IOException {
    List<Result> results =
        rounds.entrySet().stream().map(one -> summarise(one.getKey(), one.getValue())).toList();
    System.out.printf(
        "%n%-24s %12s %12s %-10s %6s %7s%n", "NAME", "OURS", "BASELINE", "UNIT", "RATIO", "SPREAD");
    results.forEach(
        one ->
            System.out.printf(
                Locale.ROOT,
                "%-24s %,12.2f %,12.2f %-10s %6.2f %6.0f%%%n",
                one.name(),
                one.ours(),
                one.baseline(),
                one.unit(),
                one.ratio(),
                100 * one.spread()));
    DurableFiles.replace(file, Json.pretty(results) + "\n");
  }

  private static Result summarise(String name, List<Round> all) {
    Round middle =
        new Round(median(all, Round::ours), median(all, Round::baseline), all.get(0).unit());
    DoubleSummaryStatistics ratios = all.stream().mapToDouble(Round::ratio).summaryStatistics();
    return new Result(
        name,
        middle.ours(),
        middle.baseline(),
        middle.unit(),
        middle.ratio(),
        (ratios.getMax() - ratios.getMin()) / median(all, Round::ratio));
  }

  static <T> double median(List<T> all, ToDoubleFunction<T> figure) {
    return all.stream().mapToDouble(figure).sorted().toArray()[all.size() / 2];
  }
}
