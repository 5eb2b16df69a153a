package dev.lethe.erasure;

import dev.lethe.fault.Refusal;
import dev.lethe.lake.LakeTable;
import dev.lethe.lake.internal.ContractDrift;
import dev.lethe.lake.internal.LakeFolders;
import dev.lethe.ledger.Outcome;
import dev.lethe.search.Findings;
import dev.lethe.search.Survey;
import dev.lethe.settings.Place;
import dev.lethe.subject.Estate;
import dev.lethe.subject.TableScope;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Lists the places that an erasure does not reach. */
final class Gaps {
  private Gaps() {}

  static Outcome.Gap linkUnknown(String table) {
    return new Outcome.Gap("link_unknown", table);
  }

  static Outcome.Gap idForm(String table) {
    return new Outcome.Gap("id_form", table);
  }

  static Stream<Outcome.Gap> of(Estate estate, Job job) {
    List<TableScope> tables =
        estate.tables().stream().filter(table -> table.isInScopeOf(job.type())).toList();
    return Stream.concat(
        tables.stream().filter(job::lacksLinksFor).map(table -> linkUnknown(table.name())),
        tables.stream().filter(job::isAmbiguousIn).map(table -> idForm(table.name())));
  }

  /** Those that are the same for every request. */
  static List<Outcome.Gap> of(Estate estate, Survey survey) {
    List<Outcome.Gap> gaps = new ArrayList<>();
    estate.tables().stream()
        .filter(table -> table.hasPersonalFields() && table.subjectTypes().isEmpty())
        .forEach(table -> gaps.add(new Outcome.Gap("no_subject", table.name())));
    gaps.addAll(
        estate.tables().parallelStream()
            .filter(table -> hasUndeclaredColumns(estate, table, survey))
            .map(table -> new Outcome.Gap("undeclared_columns", table.name()))
            .toList());
    estate
        .tables()
        .forEach(
            table ->
                table
                    .contract()
                    .unreadMarks()
                    .forEach(
                        mark ->
                            gaps.add(
                                new Outcome.Gap(
                                    "unread_mark",
                                    table.name()
                                        + (mark.field() == null ? "" : "." + mark.field())))));
    gaps.addAll(withoutContract(estate));
    Stream.of("quarantine", "landing", "exports", "backups")
        .forEach(kind -> gaps.add(new Outcome.Gap(kind, null)));
    return gaps;
  }

  // Also out of scope: a table is there when its contract knows of no personal column.
  private static boolean hasUndeclaredColumns(Estate estate, TableScope table, Survey survey) {
    try {
      return survey
          .findings(table)
          .map(Findings::snapshot)
          .or(() -> LakeTable.of(estate, table.contract()).latest())
          .filter(snapshot -> !ContractDrift.undeclared(table.contract(), snapshot).isEmpty())
          .isPresent();
    } catch (Refusal unreadable) {
      // Its own outcome says so if it is in scope, and 'lethe doctor' does in any case.
      return false;
    }
  }

  private static List<Outcome.Gap> withoutContract(Estate estate) {
    Place lake = estate.settings().lake();
    LakeFolders found = LakeFolders.under(lake);
    Set<Place> known = LakeFolders.ofContracts(estate);
    return Stream.concat(
            found.tables().stream()
                .filter(table -> !known.contains(table))
                .map(table -> new Outcome.Gap("no_contract", lake.wayTo(table))),
            found.unlisted().stream()
                .map(folder -> new Outcome.Gap("unlisted", lake.wayTo(folder) + "/")))
        .sorted(Comparator.comparing(Outcome.Gap::name))
        .toList();
  }
}
