package dev.lethe.report;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.TableScope;
import dev.lethe.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Lays out the picture of the deployment: the person, the ids and links, and the tables they lead
 * to.
 */
final class ReachPicture {
  private static final int ROW = 26;
  private static final int LONGEST_NAME = 44;

  private static final String ONLY_SEARCHED = "only searched";

  private record Leaf(String label, String result, String tone) {}

  private ReachPicture() {}

  static Map<String, Object> of(Deployment deployment, RequestState request) {
    SubjectType type =
        deployment
            .settings()
            .subjects()
            .get(requireNonNullElse(request.evidence().subjectType(), ""));
    Map<String, List<Leaf>> byRoute =
        new TreeMap<>(
            Comparator.<String, Boolean>comparing(ONLY_SEARCHED::equals)
                .thenComparing(Comparator.naturalOrder()));
    for (Outcome table : request.tables()) {
      byRoute
          .computeIfAbsent(
              route(deployment, type, requireNonNull(table.table())), route -> new ArrayList<>())
          .add(covered(table));
    }
    request.outcome().notCovered().stream()
        .flatMap(gap -> searched(gap, request.outcome().notCovered()).stream())
        .forEach(
            leaf -> byRoute.computeIfAbsent(ONLY_SEARCHED, route -> new ArrayList<>()).add(leaf));
    int height =
        byRoute.values().stream().mapToInt(List::size).sum() * ROW
            + Math.max(1, byRoute.size()) * 10;
    List<Map<String, Object>> routes = new ArrayList<>();
    int top = 5;
    for (Map.Entry<String, List<Leaf>> route : byRoute.entrySet()) {
      List<Map<String, Object>> tables = new ArrayList<>();
      int middle = top + route.getValue().size() * ROW / 2;
      for (Leaf table : route.getValue()) {
        tables.add(
            Map.of(
                "y",
                top + ROW / 2,
                "label",
                StringUtils.abbreviateMiddle(table.label(), "\u2026", LONGEST_NAME),
                "result",
                table.result(),
                "tone",
                table.tone()));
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

  private static Leaf covered(Outcome table) {
    boolean hadNobody = table.rowsMatched() == 0 && table.status() == Status.PURGED;
    return new Leaf(
        requireNonNull(table.table()),
        table.rowsMatched() > 0 || hadNobody
            ? Words.count(table.rowsMatched(), "row")
            : Words.of(table.status()),
        table.blocks() ? "bad" : hadNobody ? "plain" : Report.tone(table.status()));
  }

  private static Optional<Leaf> searched(Outcome.Gap gap, List<Outcome.Gap> all) {
    String name = requireNonNullElse(gap.name(), "");
    return switch (gap.kind()) {
      case "found_undeclared" -> Optional.of(new Leaf(name, "found", "bad"));
      case "unsearched" -> Optional.of(new Leaf(name, "unreadable", "bad"));
      case "waived" -> Optional.of(new Leaf(name, "waived", "warn"));
      case "only_searched" ->
          Optional.of(new Leaf(name, "not found", "plain"))
              .filter(
                  leaf ->
                      all.stream()
                          .noneMatch(
                              other ->
                                  requireNonNullElse(other.name(), "").startsWith(name + ".")));
      default -> Optional.empty();
    };
  }

  private static String route(Deployment deployment, @Nullable SubjectType type, String table) {
    Optional<TableScope> scope = deployment.findTable(table).or(() -> deployment.findFolder(table));
    if (type == null || scope.filter(found -> found.isInScopeOf(type)).isEmpty()) {
      return "no longer reached";
    }
    List<KeyColumn> keys = scope.get().keyColumns(type);
    return scope.get().copyOf().isPresent()
        ? "copy"
        : keys.stream()
            .filter(KeyColumn::isId)
            .findFirst()
            .or(() -> keys.stream().findFirst())
            .map(KeyColumn::route)
            .orElse("mentions");
  }
}
