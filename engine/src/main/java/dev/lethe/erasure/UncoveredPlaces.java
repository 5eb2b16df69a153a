package dev.lethe.erasure;

import dev.lethe.ledger.Outcome;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.targets.Target;
import dev.lethe.targets.TargetKind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Lists the places that an erasure does not reach. */
final class UncoveredPlaces {
  private UncoveredPlaces() {}

  /** Those that are the same for every request. */
  static List<Outcome.Gap> of(Deployment deployment, List<Target> targets, TargetKind kinds) {
    List<Outcome.Gap> gaps = new ArrayList<>();
    deployment.tables().stream()
        .filter(TableScope::isOutOfReach)
        .forEach(table -> gaps.add(new Outcome.Gap("no_subject", table.name())));
    gaps.addAll(targets.parallelStream().flatMap(target -> target.notCovered().stream()).toList());
    deployment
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
    gaps.addAll(kinds.notCovered());
    deployment
        .settings()
        .streams()
        .forEach(
            (table, source) -> {
              if (source.envelope() != Settings.Envelope.NONE) {
                gaps.add(new Outcome.Gap("source_database", table));
              }
            });
    Stream.of("quarantine", "landing", "exports", "backups")
        .filter(
            kind ->
                deployment.settings().copies().stream()
                    .noneMatch(copy -> kind.equals(copy.isFiles() ? "landing" : "quarantine")))
        .forEach(kind -> gaps.add(new Outcome.Gap(kind, null)));
    return gaps;
  }
}
