package dev.lethe.draft;

import dev.lethe.scan.Column;
import dev.lethe.scan.ColumnNames;
import dev.lethe.scan.Scanned;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** A subject type as a draft proposes it. Columns are named as table.path. */
final class DraftSubject {
  private static final Pattern WORKER =
      Pattern.compile(
          "staff|employee|agent|manager|operator|admin|worker|rep|salesperson|clerk|driver|courier|doctor|teacher|emp");

  /** A link, with the columns that it reaches so far. */
  record Link(String from, Set<String> columns, String match, boolean keep) {}

  final Scanned home;
  final String name;
  final Map<Scanned, Column> ids = new LinkedHashMap<>();
  final Map<String, Link> links = new LinkedHashMap<>();
  final Set<Scanned> reached = new LinkedHashSet<>();
  final List<String> owns = new ArrayList<>();
  final List<String> doubts = new ArrayList<>();

  DraftSubject(Scanned home, Column key) {
    this.home = home;
    this.name = StringUtils.left(Relations.singular(home.name()), 64);
    reach(home, key);
  }

  static String named(Scanned table, Column column) {
    return table.name() + "." + column.path();
  }

  /** Whether these people serve others, so that a row which names both is about the others. */
  boolean serves() {
    return WORKER.matcher(Relations.noun(home)).matches();
  }

  /** Whether a column's name begins with this type's, as driver_phone does. */
  boolean isNamedIn(Column column) {
    return ColumnNames.words(column.path())
        .matches("(.*_)?" + Pattern.quote(Relations.noun(home)) + "_.*");
  }

  void reach(Scanned table, Column id) {
    ids.put(table, id);
    reached.add(table);
  }

  void reach(Scanned table, Column column, String link, String from, String match) {
    // A table called emails must not lend its name to the link of addresses.
    String free =
        StringUtils.left(link, 60)
            + (match.equals("exact") && link.matches("email|phone") ? "_row" : "");
    links
        .computeIfAbsent(
            free, same -> new Link(from, new LinkedHashSet<>(), match, match.equals("exact")))
        .columns()
        .add(named(table, column));
    reached.add(table);
  }
}
