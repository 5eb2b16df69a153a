package dev.lethe.cli;

import dev.lethe.doctor.Doctor;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(
    name = "doctor",
    description =
        "Check the keys, the lake, the ledger, the tables, the streams, the registry and Kafka, and"
            + " say how to mend what is wrong.")
final class DoctorCommand extends ReportingCommand {
  @Override
  public Integer call() {
    List<Doctor.Check> checks = Doctor.examine(deployment());
    printJson(Map.of("checks", checks));
    TextTable listing = new TextTable("CHECK", "OF", "RESULT");
    for (Doctor.Check check : checks) {
      String result = check.problem() == null ? "ok" : (check.ok() ? "ok. " : "") + check.problem();
      listing.row(check.check(), check.subject(), result);
    }
    listing.print(out());
    return checks.stream().allMatch(Doctor.Check::ok) ? Lethe.FINE : Lethe.NO;
  }
}
