package dev.lethe.erasure;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Sets;
import dev.lethe.catalog.CatalogTable;
import dev.lethe.contract.Contract;
import dev.lethe.contract.ErasureStrategy;
import dev.lethe.contract.Field;
import dev.lethe.ledger.Event;
import dev.lethe.search.Match;
import dev.lethe.search.Matches;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.TableLocator;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Verdict;
import dev.lethe.table.ContractDrift;
import dev.lethe.targets.Job;
import dev.lethe.targets.Search;
import dev.lethe.text.CatalogName;
import dev.lethe.text.Words;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What a reader of a table's outcome should know, whatever its status. */
final class OutcomeNotes {
  private OutcomeNotes() {}

  static List<String> of(Deployment deployment, Job job, TableScope table, Search.Found found) {
    List<String> notes =
        new ArrayList<>(table.hasRowsOf(job.type()) ? ofStrategy(table) : List.of());
    if (!found.undeclared().isEmpty()) {
      notes.add(ContractDrift.undeclaredNote(found.undeclared()));
    }
    inCatalog(deployment, table).ifPresent(notes::add);
    for (KeyColumn key : table.keyColumns(job.type())) {
      if (key.isHashedPhone(deployment)) {
        notes.add(
            "The column "
                + key.field().path()
                + " is matched by hashes of phone numbers. The usual spellings were searched, and"
                + " a number that was written in any other way is missed.");
      }
    }
    if (job.isAmbiguousIn(table)) {
      notes.add(
          "The table holds ids as numbers, and an id has leading zeros or the like. Elsewhere ids"
              + " are text, so the plain number may be someone else, and was not searched for. If"
              + " it is the same person, send it too.");
    }
    for (KeyColumn key : table.keyColumns()) {
      if (key.isId() && key.field().personal() && !table.isSamePerson(job.type(), key.type())) {
        notes.add(
            "%s stays, as the id of the type %s. If it names the same person, add it to 'owns' of %s."
                .formatted(key.field().path(), key.type().name(), job.type().name()));
      }
    }
    if (job.isPlan() && table.contract().erasure() != ErasureStrategy.NOT_APPLICABLE) {
      ofPlan(found.matches(), job).ifPresent(notes::add);
    }
    return notes;
  }

  /** The catalog's id ties the evidence to the table, whatever it is called later. */
  static Optional<String> inCatalog(Deployment deployment, TableScope table) {
    Optional<CatalogName> name = TableLocator.nameIn(table.contract());
    if (deployment.locator().catalog().isEmpty() || name.isEmpty()) {
      return Optional.empty();
    }
    Optional<CatalogTable> entry = deployment.locator().entry(table.contract());
    return Optional.of(
        entry.isPresent()
            ? "In the catalog this is %s, with the id %s."
                .formatted(entry.get().name(), entry.get().id())
            : "The catalog has no table "
                + name.get()
                + ", so the table was looked for in the lake's own layout. If it has been renamed,"
                + " give its contract the new name.");
  }

  /** The same for a whole request. */
  static List<String> of(Deployment deployment, Job job) {
    List<String> notes = new ArrayList<>();
    Event.ByLink byLink = job.state().request().byLink();
    if (byLink != null && byLink.withoutId() > 0) {
      notes.add(
          "No id was found for "
              + Words.count(byLink.withoutId(), "value")
              + " of the link "
              + byLink.link()
              + ". For those, only the rows that the link itself reaches are erased.");
    }
    if (deployment.settings().erasure().deepSearch() && !job.hasDistinctiveTerms()) {
      notes.add(
          "The deep search had little to look for: no email address or phone number is known, and"
              + " the id is short enough to occur by chance.");
    }
    return notes;
  }

  private static List<String> ofStrategy(TableScope table) {
    List<String> notes = new ArrayList<>();
    if (table.contract().erasure() == ErasureStrategy.REBUILD_FROM_SOURCE) {
      notes.add(
          "The contract says rebuild_from_source. Lethe nullifies, and leaves the rebuild to the"
              + " table's owner.");
    }
    if (table.contract().erasure() == ErasureStrategy.DELETE && table.keyColumns().size() > 1) {
      notes.add("A row that also names another subject is nullified, not deleted.");
    }
    return notes;
  }

  /** Every column is named, because one of them can be a key that nobody marked as personal. */
  private static Optional<String> ofPlan(Matches matches, Job job) {
    Set<Field> fields = new HashSet<>();
    boolean deletes = false;
    for (Match match : matches.all()) {
      Verdict verdict = matches.judge().verdict(match.key(), job);
      if (verdict != null && verdict.delete()) {
        deletes = true;
      } else if (verdict != null) {
        fields.addAll(Sets.intersection(verdict.erase(), match.mayHold()));
        fields.addAll(verdict.unlink().keySet());
        fields.addAll(verdict.newText().keySet());
      }
    }
    if (fields.isEmpty()) {
      return deletes ? Optional.of("An apply deletes whole rows.") : Optional.empty();
    }
    Contract contract = matches.judge().scope().contract();
    return Optional.of(
        fields.stream()
            .map(field -> field.path() + (contract.isPrimaryKey(field) ? " (the primary key)" : ""))
            .distinct()
            .sorted()
            .collect(
                joining(
                    ", ",
                    deletes
                        ? "An apply deletes some rows, and in others changes "
                        : "An apply changes ",
                    ".")));
  }
}
