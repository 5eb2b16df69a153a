package dev.lethe.erasure;

import dev.lethe.contract.Contract;
import dev.lethe.ledger.Outcome;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.targets.Target;
import dev.lethe.targets.TargetKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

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
    for (TableScope table : deployment.tables()) {
      for (Contract.UnreadMark mark : table.contract().unreadMarks()) {
        String field = mark.field() == null ? "" : "." + mark.field();
        gaps.add(new Outcome.Gap("unread_mark", table.name() + field));
      }
    }
    gaps.addAll(kinds.notCovered());
    Settings settings = deployment.settings();
    for (Map.Entry<String, Settings.Source> stream : settings.streams().entrySet()) {
      if (stream.getValue().envelope() != Settings.Envelope.NONE) {
        gaps.add(new Outcome.Gap("source_database", stream.getKey()));
      }
    }
    List<String> places = new ArrayList<>(List.of("quarantine", "landing", "exports", "backups"));
    settings.copies().forEach(copy -> places.remove(copy.isFiles() ? "landing" : "quarantine"));
    places.forEach(place -> gaps.add(new Outcome.Gap(place, null)));
    return gaps;
  }
}
