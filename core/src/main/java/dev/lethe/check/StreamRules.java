package dev.lethe.check;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.masking.ClearFields;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import java.util.List;
import java.util.Map;

/** The rules for the tables that a stream fills. */
final class StreamRules {
  private StreamRules() {}

  /**
   * Replaces the warnings of unmasked personal fields in streamed tables: such a field is either
   * listed under 'clear', or stops its table.
   */
  static void decideUnmasked(Deployment deployment, List<Finding> findings) {
    Map<String, Settings.Source> streams = deployment.settings().streams();
    findings.removeIf(
        finding ->
            finding.rule() == Rule.PERSONAL_UNMASKED && streams.containsKey(finding.table()));
    streams.forEach(
        (table, stream) -> {
          Contract contract = deployment.table(table).contract();
          ClearFields clear = new ClearFields(contract, stream);
          for (Field field : clear.unlisted()) {
            String message =
                "The field is personal and would land in clear, so the stream stops the table. "
                    + clear.wayOut();
            findings.add(Finding.of(Rule.PERSONAL_UNMASKED, contract, field, message).critical());
          }
        });
  }
}
