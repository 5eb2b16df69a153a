package dev.lethe.report;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Estate;
import dev.lethe.subject.KeyColumn;
import dev.lethe.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Lays out the picture of the estate: the person, the ids and links, and the tables they lead to.
 */
final class ReachPicture {
  private static final int ROW = 26;
  private static final int LONGEST_NAME = 44;

  private ReachPicture() {}

  static Map<String, Object> of(Estate estate, RequestState request) {
    SubjectType type =
        estate.settings().subjects().get(requireNonNullElse(request.evidence().subjectType(), ""));
    Map<String, List<Outcome>> byRoute = new TreeMap<>();
    for (Outcome table : request.tables()) {
      byRoute
          .computeIfAbsent(
              route(estate, type, requireNonNull(table.table())), route -> new ArrayList<>())
          .add(table);
    }
    int height = request.tables().size() * ROW + Math.max(1, byRoute.size()) * 10;
    List<Map<String, Object>> routes = new ArrayList<>();
    int top = 5;
    for (Map.Entry<String, List<Outcome>> route : byRoute.entrySet()) {
      List<Map<String, Object>> tables = new ArrayList<>();
      int middle = top + route.getValue().size() * ROW / 2;
      for (Outcome table : route.getValue()) {
        tables.add(
            Map.of(
                "y",
                top + ROW / 2,
                "label",
                StringUtils.abbreviateMiddle(table.table(), "\u2026", LONGEST_NAME),
                "result",
                table.rowsMatched() > 0
                    ? Words.count(table.rowsMatched(), "row")
                    : table.status() == Status.PURGED ? "0 rows" : Words.of(table.status()),
                "tone",
                table.blocks()
                    ? "bad"
                    : table.rowsMatched() == 0 && table.status() == Status.PURGED
                        ? "plain"
                        : Report.tone(table.status())));
        top += ROW;
      }
      routes.add(
          Map.of(
              "middle",
              middle,
              "route",
              StringUtils.abbreviate(route.getKey(), 22),
              "leaves",
              tables));
      top += 10;
    }
    return Map.of(
        "height",
        height,
        "centre",
        height / 2,
        "person",
        StringUtils.abbreviate(type == null ? "subject" : type.name(), 11),
        "routes",
        routes);
  }

  private static String route(Estate estate, @Nullable SubjectType type, String table) {
    List<KeyColumn> keys =
        estate
            .findTable(table)
            .filter(scope -> type != null)
            .map(scope -> scope.keyColumns(requireNonNull(type)))
            .orElse(List.of());
    return keys.stream()
        .filter(KeyColumn::isId)
        .findFirst()
        .or(() -> keys.stream().findFirst())
        .map(KeyColumn::route)
        .orElse("no longer reached");
  }
}
