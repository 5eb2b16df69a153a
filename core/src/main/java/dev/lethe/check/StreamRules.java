package dev.lethe.check;

import dev.lethe.contract.Contract;
import dev.lethe.masking.ClearFields;
import dev.lethe.subject.Deployment;
import java.util.ArrayList;
import java.util.List;

/** The rules for the tables that a stream fills. */
final class StreamRules {
  private StreamRules() {}

  /** An unmasked field is no matter for a warning here: it is listed, or it stops the table. */
  static List<Finding> check(Deployment deployment) {
    List<Finding> findings = new ArrayList<>();
    for (var stream : deployment.settings().streams().entrySet()) {
      Contract contract = deployment.table(stream.getKey()).contract();
      ClearFields clear = new ClearFields(contract, stream.getValue());
      String message =
          "The field is personal and would land in clear, so the stream stops the table. "
              + clear.wayOut();
      TableFindings found = new TableFindings(contract, findings);
      clear.unlisted().forEach(field -> found.add(Rule.PERSONAL_UNMASKED, field, message));
    }
    return findings.stream().map(Finding::critical).toList();
  }
}
