package dev.lethe.check;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.masking.ClearFields;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import java.util.ArrayList;
import java.util.List;

/** The rules for the tables that a stream fills. */
final class StreamRules {
  private StreamRules() {}

  /** A streamed table's unmasked field is no matter for a warning: it is listed, or it stops it. */
  static boolean decides(Settings settings, Finding finding) {
    return finding.rule() == Rule.PERSONAL_UNMASKED
        && settings.streams().containsKey(finding.table());
  }

  static List<Finding> check(Deployment deployment) {
    List<Finding> findings = new ArrayList<>();
    deployment
        .settings()
        .streams()
        .forEach(
            (table, stream) -> {
              Contract contract = deployment.table(table).contract();
              ClearFields clear = new ClearFields(contract, stream);
              for (Field field : clear.unlisted()) {
                String message =
                    "The field is personal and would land in clear, so the stream stops the table. "
                        + clear.wayOut();
                findings.add(
                    Finding.of(Rule.PERSONAL_UNMASKED, contract, field, message).critical());
              }
            });
    return findings;
  }
}
