package dev.lethe.report;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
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
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;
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

  record PlacedLeaf(int y, String label, String result, String tone) {}

  record Route(int middle, String route, List<PlacedLeaf> leaves) {}

  /** What the template draws. */
  record Picture(int height, int centre, String person, List<Route> routes) {}

  private ReachPicture() {}

  static Picture of(Deployment deployment, RequestState request) {
    String typeName = requireNonNullElse(request.evidence().subjectType(), "");
    SubjectType type = deployment.settings().subjects().get(typeName);
    Comparator<String> searchedLast = Comparator.comparing(ONLY_SEARCHED::equals);
    ListMultimap<String, Leaf> byRoute =
        MultimapBuilder.treeKeys(searchedLast.thenComparing(Comparator.naturalOrder()))
            .arrayListValues()
            .build();
    for (Outcome table : request.tables()) {
      byRoute.put(route(deployment, type, requireNonNull(table.table())), covered(table));
    }
    List<Outcome.Gap> gaps = request.outcome().notCovered();
    gaps.forEach(gap -> searched(gap, gaps).ifPresent(leaf -> byRoute.put(ONLY_SEARCHED, leaf)));
    int height = byRoute.size() * ROW + Math.max(1, byRoute.keySet().size()) * 10;
    List<Route> routes = new ArrayList<>();
    int top = 5;
    for (String route : byRoute.keySet()) {
      List<PlacedLeaf> leaves = new ArrayList<>();
      int middle = top + byRoute.get(route).size() * ROW / 2;
      for (Leaf leaf : byRoute.get(route)) {
        String label = StringUtils.abbreviateMiddle(leaf.label(), "\u2026", LONGEST_NAME);
        leaves.add(new PlacedLeaf(top + ROW / 2, label, leaf.result(), leaf.tone()));
        top += ROW;
      }
      routes.add(new Route(middle, StringUtils.abbreviate(route, 22), leaves));
      top += 10;
    }
    String person = StringUtils.abbreviate(type == null ? "subject" : type.name(), 11);
    return new Picture(height, height / 2, person, routes);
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
          all.stream().anyMatch(other -> Strings.CS.startsWith(other.name(), name + "."))
              ? Optional.empty()
              : Optional.of(new Leaf(name, "not found", "plain"));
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
