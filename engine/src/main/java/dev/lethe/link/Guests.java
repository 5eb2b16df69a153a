package dev.lethe.link;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.lethe.profile.Cell;
import dev.lethe.profile.CellKinds;
import dev.lethe.profile.Party;
import dev.lethe.profile.Records;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.Fact;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Connectors;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import java.util.Collection;
import java.util.List;

/** The rows that have an address or a number and no id, and whom they name. */
final class Guests {
  /** One such row, which may stand among rows with ids. */
  record Guest(Party party, boolean isBesideIds) {}

  private final Deployment deployment;
  private final SubjectType type;
  private final IdentifierForms terms;

  Guests(Deployment deployment, SubjectType type) {
    this.deployment = deployment;
    this.type = type;
    this.terms = new IdentifierForms(deployment);
  }

  /** Those that the link would reach by each value. */
  SetMultimap<String, Guest> having(SubjectType.Link link, Collection<String> values) {
    SetMultimap<String, Guest> guests = HashMultimap.create();
    for (TableScope table : deployment.tables()) {
      for (KeyColumn key : table.keys(type)) {
        if (link.equals(key.link()) && !values.isEmpty()) {
          LinkColumn column = new LinkColumn(terms, link, key);
          Connectors.open(deployment, table)
              .current()
              .filter(column::isIn)
              .ifPresent(now -> read(table, now, column, values, guests));
        }
      }
    }
    return guests;
  }

  private void read(
      TableScope table,
      Snapshot now,
      LinkColumn column,
      Collection<String> values,
      SetMultimap<String, Guest> into) {
    LinkColumn.Search<String> search = column.search(values, value -> value);
    List<KeyColumn> ids = table.keys(type).stream().filter(KeyColumn::isId).toList();
    CellKinds kinds = new CellKinds(table, now);
    String role = new Cell(column.key().path(), "", "", "").role(type.name());
    for (Split file : now.splits()) {
      now.readRows(
          file,
          now.schema().names(),
          search.filter(now),
          (row, number) -> {
            if (ids.stream()
                .allMatch(
                    id ->
                        id.parts().stream()
                            .anyMatch(part -> part.steps().folded().valueIn(row) == null))) {
              List<Party.Value> names =
                  Records.in(row, now.schema().root().type()).stream()
                      .flatMap(record -> Party.in(record, type.name(), kinds::of).stream())
                      .filter(party -> party.role().equals(role))
                      .flatMap(party -> party.values().stream())
                      .filter(value -> value.kind() == Fact.Kind.NAME)
                      .toList();
              search
                  .in(row)
                  .forEach(
                      value -> into.put(value, new Guest(new Party(role, names), !ids.isEmpty())));
            }
          });
    }
  }
}
